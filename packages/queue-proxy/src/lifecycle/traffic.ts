import type { Clock } from '@tidegate/shared/clock';

/** What a drain waits for: every request that is open here, wherever it counts as load. Health checks are left out. */
export class Traffic {
  open = 0;
  #lastArrivalMs = -Infinity;
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  begin(arrivedAtMs: number): void {
    this.open++;
    this.#lastArrivalMs = arrivedAtMs;
  }

  end(): void {
    this.open--;
  }

  /** How long no request has arrived, counting from `sinceMs` at the earliest. */
  quietMs(sinceMs: number): number {
    return this.#clock.monotonic() - Math.max(sinceMs, this.#lastArrivalMs);
  }
}
