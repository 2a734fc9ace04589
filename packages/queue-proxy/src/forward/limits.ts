/** The request line or status line and all headers, in either direction. */
export const MAX_HEAD_BYTES = 256 * 1024;

/** Room for what our own hops add to a request. */
export const HOP_HEADER_BYTES = 4096;

/** A body up to this size is read while its request waits, and goes upstream in one write. */
export const SMALL_BODY_BYTES = 64 * 1024;

/** Requests that wait behind another on one HTTP/1.1 connection. */
export const MAX_PIPELINED = 4096;

/** Streams on one client's HTTP/2 connection. */
export const MAX_STREAMS = 10_000;

/** Longer than load balancers keep an idle connection, so that they close first. */
export const CLIENT_IDLE_MS = 60 * 60_000;

/** Half of the shortest idle time after which an app may close a connection without losing a request. */
export const UPSTREAM_IDLE_MS = 500;

export const CONNECT_TIMEOUT_MS = 30_000;

/** Finds peers that vanished without closing. */
export const TCP_KEEP_ALIVE_MS = 60_000;

/** How long a connection must be silent before we close it unasked. A busy client's next request comes sooner. */
export const CLOSING_SILENCE_MS = 250;

/** How long a tunnel that one side has closed may stay silent. */
export const HALF_CLOSED_TUNNEL_MS = 30_000;
