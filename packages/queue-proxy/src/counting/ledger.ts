import type { Cancel, Clock } from '@tidegate/shared/clock';
import { HISTORY_SECONDS, type Report } from '@tidegate/shared/protocol';
import { Meter } from './meter.ts';

/**
 * Closes every meter at each second of the autoscaler's clock, and keeps the recent reports. It runs on
 * monotonic time plus an offset, so a jump of this machine's wall clock changes nothing.
 */
export class Ledger {
  onReport: (report: Report) => void = () => {};
  readonly #clock: Clock;
  readonly #meters = new Map<string, Meter>();
  /** Consecutive seconds, ending just before `#second`. They carry no label, so none can repeat or be skipped. */
  readonly #history: Report['loads'][] = [];
  /** The autoscaler's time minus our monotonic time. */
  #offsetMs: number;
  #second: number;
  #startMs: number;
  #endMs: number;
  #cancelTimer: Cancel | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
    const wallMs = clock.now();
    this.#offsetMs = wallMs - clock.monotonic();
    this.#second = Math.floor(wallMs / 1000);
    this.#startMs = this.#second * 1000 - this.#offsetMs;
    this.#endMs = this.#startMs + 1000;
  }

  get meters(): ReadonlyMap<string, Meter> {
    return this.#meters;
  }

  open(key: string): Meter {
    const meter = new Meter(this.#now);
    this.#meters.set(key, meter);
    return meter;
  }

  remove(key: string): void {
    this.#meters.delete(key);
  }

  start(): void {
    this.#cancelTimer?.();
    const nowMs = this.#now();
    this.#cancelTimer = this.#clock.after(Math.ceil(this.#endMs - nowMs), () => this.start());
  }

  /** Reports the second in progress, whose remainder is known to be empty. */
  stop(): void {
    if (!this.#cancelTimer) return;
    this.#cancelTimer();
    this.#cancelTimer = undefined;
    const nowMs = this.#now();
    this.#closeSecond(nowMs);
    this.#endMs = Infinity;
  }

  history(): Report[] {
    const first = this.#second - this.#history.length;
    return this.#history.map((loads, index) => ({ type: 'report', second: first + index, loads }));
  }

  /**
   * The autoscaler read `theirMs` between our `sentAtMs` and now, which bounds the offset on both sides. Moving
   * it no further than into those bounds lets the quickest round trip win, and a slow one does no harm.
   * Returns whether the seconds got new labels.
   */
  synchronise(sentAtMs: number, theirMs: number): boolean {
    const nowMs = this.#now();
    // Their reading is cut to a whole millisecond.
    const offsetMs = Math.min(Math.max(this.#offsetMs, theirMs - nowMs), theirMs + 1 - sentAtMs);
    if (offsetMs === this.#offsetMs || !Number.isFinite(offsetMs) || !this.#cancelTimer) return false;
    const before = this.#second;
    this.#offsetMs = offsetMs;
    this.#second = Math.round((this.#startMs + offsetMs) / 1000);
    const isRelabelled = this.#second !== before;
    this.#endMs = Math.max(nowMs, this.#nominalEndMs());
    this.start();
    return isRelabelled;
  }

  /** Requests read the time here, so a second ends on its boundary even if the timer is late. */
  readonly #now = (): number => {
    const nowMs = this.#clock.monotonic();
    while (nowMs >= this.#endMs) this.#closeSecond(this.#endMs);
    return nowMs;
  };

  #closeSecond(atMs: number): void {
    const lengthMs = Math.max(1, this.#endMs - this.#startMs);
    const loads: Report['loads'] = {};
    for (const [key, meter] of this.#meters) {
      const load = meter.close(atMs, lengthMs);
      if (load) loads[key] = load;
    }
    if (this.#history.push(loads) > HISTORY_SECONDS) this.#history.shift();
    const second = this.#second++;
    this.#startMs = atMs;
    this.#endMs = Math.max(atMs, this.#nominalEndMs());
    this.onReport({ type: 'report', second, loads });
  }

  #nominalEndMs(): number {
    return (this.#second + 1) * 1000 - this.#offsetMs;
  }
}
