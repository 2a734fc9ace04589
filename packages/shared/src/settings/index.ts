export type { Amount, Unit } from './amount.ts';
export * from './catalogue.ts';
export { formatDuration, parseDuration } from './duration.ts';
export * from './resolve.ts';
export { type MetricName, METRICS, POLICIES, type PolicyName } from './scaling.ts';
