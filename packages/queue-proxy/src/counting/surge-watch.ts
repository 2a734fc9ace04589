import type { Clock } from '@tidegate/shared/clock';
import type { Surge } from '@tidegate/shared/protocol';
import type { Meter } from './meter.ts';

/** Long enough for the rest of a burst to arrive, so that the first message has its size. */
const GATHER_MS = 25;
const MIN_GAP_MS = 100;
/** Load that stays high is no surge: it must pass what the autoscaler already knows by this factor. */
const GROWTH = 1.25;

/** Tells the autoscaler of a jump in one meter's load without waiting for the second to end. */
export class SurgeWatch {
  readonly #key: string;
  readonly #meter: Meter;
  readonly #clock: Clock;
  readonly #send: (surge: Surge) => void;
  #threshold = Infinity;
  #known = 0;
  #isGathering = false;
  #sentAtMs = -Infinity;

  constructor(key: string, meter: Meter, clock: Clock, send: (surge: Surge) => void) {
    this.#key = key;
    this.#meter = meter;
    this.#clock = clock;
    this.#send = send;
    meter.onAlarm = () => this.#gather();
  }

  setThreshold(surgeAbove: number | undefined): void {
    this.#threshold = surgeAbove ?? Infinity;
    this.#arm();
  }

  reported(concurrency: number): void {
    this.#known = concurrency;
    this.#arm();
  }

  #arm(): void {
    this.#meter.alarmAbove = this.#isGathering ? Infinity : Math.max(this.#threshold, this.#known * GROWTH);
  }

  #gather(): void {
    const level = this.#meter.alarmAbove;
    this.#isGathering = true;
    this.#arm();
    this.#clock.after(Math.max(GATHER_MS, this.#sentAtMs + MIN_GAP_MS - this.#clock.monotonic()), () => {
      const { inFlight, waiting } = this.#meter;
      if (inFlight > level) {
        this.#known = inFlight;
        this.#sentAtMs = this.#clock.monotonic();
        this.#send({ type: 'surge', key: this.#key, inFlight, waiting });
      }
      this.#isGathering = false;
      this.#arm();
    });
  }
}
