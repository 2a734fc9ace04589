import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import type { HeaderList, RequestHead } from './headers.ts';

/** How far a failed attempt got. It decides whether the request may go elsewhere, or go again. */
export type Reach = 'unsent' | 'sent-on-reused' | 'sent';

/** An exchange as the outbound half sees it: a request to read and a response to write, in any protocol. */
export interface Transit {
  readonly kind: 'http1' | 'http2' | 'tunnel';
  readonly method: string;
  readonly target: string;
  readonly request: RequestHead;
  readonly body: Readable;
  /** A length, or `STREAMED`. */
  readonly bodyBytes: number;
  /** A small body that has been taken out of `body`. It outlives an attempt that sent nothing. */
  wholeBody: Buffer | undefined;
  /** This is the second attempt, which must use a new connection. */
  readonly retried: boolean;
  /** Set by the outbound half while it holds something that must go if the client does. */
  abort: (() => void) | undefined;
  /** Set by the outbound half. Called when the client can take more, after `data` returned false. */
  resume: (() => void) | undefined;

  /** Streams the body into `sink`. `done` is called only if all of it arrived. */
  upload(sink: Writable, done: (trailers: HeaderList) => void): void;
  interim(status: number, statusText: string, headers: HeaderList): void;
  head(status: number, statusText: string, headers: HeaderList): void;
  data(chunk: Buffer): boolean;
  end(trailers: HeaderList): void;
  fail(error: Error, reach: Reach): void;
}

export interface Http2Transit extends Transit {
  readonly kind: 'http2';
  readonly isGrpc: boolean;
  /** `:scheme`, `:authority` and the others, as they were sent. */
  readonly pseudoHeaders: HeaderList;
  /** Sends a response that consists of headers alone, such as gRPC's "trailers-only". */
  headOnly(status: number, headers: HeaderList): void;
  /** Passes on the upstream's RST_STREAM. */
  reset(code: number): void;
}

/** An upgrade or a CONNECT. */
export interface TunnelTransit extends Transit {
  readonly kind: 'tunnel';
  readonly socket: Socket;
  readonly isWebSocket: boolean;
  /** The upstream has agreed. From now on it lives and dies with the client's socket; the caller pipes them. */
  opened(status: number, upstream: Socket): void;
}
