import { SHAPES, traceOfShape } from '../../../packages/autoscaler/src/simulate/trace/shapes.ts';
import { type Trace, traceOf } from '../../../packages/autoscaler/src/simulate/trace/trace.ts';

export const SCENARIOS = ['step', 'ramp', 'double-spike', 'wake', 'replay'] as const;
export type ScenarioName = (typeof SCENARIOS)[number];

export interface LoadOptions {
  lengthSeconds: number;
  peakPerSecond: number;
  durationSeconds: number;
  /** For `replay`, which takes its first `lengthSeconds`. */
  recorded: Trace | undefined;
}

export interface Scenario {
  trace: Trace;
  /** The run begins once the Service has settled at this count. */
  minScale: number;
}

export function scenarioOf(name: ScenarioName, { recorded, ...options }: LoadOptions): Scenario {
  const shape = { ...options, spread: 'exponential', seed: 1 } as const;
  if (name === 'wake') return { minScale: 0, trace: traceOfShape((at) => (at < 0.3 ? 0.5 : 0), shape) };
  if (name !== 'replay') return { minScale: 1, trace: traceOfShape(SHAPES[name], shape) };
  if (!recorded) throw new Error('The replay scenario needs --trace FILE');
  const { lengthSeconds } = options;
  const arrivals = recorded.arrivalSeconds.filter((second) => second < lengthSeconds);
  return { minScale: 1, trace: traceOf(arrivals, recorded.durationSeconds, { lengthSeconds }) };
}
