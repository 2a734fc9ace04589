import { backoffMs } from '@tidegate/shared/backoff';
import type { Cancel, Clock } from '@tidegate/shared/clock';

const RETRY = { firstMs: 50, maxMs: 15_000 };

/** Resolves with the wait until the key needs another pass, if it does. A rejection is retried with backoff. */
export type Pass = (key: string) => Promise<number | undefined>;

export interface QueueOptions {
  clock: Clock;
  pass: Pass;
  maxRunning: number;
  onError: (key: string, error: unknown, failuresInARow: number) => void;
}

/** Dirty keys. Each has one pass at a time, and however often it is marked meanwhile, one more follows. */
export class WorkQueue {
  readonly #options: QueueOptions;
  readonly #dirty = new Set<string>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #timers = new Map<string, Cancel>();
  readonly #failures = new Map<string, number>();
  #isStopped = false;

  constructor(options: QueueOptions) {
    this.#options = options;
  }

  get depth(): number {
    return this.#dirty.size;
  }

  add(key: string): void {
    if (this.#isStopped || this.#dirty.has(key)) return;
    this.#dirty.add(key);
    queueMicrotask(() => this.#startPasses());
  }

  /** Starts nothing more, and waits for the passes under way. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#dirty.clear();
    for (const cancel of this.#timers.values()) cancel();
    await Promise.all(this.#running.values());
  }

  #startPasses(): void {
    for (const key of this.#dirty) {
      if (this.#running.size >= this.#options.maxRunning) return;
      if (this.#running.has(key)) continue;
      this.#dirty.delete(key);
      this.#timers.get(key)?.();
      this.#timers.delete(key);
      const finished = this.#run(key).then((againInMs) => this.#finish(key, againInMs));
      this.#running.set(key, finished);
    }
  }

  async #run(key: string): Promise<number | undefined> {
    try {
      const againInMs = await this.#options.pass(key);
      this.#failures.delete(key);
      return againInMs;
    } catch (error) {
      const failures = this.#failures.get(key) ?? 0;
      this.#failures.set(key, failures + 1);
      this.#options.onError(key, error, failures + 1);
      return backoffMs(RETRY, failures);
    }
  }

  #finish(key: string, againInMs: number | undefined): void {
    this.#running.delete(key);
    if (this.#isStopped) return;
    if (againInMs !== undefined)
      this.#timers.set(
        key,
        this.#options.clock.after(againInMs, () => this.add(key)),
      );
    this.#startPasses();
  }
}

/** The shortest of the waits that are given. */
export function soonest(...waitsMs: (number | undefined)[]): number | undefined {
  const given = waitsMs.filter((waitMs) => waitMs !== undefined);
  return given.length > 0 ? Math.min(...given) : undefined;
}
