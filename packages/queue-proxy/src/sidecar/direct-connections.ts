import { readFileSync } from 'node:fs';
import { type Cancel, type Clock, every } from '@tidegate/shared/clock';

const LOOK_AGAIN_MS = 2000;
const ESTABLISHED = '01';

export interface DirectOptions {
  appPorts: readonly number[];
  onChange: () => void;
  /** The pod's TCP sockets, in the format of /proc/net/tcp. */
  readSockets?: () => string;
}

/**
 * A connection that reached the app while its Service passed the sidecar by goes on carrying requests that
 * nobody counts. The pod's containers share one socket table, so the sidecar can at least see that it exists.
 */
export class DirectConnections {
  readonly #options: DirectOptions;
  readonly #clock: Clock;
  #isBypassed = false;
  #left = new Set<string>();
  #cancel: Cancel | undefined;

  constructor(options: DirectOptions, clock: Clock) {
    this.#options = options;
    this.#clock = clock;
  }

  get count(): number {
    return this.#left.size;
  }

  /** Only those open at the end of a bypass matter: later ones, such as a scraper's, are not the Service's. */
  setBypassed(isBypassed: boolean): void {
    if (this.#isBypassed && !isBypassed) this.#keep(this.#read());
    this.#isBypassed = isBypassed;
  }

  stop(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }

  #keep(connections: string[]): void {
    const before = this.count;
    this.#left = new Set(connections);
    const lookAgain = (): void => this.#keep(this.#read().filter((connection) => this.#left.has(connection)));
    if (this.count === 0) this.stop();
    else this.#cancel ??= every(this.#clock, LOOK_AGAIN_MS, lookAgain);
    if (this.count !== before) this.#options.onChange();
  }

  /** Connections to the app's ports from outside the pod. */
  #read(): string[] {
    const { appPorts, readSockets = readSocketTables } = this.#options;
    const rows = readSockets().matchAll(/^ *\d+: (\w+):(\w+) (\w+):(\w+) (\w+) /gm);
    return [...rows]
      .filter(
        ([, host, port = '', peer, , state]) =>
          state === ESTABLISHED && peer !== host && appPorts.includes(parseInt(port, 16)),
      )
      .map(([, , port, peer, peerPort]) => `${port} ${peer}:${peerPort}`);
  }
}

function readSocketTables(): string {
  return ['tcp', 'tcp6']
    .map((table) => {
      try {
        return readFileSync(`/proc/net/${table}`, 'latin1');
      } catch {
        // A kernel without IPv6, or a sandbox that hides the tables.
        return '';
      }
    })
    .join('');
}
