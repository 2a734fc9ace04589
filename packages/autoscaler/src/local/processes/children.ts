import type { Clock } from '@tidegate/shared/clock';
import type { Logger } from '@tidegate/shared/log';
import { Child, type ChildSpec } from './child.ts';
import { Watchdog } from './watchdog.ts';

/** Every process of a run is started here, so that none can be forgotten. */
export class Children {
  readonly #clock: Clock;
  readonly #watchdog: Watchdog;
  readonly #running = new Set<Child>();

  constructor(clock: Clock, log: Logger) {
    this.#clock = clock;
    this.#watchdog = new Watchdog(log);
  }

  open(): void {
    this.#watchdog.start();
  }

  spawn(spec: ChildSpec): Child {
    const child = Child.spawn(spec, this.#clock);
    const { pid } = child;
    if (pid === undefined) return child;
    this.#running.add(child);
    this.#watchdog.watch(pid);
    void child.gone.then(() => {
      this.#running.delete(child);
      this.#watchdog.forget(pid);
    });
    return child;
  }

  /** Kills whatever still runs. */
  async close(): Promise<void> {
    await Promise.all([...this.#running].map((child) => child.kill()));
    this.#watchdog.stop();
  }
}
