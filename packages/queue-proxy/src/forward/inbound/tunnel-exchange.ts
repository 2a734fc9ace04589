import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { type HeaderList, headerValue, NO_HEADERS, type RequestHead } from '../headers.ts';
import { CLOSING_SILENCE_MS, HALF_CLOSED_TUNNEL_MS, SMALL_BODY_BYTES } from '../limits.ts';
import type { TunnelTransit } from '../transit.ts';
import { type Http1Channel, Http1Exchange } from './http1-exchange.ts';

const { ServerResponse } = process.getBuiltinModule('node:http');

/** An upgrade or a CONNECT. Until the upstream agrees it is an HTTP/1.1 exchange, and the connection's last. */
export class TunnelExchange extends Http1Exchange implements TunnelTransit {
  override readonly kind = 'tunnel';
  readonly socket: Socket;
  readonly isWebSocket: boolean;
  private readonly protocols: string | undefined;
  /** What the client has sent after its head. The socket must be read, or its leaving would go unseen. */
  private early: Buffer;
  private onEarly: (() => void) | undefined;
  private isOpen = false;

  constructor(channel: Http1Channel, incoming: IncomingMessage, early: Buffer) {
    const response = new ServerResponse(incoming);
    super(channel, incoming, response);
    this.socket = channel.socket;
    this.early = early;
    this.protocols = this.method === 'CONNECT' ? undefined : headerValue(this.received, 'upgrade');
    this.isWebSocket = this.method === 'GET' && this.protocols?.toLowerCase() === 'websocket';
    response.assignSocket(this.socket);
    this.socket.on('data', this.keepEarly).on('end', () => this.clientEnded());
    this.socket.resume();
  }

  override upload(sink: Writable, done: (trailers: HeaderList) => void): void {
    let remaining = this.bodyBytes;
    const pass = (): void => {
      if (remaining === 0 || sink.writableNeedDrain) return;
      const part = this.early.subarray(0, remaining);
      this.early = this.early.subarray(part.length);
      remaining -= part.length;
      sink.write(part);
      this.socket.resume();
      if (remaining === 0) done(NO_HEADERS);
    };
    this.onEarly = pass;
    sink.on('drain', pass);
    pass();
  }

  opened(status: number, upstream: Socket): void {
    const { socket } = this;
    this.status = status;
    this.isOpen = true;
    socket.off('data', this.keepEarly).pause();
    if (this.early.length > 0) socket.unshift(this.early);
    this.abort = () => (socket.readableEnded ? upstream.destroySoon() : upstream.destroy());
    upstream.on('error', (error) => this.fail(error, 'sent'));
    socket.once('finish', () => this.closeWhenSilent());
  }

  override clientLeft(): void {
    if (!this.isOpen) return super.clientLeft();
    // Closing is how a tunnel ends well.
    this.stopUpstream();
    this.finish();
  }

  protected override completeHead(head: RequestHead): RequestHead {
    if (this.protocols !== undefined) head.headers.push('Connection', 'Upgrade', 'Upgrade', this.protocols);
    return super.completeHead(head);
  }

  protected override closesAfterResponse(): boolean {
    return true;
  }

  protected override responseFinished(): void {
    this.stopUpstream();
    this.finish();
    this.socket.destroySoon();
  }

  private readonly keepEarly = (chunk: Buffer): void => {
    this.early = Buffer.concat([this.early, chunk]);
    if (this.early.length > SMALL_BODY_BYTES) this.socket.pause();
    this.onEarly?.();
  };

  private clientEnded(): void {
    if (this.isOpen) this.closeWhenSilent();
    else this.socket.destroy();
  }

  /** Other protocols may go on in one direction. A WebSocket does not. */
  private closeWhenSilent(): void {
    const silenceMs = this.isWebSocket ? CLOSING_SILENCE_MS : HALF_CLOSED_TUNNEL_MS;
    this.socket.setTimeout(silenceMs, () => this.socket.destroy());
  }
}
