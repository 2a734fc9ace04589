export type { Amount, Unit } from './amount.ts';
export * from './catalogue.ts';
export { formatDuration, parseDuration } from './duration.ts';
export * from './resolve.ts';
export { isRequestMetric, type MetricName, METRICS } from './metrics.ts';
export { MAX_PODS, POLICIES, type PolicyName } from './scaling.ts';
export { cronIn, type Period } from './schedule.ts';
export { sourceName } from './signals.ts';
export * from './targets.ts';
