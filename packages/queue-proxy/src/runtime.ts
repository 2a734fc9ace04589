import type { Clock } from '@tidegate/shared/clock';
import type { Logger } from '@tidegate/shared/log';

/** What every part is handed, and tests replace. */
export interface Runtime {
  clock: Clock;
  log: Logger;
}

export interface BoundPorts {
  /** A sidecar's ports for callers. An activator opens its own later, as routes name them. */
  ports: number[];
  adminPort: number;
  /** The relay or hand-over port, or 0 if there is none. */
  peerPort: number;
}

/** A sidecar or an activator. */
export interface Proxy {
  /** Resolves if there is proof that a SIGTERM was sent before Node could hear it. */
  readonly missedSigterm?: Promise<void>;
  start(): Promise<BoundPorts>;
  /** Finishes the work in hand, then stops. Safe to repeat. */
  drain(): Promise<void>;
  /** Cuts every connection now. Safe to repeat. */
  stop(): void;
}
