import type { Cancel } from '@tidegate/shared/clock';
import { UPSTREAM_IDLE_MS } from '../limits.ts';
import type { Transit } from '../transit.ts';
import type { Destination } from './dial.ts';
import { UndiciConnection } from './undici-connection.ts';

/** Carries ordinary HTTP/1.1 requests. It has as many connections as requests in flight; admission bounds those. */
export class UndiciPool {
  private readonly destination: Destination;
  /** The most recently used is last and is taken first, so that spare ones expire. */
  private idle: UndiciConnection[] = [];
  private cancelSweep: Cancel | undefined;
  private closed = false;

  constructor(destination: Destination) {
    this.destination = destination;
  }

  send(transit: Transit): void {
    const connection = transit.retried ? undefined : this.takeIdle();
    (connection ?? new UndiciConnection(this.destination, this.onFree)).send(transit);
  }

  close(): void {
    this.closed = true;
    this.cancelSweep?.();
    for (const connection of this.idle.splice(0)) connection.destroy();
  }

  private takeIdle(): UndiciConnection | undefined {
    for (let connection = this.idle.pop(); connection; connection = this.idle.pop()) {
      if (this.isFresh(connection)) return connection;
      connection.destroy();
    }
    return undefined;
  }

  private isFresh(connection: UndiciConnection): boolean {
    return this.destination.clock.monotonic() - connection.idleSinceMs < UPSTREAM_IDLE_MS;
  }

  private readonly onFree = (connection: UndiciConnection): void => {
    // undici is still inside its parser here.
    if (this.closed) return queueMicrotask(connection.destroy);
    this.idle.push(connection);
    this.cancelSweep ??= this.destination.clock.after(UPSTREAM_IDLE_MS, this.sweep);
  };

  private readonly sweep = (): void => {
    const connections = this.idle;
    this.idle = [];
    this.cancelSweep = undefined;
    for (const connection of connections) {
      if (this.isFresh(connection)) this.onFree(connection);
      else connection.destroy();
    }
  };
}
