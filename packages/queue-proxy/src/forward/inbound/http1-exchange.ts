import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import {
  declaredLength,
  endToEnd,
  type HeaderList,
  headerValue,
  indexOfHeader,
  isChunked,
  type RequestHead,
  serializeHead,
  suitNodeHttp,
  toPairs,
} from '../headers.ts';
import type { Transit } from '../transit.ts';
import { BaseExchange } from './base-exchange.ts';
import type { Door } from './door.ts';

const { STATUS_CODES } = process.getBuiltinModule('node:http');

const JOINED_BODY_BYTES = 8 * 1024;

/** What an exchange needs of the connection that it came on. */
export interface Http1Channel {
  readonly door: Door;
  readonly socket: Socket;
  readonly peer: string | undefined;
  /** Asked as a response begins. True commits the connection to closing after it. */
  closesAfterResponse(): boolean;
  responseFinished(): void;
}

export class Http1Exchange extends BaseExchange {
  readonly kind: Transit['kind'] = 'http1';
  readonly body: Readable;
  readonly bodyBytes: number;
  protected readonly channel: Http1Channel;
  private readonly incoming: IncomingMessage;
  private readonly response: ServerResponse;
  private headIsHeld = false;
  private endIsMarkedByClose = false;

  constructor(channel: Http1Channel, incoming: IncomingMessage, response: ServerResponse) {
    super(channel.door, channel.peer, incoming.method!, incoming.url!, incoming.rawHeaders);
    this.channel = channel;
    this.body = this.incoming = incoming;
    this.bodyBytes = declaredLength(this.received);
    this.response = response;
  }

  get responseHasBegun(): boolean {
    return this.status !== 0;
  }

  upload(sink: Writable, done: (trailers: HeaderList) => void): void {
    this.incoming.once('end', () => done(endToEnd(this.incoming.rawTrailers))).pipe(sink, { end: false });
  }

  interim(status: number, statusText: string, headers: HeaderList): void {
    const { socket } = this.channel;
    // Interim responses have no backpressure, so a client that does not read them goes without.
    if (this.incoming.httpVersionMinor === 0 || socket.writableNeedDrain) return;
    // Node keeps the connection of a request with `Expect` only if it has written the 100 itself.
    if (status === 100 && this.request.hasExpect) this.response.writeContinue();
    else socket.write(serializeHead(`HTTP/1.1 ${status} ${statusText}`, endToEnd(headers)));
  }

  data(chunk: Buffer): boolean {
    const joinsHead = this.headIsHeld && chunk.length <= JOINED_BODY_BYTES;
    this.headIsHeld = false;
    if (!joinsHead) return this.response.write(chunk);
    // Node joins a string to the head, and one string is much cheaper to write than several parts.
    const { socket } = this.channel;
    socket.cork();
    const hasRoom = this.response.write(chunk.toString('latin1'), 'latin1');
    socket.uncork();
    return hasRoom;
  }

  end(trailers: HeaderList): void {
    this.headIsHeld = false;
    if (trailers.length > 0) this.response.addTrailers(toPairs(trailers));
    this.response.on('finish', () => this.responseFinished()).end();
  }

  protected override completeHead(head: RequestHead): RequestHead {
    // HTTP/1.0 needs no Host, but the request goes on as HTTP/1.1.
    if (!head.hasHost && this.incoming.httpVersionMinor === 0) {
      const { localAddress = '', localPort } = this.channel.socket;
      const host = localAddress.replace(/^::ffff:(?=\d+\.)/, '');
      head.headers.unshift('Host', `${host.includes(':') ? `[${host}]` : host}:${localPort}`);
      head.hasHost = true;
    }
    return head;
  }

  protected writeHead(status: number, statusText: string | undefined, received: HeaderList): void {
    const headers = endToEnd(received);
    const hasBody = this.method !== 'HEAD' && status !== 204 && status !== 304;
    const lengthIsOpen = hasBody && indexOfHeader(headers, 'content-length') < 0;
    const chunked = lengthIsOpen && this.incoming.httpVersionMinor > 0;
    if (chunked) {
      // Codings other than the chunking are still on the bytes that we pass on.
      const coding = headerValue(received, 'transfer-encoding') ?? 'chunked';
      headers.push('Transfer-Encoding', isChunked(coding) ? coding : `${coding}, chunked`);
    }
    this.endIsMarkedByClose = lengthIsOpen && !chunked;
    if (this.closesAfterResponse()) headers.push('Connection', 'close');
    this.response.sendDate = false;
    this.response.writeHead(status, statusText ?? STATUS_CODES[status], suitNodeHttp(headers, chunked));
    this.headIsHeld = true;
    process.nextTick(Http1Exchange.releaseHead, this);
  }

  /** Node holds a head until there is a body to send with it, and an event stream may have none for long. */
  private static releaseHead(this: void, exchange: Http1Exchange): void {
    if (exchange.headIsHeld) exchange.response.flushHeaders();
  }

  protected closesAfterResponse(): boolean {
    return this.channel.closesAfterResponse();
  }

  protected cut(): void {
    const { socket } = this.channel;
    if (this.headIsHeld) this.response.flushHeaders();
    while (socket.writableCorked) socket.uncork();
    // Where a close is the normal end of the body, only a reset tells the client that some is missing.
    if (this.endIsMarkedByClose && !socket.destroyed) socket.resetAndDestroy();
    else socket.destroy();
  }

  protected responseFinished(): void {
    const { incoming } = this;
    const { socket } = this.channel;
    // Node also reports a write that failed as finished.
    if (socket.errored) return this.clientLeft();
    if (!incoming.complete && this.abort) {
      // The app has answered early and may still be reading.
      const stop = (): void => {
        if (!incoming.complete) this.stopUpstream();
      };
      socket.once('close', stop);
      incoming.once('end', () => socket.off('close', stop));
    } else if (!incoming.complete) {
      incoming.resume();
    }
    this.finish();
    this.channel.responseFinished();
  }
}
