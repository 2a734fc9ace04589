import type { Socket } from 'node:net';
import type { Dispatcher } from 'undici';
import Client from 'undici/lib/dispatcher/client.js';
import { type HeaderList, NO_HEADERS } from '../headers.ts';
import { MAX_HEAD_BYTES, UPSTREAM_IDLE_MS } from '../limits.ts';
import type { Reach, Transit } from '../transit.ts';
import { type Destination, dial } from './dial.ts';

function toHeaderList(raw: readonly (Buffer | string)[] | null): HeaderList {
  if (!raw?.length) return NO_HEADERS;
  const headers: HeaderList = [];
  for (const part of raw) headers.push(part.toString('latin1'));
  return headers;
}

/**
 * One connection that carries one request at a time. undici's own pool would hide whether a failed request
 * was written, and whether its connection had been used before.
 */
export class UndiciConnection implements Dispatcher.DispatchHandler {
  /** The earliest moment at which the app may have begun to count this connection as idle. */
  idleSinceMs = 0;
  private readonly destination: Destination;
  private readonly onFree: (connection: UndiciConnection) => void;
  private readonly client: Client;
  private socket: Socket | undefined;
  private socketIsUsed = false;
  private transit: Transit | undefined;
  private reach: Reach = 'unsent';
  private heldBack = false;

  constructor(destination: Destination, onFree: (connection: UndiciConnection) => void) {
    this.destination = destination;
    this.onFree = onFree;
    // The origin is a placeholder: every request has its own Host, and `connect` knows the address.
    this.client = new Client('http://upstream', {
      connect: (_options, callback) => {
        const onError = (error: Error): void => callback(error, null);
        const socket = (this.socket = dial(destination));
        this.socketIsUsed = false;
        socket.once('error', onError).once('connect', () => callback(null, socket.off('error', onError)));
      },
      maxHeaderSize: MAX_HEAD_BYTES,
      headersTimeout: 0,
      bodyTimeout: 0,
      // The pool closes idle connections, with one timer for all.
      keepAliveTimeout: 0,
      keepAliveTimeoutThreshold: UPSTREAM_IDLE_MS,
    });
  }

  send(transit: Transit): void {
    this.transit = transit;
    this.reach = 'unsent';
    this.heldBack = false;
    transit.abort = this.destroy;
    const { method, target: path, request, wholeBody: body } = transit;
    // `verbatimHeaders` comes from our patch. Without a `servername`, undici parses Host and may throw.
    const options = {
      method,
      path,
      headers: request.headers,
      body,
      verbatimHeaders: true,
      servername: 'upstream',
    };
    this.client.dispatch(options, this);
  }

  readonly destroy = (): void => {
    this.transit = undefined;
    this.client.destroy(null, () => {});
    this.socket?.destroy();
  };

  // undici calls the methods below. Its newer handler interface would also build a header object for each response.

  onConnect(): void {
    this.reach = this.socketIsUsed ? 'sent-on-reused' : 'sent';
    this.socketIsUsed = true;
  }

  onResponseStarted(): void {
    this.reach = 'sent';
  }

  onHeaders(status: number, headers: Buffer[], resume: () => void, statusText: string): boolean {
    const { transit } = this;
    if (!transit) return true;
    if (status < 200) {
      transit.interim(status, statusText, toHeaderList(headers));
    } else {
      transit.resume = resume;
      transit.head(status, statusText, toHeaderList(headers));
    }
    return true;
  }

  onData(chunk: Buffer): boolean {
    if (chunk.length === 0 || this.transit?.data(chunk) !== false) return true;
    // From here on, the app may finish writing long before we finish reading.
    if (!this.heldBack) this.idleSinceMs = this.destination.clock.monotonic();
    this.heldBack = true;
    return false;
  }

  onComplete(trailers: string[] | null): void {
    const { transit } = this;
    if (!transit) return;
    this.transit = transit.abort = transit.resume = undefined;
    if (!this.heldBack) this.idleSinceMs = this.destination.clock.monotonic();
    transit.end(toHeaderList(trailers));
    this.onFree(this);
  }

  onError(error: NodeJS.ErrnoException): void {
    // A request that undici cannot express says nothing about the upstream, and would fare no better elsewhere.
    this.transit?.fail(error, error.code === 'UND_ERR_INVALID_ARG' ? 'sent' : this.reach);
  }
}
