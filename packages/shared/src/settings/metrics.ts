import type { Unit } from './amount.ts';

export interface MetricDeclaration {
  /** The units that its targets and thresholds may carry. A bare number is always allowed. */
  units: readonly Unit[];
  example: string;
  /** Absent if no value would suit most users. */
  defaultTarget?: number;
  /** The settings that say what it measures. It cannot work without the first. */
  subject?: readonly ('query' | 'queue' | 'prometheusSource' | 'rabbitmqSource')[];
}

const declarations = {
  concurrency: { units: [], example: '10', defaultTarget: 100 },
  rps: { units: ['per-second'], example: '50 or 10/min', defaultTarget: 200 },
  cpu: { units: ['percent', 'cores'], example: '80% or 500m', defaultTarget: 80 },
  memory: { units: ['percent', 'bytes'], example: '512Mi or 80%' },
  prometheus: {
    units: ['per-second'],
    example: '100 or 10/min',
    defaultTarget: 100,
    subject: ['query', 'prometheusSource'],
  },
  rabbitmq: { units: [], example: '100', defaultTarget: 100, subject: ['queue', 'rabbitmqSource'] },
} satisfies Record<string, MetricDeclaration>;

export type MetricName = keyof typeof declarations;
export const METRIC_DECLARATIONS: Readonly<Record<MetricName, MetricDeclaration>> = declarations;
export const METRICS = Object.keys(declarations) as readonly MetricName[];

/** Sidecars report these. The other metrics are polled. */
export function isRequestMetric(metric: MetricName): metric is 'concurrency' | 'rps' {
  return metric === 'concurrency' || metric === 'rps';
}
