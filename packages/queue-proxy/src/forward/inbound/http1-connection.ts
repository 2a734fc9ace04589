import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Cancel } from '@tidegate/shared/clock';
import { isAmbiguous, serializeHead } from '../headers.ts';
import { MAX_PIPELINED, SMALL_BODY_BYTES } from '../limits.ts';
import { earlyBytes, watchForReset } from './departure.ts';
import { type Connection, type Door, peerOf } from './door.ts';
import { type Http1Channel, Http1Exchange } from './http1-exchange.ts';

const { STATUS_CODES } = process.getBuiltinModule('node:http');

/** A client that stops sending in mid-response has left, unless it takes more of the response within this time. */
const MID_RESPONSE_GRACE_MS = 50;

/** A waiting upload is first probed after this time, and then after twice as long each time. */
const FIRST_PROBE_MS = 250;

/** One client's HTTP/1 connection. Pipelined requests take turns, so the app sees them in order. */
export class Http1Connection implements Connection, Http1Channel {
  readonly door: Door;
  readonly socket: Socket;
  readonly peer: string | undefined;
  private current: Http1Exchange | undefined;
  private readonly turns: (() => void)[] = [];
  /** The request that the parser began last, while any is unanswered. */
  private latest: IncomingMessage | undefined;
  private realLine: { method: string; url: string } | undefined;
  private earlyByte: (() => void) | undefined;
  private cancelProbe: Cancel | undefined;
  private state: 'open' | 'retiring' | 'closing' = 'open';

  constructor(door: Door, socket: Socket) {
    this.door = door;
    this.socket = socket;
    this.peer = peerOf(door, socket);
    // Header strings hold one byte in each character, and Node writes some heads without naming an encoding.
    socket.setDefaultEncoding('latin1');
    socket.on('drain', () => this.current?.resume?.());
    socket.on('end', () => this.clientStoppedSending());
    socket.on('close', () => {
      this.cancelProbe?.();
      this.current?.clientLeft();
    });
  }

  get busy(): boolean {
    return this.current !== undefined;
  }

  get retirable(): boolean {
    return this.state === 'open' && this.current?.kind !== 'tunnel';
  }

  retire(): void {
    if (this.state === 'open') this.state = 'retiring';
  }

  /** The next request was sent with this first line, whatever the parser says, and the connection ends after it. */
  expectLast(method: string, url: string): void {
    this.realLine = { method, url };
    this.retire();
  }

  request(incoming: IncomingMessage, response: ServerResponse): void {
    if (this.realLine) Object.assign(incoming, this.realLine);
    this.realLine = undefined;
    this.latest = incoming;
    if (this.current) this.inTurn(() => this.serve(incoming, response));
    else this.serve(incoming, response);
  }

  /** Runs `turn` when the requests before it have been answered. */
  inTurn(turn: () => void): void {
    if (!this.current) return turn();
    if (this.turns.push(turn) === MAX_PIPELINED + 1) {
      this.door.onIncident('pipeline-full');
      this.socket.destroy();
    }
  }

  /** Whether a request may go on. If not, it has been dealt with. */
  accepts(incoming: IncomingMessage): boolean {
    // A client that has been told of the close sends the request again elsewhere, so it must not run here.
    if (this.state === 'closing' || !this.socket.writable) return false;
    if (!isAmbiguous(incoming.rawHeaders, incoming.httpVersionMinor === 0)) return true;
    this.refuse(400);
    return false;
  }

  begin(exchange: Http1Exchange): void {
    this.current = exchange;
    this.door.onExchange(exchange);
  }

  /** The parser has given up. Whole requests that came before are still answered. */
  parseFailed(status: 400 | 431): void {
    if (this.latest?.complete) this.inTurn(() => this.refuse(status));
    else this.refuse(status);
  }

  /** Ends a connection whose bytes can no longer be trusted to be requests. */
  private refuse(status: 400 | 431): void {
    const { socket } = this;
    if (this.state === 'closing' && !this.current) return;
    this.state = 'closing';
    this.door.onIncident(status === 431 ? 'headers-too-large' : 'malformed');
    if (socket.writable && !this.current?.responseHasBegun) {
      const headers = ['Connection', 'close', 'Content-Length', '0'];
      socket.write(serializeHead(`HTTP/1.1 ${status} ${STATUS_CODES[status]}`, headers));
    }
    socket.destroy();
  }

  closesAfterResponse(): boolean {
    if (this.turns.length > 0 || (this.state === 'open' && this.door.keepAlive)) return false;
    this.state = 'closing';
    return true;
  }

  responseFinished(): void {
    this.current = undefined;
    if (this.turns.length === 0) this.latest = undefined;
    this.turns.shift()?.();
  }

  private serve(incoming: IncomingMessage, response: ServerResponse): void {
    if (!this.accepts(incoming)) return;
    const exchange = new Http1Exchange(this, incoming, response);
    this.begin(exchange);
    // Node stops reading when a large body is not taken.
    if (exchange.bodyBytes >= SMALL_BODY_BYTES) {
      watchForReset(this.socket, this.door.clock, () => this.current === exchange && !incoming.readableEnded);
      if (exchange.isWaiting) this.probeWhileWaiting(exchange, FIRST_PROBE_MS);
    }
  }

  private probeWhileWaiting(exchange: Http1Exchange, delayMs: number): void {
    this.cancelProbe?.();
    this.cancelProbe = this.door.clock.after(delayMs, () => {
      if (!exchange.isWaiting) return;
      if (exchange.body.readableLength >= SMALL_BODY_BYTES) this.sendByteEarly();
      this.probeWhileWaiting(exchange, 2 * delayMs);
    });
  }

  private sendByteEarly(): void {
    (this.earlyByte ??= earlyBytes(this.socket))();
  }

  private clientStoppedSending(): void {
    const { socket, current } = this;
    if (!current || current.kind === 'tunnel' || !socket.writable) return;
    if (current.responseHasBegun) {
      const { bytesWritten } = socket;
      this.door.clock.after(MID_RESPONSE_GRACE_MS, () => {
        if (socket.bytesWritten === bytesWritten && socket.writableLength === 0) socket.destroy();
      });
    } else {
      this.sendByteEarly();
    }
    watchForReset(socket, this.door.clock, () => this.busy);
  }
}
