export type Cancel = () => void;

/** The only source of time, so that tests can replace it. */
export interface Clock {
  /** Unix time in milliseconds. It can jump, so use it for labels and not for durations. */
  now(): number;
  /** Milliseconds from an arbitrary start. It never goes back. */
  monotonic(): number;
  after(delayMs: number, run: () => void): Cancel;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(delayMs, run) {
    const timer = setTimeout(run, delayMs);
    return () => clearTimeout(timer);
  },
};

/** Calls `run` every `periodMs` until cancelled. */
export function every(clock: Clock, periodMs: number, run: () => void): Cancel {
  const tick = (): void => {
    cancel = clock.after(periodMs, tick);
    run();
  };
  let cancel = clock.after(periodMs, tick);
  return () => cancel();
}

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(delayMs, resolve));
}
