import {
  exponential,
  seededRandom,
  type Spread,
} from '../../../packages/autoscaler/src/simulate/trace/random.ts';
import { type Shape, SHAPES, traceOfShape } from '../../../packages/autoscaler/src/simulate/trace/shapes.ts';
import { type Trace, traceOf } from '../../../packages/autoscaler/src/simulate/trace/trace.ts';

export interface Load {
  name: string;
  trace: Trace;
  containerConcurrency: number;
}

/** Altered copies of a trace. A policy that was fitted to the original does worse on them. */
export function copiesOf({ name, trace, containerConcurrency }: Load): Load[] {
  const { arrivalSeconds: times, durationSeconds: durations, lengthSeconds: length } = trace;
  const random = seededRandom(1);
  const kept = Array.from(times, () => random() < 0.5);
  const shifted = (share: number): Float64Array => times.map((time) => (time + share * length) % length);
  const copies = {
    reversed: traceOf(
      times.map((time) => length - time),
      durations,
    ),
    shifted: traceOf(shifted(0.4), durations),
    thinned: traceOf(
      times.filter((_, index) => kept[index]),
      durations.filter((_, index) => kept[index]),
    ),
    'three overlaid': traceOf(
      [...times, ...shifted(0.31), ...shifted(0.67)],
      [...durations, ...durations, ...durations],
    ),
    'durations × 3': traceOf(
      times,
      durations.map((duration) => duration * 3),
    ),
    'twice as fast': traceOf(
      times.map((time) => time / 2),
      durations.map((duration) => duration / 2),
    ),
  };
  return Object.entries(copies).map(([how, copy]) => ({
    name: `${name}, ${how}`,
    trace: copy,
    containerConcurrency,
  }));
}

/** Bursts of random height and length, about a fifth of the time. */
function bursts(seed: number): Shape {
  const random = seededRandom(seed);
  const spans: { from: number; to: number; height: number }[] = [];
  for (let from = 0; from < 1; from += 0.05 * exponential(random))
    spans.push({ from, to: (from += 0.012 * exponential(random)), height: 0.2 + 0.8 * random() });
  return (at) => spans.find(({ from, to }) => at >= from && at < to)?.height ?? 0.02;
}

const SERVICES: {
  name: string;
  peakPerSecond: number;
  durationSeconds: number;
  spread: Spread;
  slots: number;
}[] = [
  { name: '50 ms', peakPerSecond: 200, durationSeconds: 0.05, spread: 'lognormal', slots: 1 },
  { name: '2 s', peakPerSecond: 30, durationSeconds: 2, spread: 'exponential', slots: 4 },
  { name: '2 min', peakPerSecond: 0.5, durationSeconds: 120, spread: 'lognormal', slots: 2 },
];

/** Every shape, for requests that take milliseconds, seconds and minutes. */
export function madeUpLoads(seed: number): Load[] {
  return Object.entries({ ...SHAPES, bursts: bursts(seed) }).flatMap(([shapeName, shape]) =>
    SERVICES.map(({ name, slots, ...service }) => ({
      name: `${shapeName}, ${name}`,
      trace: traceOfShape(shape, {
        ...service,
        lengthSeconds: service.durationSeconds > 60 ? 7200 : 1800,
        seed,
      }),
      containerConcurrency: slots,
    })),
  );
}
