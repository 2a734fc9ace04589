import type { ClientRequest } from 'node:http';
import { backoffMs } from '@tidegate/shared/backoff';
import { type Cancel, every } from '@tidegate/shared/clock';
import { messageOf } from '@tidegate/shared/errors';
import {
  type AutoscalerMessage,
  REPORT_PATH,
  SILENCE_LIMIT_MS,
  type SourceMessage,
} from '@tidegate/shared/protocol';
import { WebSocket } from 'ws';
import type { Runtime } from '../runtime.ts';
import { onJson } from './json-frames.ts';

/** Each exchange costs the autoscaler as much as two reports. */
const HEARTBEAT_MS = 4000;
/** A new leader is usually seconds away, so the first attempts come quickly. */
const EAGER_RETRY = { firstMs: 100, maxMs: 1000 };
const EAGER_ATTEMPTS = 25;
const PATIENT_RETRY = { firstMs: 100, maxMs: 4000 };
/** A follower may name a leader that has just vanished, and whose address answers nothing. */
const LEADER_CONNECT_MS = 1500;
const GOODBYE_MS = 500;

export interface LinkTarget {
  url: string;
  /** Called for each connection, because projected tokens rotate. */
  readToken(): string;
}

export interface LinkOptions extends LinkTarget {
  /** With more than this unsent, the connection is replaced. History makes up for what is dropped. */
  maxBufferedBytes: number;
  onOpen(): void;
  onMessage(message: AutoscalerMessage): void;
}

/** The connection to the autoscaler's leader, kept up until `close`. */
export class Link {
  /** The leader has answered on the current connection. */
  isUp = false;
  failures = 0;
  readonly #options: LinkOptions;
  readonly #runtime: Runtime;
  #socket: WebSocket | undefined;
  #attempt = 0;
  #loggedCause: string | undefined;
  #cancelRetry: Cancel | undefined;
  #isClosed = false;

  constructor(options: LinkOptions, runtime: Runtime) {
    this.#options = options;
    this.#runtime = runtime;
  }

  open(): void {
    this.#connect(undefined);
  }

  /** Dropped while the link is down. */
  send(message: SourceMessage): void {
    const socket = this.#socket;
    if (socket?.readyState !== WebSocket.OPEN) return;
    if (socket.bufferedAmount > this.#options.maxBufferedBytes) socket.terminate();
    else socket.send(JSON.stringify(message));
  }

  /** Resolves once what was sent has arrived, or shortly after. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#cancelRetry?.();
    const socket = this.#socket;
    if (!socket) return;
    const cancel = this.#runtime.clock.after(GOODBYE_MS, () => socket.terminate());
    await new Promise((resolve) => socket.once('close', resolve).close(1000));
    cancel();
  }

  #connect(leaderUrl: string | undefined): void {
    const { clock, log } = this.#runtime;
    let socket: WebSocket;
    try {
      socket = this.#dial(leaderUrl);
    } catch (error) {
      this.#retry(messageOf(error));
      return;
    }
    this.#socket = socket;
    let cause: string | undefined;
    let redirect: string | undefined;
    let heardAtMs = clock.monotonic();
    const askTime = (): void => this.send({ type: 'time', sentAtMs: clock.monotonic() });
    const stopHeartbeat = every(clock, HEARTBEAT_MS, () => {
      if (clock.monotonic() - heardAtMs < SILENCE_LIMIT_MS) return askTime();
      cause = `nothing was heard for ${SILENCE_LIMIT_MS / 1000} s`;
      socket.terminate();
    });

    socket.on('open', () => {
      this.#options.onOpen();
      askTime();
    });
    onJson<AutoscalerMessage>(socket, log, (message) => {
      heardAtMs = clock.monotonic();
      if (message.type === 'redirect') {
        redirect = message.url;
        socket.terminate();
        return;
      }
      if (message.type === 'time' && !this.isUp) {
        this.isUp = true;
        this.#attempt = 0;
        log.info({ url: socket.url }, 'connected to the autoscaler');
      }
      this.#options.onMessage(message);
    });
    socket.on('error', (error) => (cause ??= error.message));
    socket.on('close', (code, reason) => {
      stopHeartbeat();
      this.#socket = undefined;
      this.isUp = false;
      if (this.#isClosed) return;
      if (redirect && !leaderUrl) this.#connect(redirect);
      else this.#retry(cause ?? `closed with ${code} ${reason.toString()}`.trim());
    });
  }

  #dial(leaderUrl: string | undefined): WebSocket {
    return new WebSocket(new URL(REPORT_PATH, leaderUrl ?? this.#options.url), {
      headers: { authorization: `Bearer ${this.#options.readToken()}` },
      perMessageDeflate: false,
      finishRequest: (request) => {
        if (leaderUrl) this.#limitConnectTime(request);
        request.end();
      },
    });
  }

  #limitConnectTime(request: ClientRequest): void {
    request.once('socket', (socket) => {
      const cancel = this.#runtime.clock.after(LEADER_CONNECT_MS, () =>
        request.destroy(new Error('the leader did not accept the connection')),
      );
      socket.once('connect', cancel).once('close', cancel);
    });
  }

  #retry(cause: string): void {
    const { clock, log } = this.#runtime;
    const attempt = this.#attempt++;
    this.failures++;
    log[attempt === 0 || cause !== this.#loggedCause ? 'warn' : 'debug'](
      { cause },
      'the autoscaler is away; the last settings stay in force',
    );
    this.#loggedCause = cause;
    const delayMs = backoffMs(attempt < EAGER_ATTEMPTS ? EAGER_RETRY : PATIENT_RETRY, attempt);
    this.#cancelRetry = clock.after(delayMs, () => this.#connect(undefined));
  }
}
