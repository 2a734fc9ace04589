import type { Readable, Writable } from 'node:stream';
import type { Cancel } from '@tidegate/shared/clock';
import type { Exchange, ForwardOptions, Outcome, Upstream } from '../exchange.ts';
import { type HeaderList, NO_HEADERS, removeHeader, type RequestHead, requestHead } from '../headers.ts';
import type { Reach, Transit } from '../transit.ts';
import type { Door } from './door.ts';

const IDEMPOTENT = new Set(['GET', 'HEAD', 'OPTIONS', 'TRACE', 'PUT', 'DELETE']);
const NO_OPTIONS: ForwardOptions = {};

function ignore(): void {}

/** The life of an exchange in every protocol: waiting, attempts, the deadline, and ending exactly once. */
export abstract class BaseExchange implements Exchange, Transit {
  abstract readonly kind: Transit['kind'];
  abstract readonly body: Readable;
  abstract readonly bodyBytes: number;
  readonly method: string;
  readonly target: string;
  request!: RequestHead;
  onEnd: Exchange['onEnd'] = ignore;
  error: Error | undefined;
  wholeBody: Buffer | undefined;
  retried = false;
  abort: (() => void) | undefined;
  resume: (() => void) | undefined;

  protected readonly door: Door;
  protected readonly received: HeaderList;
  /** The final status, once it has been sent. */
  protected status = 0;
  protected ended = false;
  private readonly peer: string | undefined;
  /** What to report when the response has been written. */
  private outcome: Outcome = 'answered';
  private upstream: Upstream | undefined;
  private options = NO_OPTIONS;
  private cancelDeadline: Cancel | undefined;

  constructor(door: Door, peer: string | undefined, method: string, target: string, received: HeaderList) {
    this.door = door;
    this.peer = peer;
    this.method = method;
    this.target = target;
    this.received = received;
  }

  abstract upload(sink: Writable, done: (trailers: HeaderList) => void): void;
  abstract interim(status: number, statusText: string, headers: HeaderList): void;
  abstract data(chunk: Buffer): boolean;
  abstract end(trailers: HeaderList): void;
  /** May throw, if the client's protocol cannot express the head. */
  protected abstract writeHead(status: number, statusText: string | undefined, headers: HeaderList): void;
  /** Shows the client that the response it has begun to receive is incomplete. */
  protected abstract cut(outcome: Outcome): void;

  get isWaiting(): boolean {
    return !this.ended && this.status === 0 && !this.upstream;
  }

  takeHeader(name: string): string | undefined {
    return removeHeader(this.received, name);
  }

  respond(status: number, text: string, headers: Record<string, string> = {}): void {
    if (this.ended || this.status !== 0) return;
    this.stopUpstream();
    this.writeOwnResponse(status, text, Object.entries(headers).flat());
  }

  forward(upstream: Upstream, options = NO_OPTIONS): void {
    if (this.ended || this.status !== 0) return;
    this.upstream = upstream;
    this.options = options;
    this.request = this.completeHead(requestHead(this.received, this.peer, options.hopHeaders));
    if (options.timeoutMs) {
      this.cancelDeadline = this.door.clock.after(options.timeoutMs, () =>
        this.giveUp('timed-out', 504, 'The app did not answer in time.'),
      );
    }
    upstream.send(this);
  }

  head(status: number, statusText: string, headers: HeaderList): void {
    try {
      this.writeHead(status, statusText, headers);
      this.status = status;
    } catch (error) {
      this.fail(error as Error, 'sent');
    }
  }

  fail(error: Error, reach: Reach): void {
    this.stopUpstream();
    if (this.ended) return;
    if (reach === 'sent-on-reused' && this.mayRetry()) {
      this.retried = true;
      this.door.onIncident('retried');
      this.upstream?.send(this);
    } else if (reach === 'unsent' && this.options.onUndelivered) {
      this.cancelDeadline?.();
      this.upstream = undefined;
      this.options.onUndelivered(error);
    } else {
      this.error = error;
      const text = reach === 'unsent' ? 'The app could not be reached.' : 'The app failed to answer.';
      this.giveUp('upstream-failed', 502, text);
    }
  }

  clientLeft(): void {
    this.stopUpstream();
    this.finish(this.outcome === 'answered' ? 'client-left' : this.outcome);
  }

  /** Adds what the client's protocol implies. */
  protected completeHead(head: RequestHead): RequestHead {
    return head;
  }

  protected mayRetry(): boolean {
    return !this.retried && this.status === 0 && this.bodyBytes === 0 && IDEMPOTENT.has(this.method);
  }

  protected writeOwnResponse(status: number, text: string, headers: HeaderList): void {
    const body = Buffer.from(text);
    headers.push('Content-Type', 'text/plain; charset=utf-8', 'Content-Length', String(body.length));
    this.writeHead(status, undefined, headers);
    this.status = status;
    if (this.method !== 'HEAD') this.data(body);
    this.end(NO_HEADERS);
  }

  protected finish(outcome = this.outcome): void {
    if (this.ended) return;
    this.ended = true;
    this.cancelDeadline?.();
    this.onEnd(outcome, this.status);
  }

  protected stopUpstream(): void {
    const { abort } = this;
    this.abort = this.resume = undefined;
    abort?.();
  }

  private giveUp(outcome: Outcome, status: number, text: string): void {
    this.outcome = outcome;
    this.cancelDeadline?.();
    if (this.status === 0) return this.respond(status, `${text}\n`);
    this.stopUpstream();
    this.cut(outcome);
    this.finish();
  }
}
