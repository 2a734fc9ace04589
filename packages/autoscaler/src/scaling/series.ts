export type Quality = 'whole' | 'lower-bound';

export interface SeriesState {
  /** Rings by second. Null where nothing is known. */
  values: (number | null)[];
  whole: boolean[];
  /** The newest second with a value. */
  newest: number | null;
  /** The oldest second that was heard of, with or without a value, and the oldest that was whole. */
  first: number | null;
  firstWhole: number | null;
}

/**
 * One metric's values for each second of the stable window. Windows end at the newest value and not at the
 * present, so silence neither dilutes an average nor shrinks it to a few noisy seconds.
 */
export class Series {
  state: SeriesState;

  constructor(seconds: number) {
    this.state = emptyState(seconds);
  }

  get length(): number {
    return this.state.values.length;
  }

  /** The seconds that the window spans so far. */
  get span(): number {
    const { newest, first } = this.state;
    return newest === null || first === null ? 0 : Math.min(this.length, newest - first + 1);
  }

  /** Whether whole data began at least a window ago. */
  get isFull(): boolean {
    const { newest, firstWhole } = this.state;
    return newest !== null && firstWhole !== null && newest - firstWhole + 1 >= this.length;
  }

  get wholeSeconds(): number {
    let count = 0;
    for (const whole of this.state.whole) if (whole) count += 1;
    return count;
  }

  at(second: number): number | null {
    const { newest, values } = this.state;
    if (newest === null || second > newest || second <= newest - this.length) return null;
    return values[this.#slot(second)] ?? null;
  }

  /** Notes a second of which nothing is known. */
  skip(second: number): void {
    this.state.first = Math.min(this.state.first ?? second, second);
  }

  /** Returns false if the second has left the window. */
  set(second: number, value: number, quality: Quality): boolean {
    const { state, length } = this;
    const newest = state.newest ?? second;
    if (second <= newest - length) return false;
    for (let gap = Math.max(newest + 1, second - length + 1); gap < second; gap += 1)
      this.#put(gap, null, false);
    this.#put(second, value, quality === 'whole');
    state.newest = Math.max(newest, second);
    state.first = Math.min(state.first ?? second, second);
    if (quality === 'whole') state.firstWhole = Math.min(state.firstWhole ?? second, second);
    return true;
  }

  /**
   * The mean of the newest `seconds`, whose weights fall by `decay` each second. Lower bounds count where they
   * raise it. While the newest value is itself a lower bound they all count, because the whole seconds are
   * then a dwindling sample of the past.
   */
  average(seconds: number, decay: number): number | null {
    const { newest, values, whole } = this.state;
    if (newest === null) return null;
    let [sum, weights, wholeSum, wholeWeights, weight] = [0, 0, 0, 0, 1];
    let slot = this.#slot(newest);
    const endsWhole = whole[slot];
    for (let age = 0; age < seconds; age += 1) {
      const value = values[slot] ?? null;
      if (value !== null) {
        sum += value * weight;
        weights += weight;
        if (whole[slot]) {
          wholeSum += value * weight;
          wholeWeights += weight;
        }
      }
      weight *= 1 - decay;
      slot = (slot || values.length) - 1;
    }
    return endsWhole ? Math.max(sum / weights, wholeSum / wholeWeights) : sum / weights;
  }

  clear(): void {
    this.state = emptyState(this.length);
  }

  /** Keeps the newest values. A longer window starts as a young one. */
  resize(seconds: number): void {
    if (seconds === this.length) return;
    const { newest, values, whole } = this.state;
    const kept = Math.min(seconds, this.span);
    const resized = new Series(seconds);
    for (let age = kept - 1; newest !== null && age >= 0; age -= 1) {
      const slot = this.#slot(newest - age);
      const value = values[slot] ?? null;
      if (value === null) resized.skip(newest - age);
      else resized.set(newest - age, value, whole[slot] ? 'whole' : 'lower-bound');
    }
    this.state = resized.state;
  }

  #put(second: number, value: number | null, whole: boolean): void {
    const slot = this.#slot(second);
    this.state.values[slot] = value;
    this.state.whole[slot] = whole;
  }

  #slot(second: number): number {
    return ringSlot(second, this.length);
  }
}

export function ringSlot(second: number, length: number): number {
  return second - Math.floor(second / length) * length;
}

function emptyState(length: number): SeriesState {
  return {
    values: Array.from({ length }, () => null),
    whole: Array.from({ length }, () => false),
    newest: null,
    first: null,
    firstWhole: null,
  };
}
