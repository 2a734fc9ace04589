export interface Pace {
  /** How many may come without a wait. */
  free: number;
  firstMs: number;
  maxMs: number;
}

/** Slows a write that someone else keeps undoing. The waits double, and a calm spell resets them. */
export class Pacer {
  readonly #pace: Pace;
  #count = 0;
  #lastAtMs = -Infinity;

  constructor(pace: Pace) {
    this.#pace = pace;
  }

  /** `atMostMs` shortens the gap for a write that is urgent. */
  waitMs(nowMs: number, atMostMs = Infinity): number {
    const { free, firstMs, maxMs } = this.#pace;
    if (this.#count < free) return 0;
    const gapMs = Math.min(firstMs * 2 ** (this.#count - free), maxMs, atMostMs);
    return Math.max(0, this.#lastAtMs + gapMs - nowMs);
  }

  note(nowMs: number): void {
    if (nowMs - this.#lastAtMs > 2 * this.#pace.maxMs) this.#count = 0;
    this.#count += 1;
    this.#lastAtMs = nowMs;
  }
}
