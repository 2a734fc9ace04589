import { exponential, seededRandom, type Spread, SPREADS } from './random.ts';
import { checkRequestCount, type Trace, traceOf } from './trace.ts';

const BASE = 0.1;

/** The share of the peak rate, at a share of the length. */
export type Shape = (progress: number) => number;

export const SHAPES = {
  steady: () => 1,
  step: (at) => (at >= 0.25 && at < 0.75 ? 1 : BASE),
  ramp: (at) => at,
  'double-spike': (at) => ((at >= 0.2 && at < 0.3) || (at >= 0.6 && at < 0.7) ? 1 : BASE),
  'daily-wave': (at) => BASE + (1 - BASE) * Math.sin(Math.PI * at) ** 2,
} satisfies Record<string, Shape>;
export type ShapeName = keyof typeof SHAPES;

export interface ShapeOptions {
  peakPerSecond: number;
  lengthSeconds: number;
  durationSeconds: number;
  spread: Spread;
  seed: number;
}

/** Poisson arrivals whose rate follows `shape`: drawn at the peak rate, then thinned. */
export function traceOfShape(shape: Shape, options: ShapeOptions): Trace {
  const { peakPerSecond, lengthSeconds, durationSeconds, spread, seed } = options;
  checkRequestCount(meanOf(shape) * peakPerSecond * lengthSeconds);
  const random = seededRandom(seed);
  const gap = (): number => exponential(random) / peakPerSecond;
  const arrivals: number[] = [];
  for (let at = gap(); at < lengthSeconds; at += gap()) {
    if (random() < shape(at / lengthSeconds)) arrivals.push(at);
  }
  const durations = arrivals.map(() => durationSeconds * SPREADS[spread](random));
  return traceOf(arrivals, durations, { lengthSeconds });
}

function meanOf(shape: Shape): number {
  const steps = 1000;
  let sum = 0;
  for (let step = 0; step < steps; step++) sum += shape((step + 0.5) / steps);
  return sum / steps;
}
