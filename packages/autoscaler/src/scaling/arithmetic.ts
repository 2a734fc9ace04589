import { isRequestMetric, MAX_PODS, type MetricTarget, type Settings } from '@tidegate/shared/settings';

/** Sums of floats miss exact boundaries by about this share. */
export const EPSILON = 1e-9;

const FORGIVEN_REQUESTS = 0.5;
const FORGIVEN_PODS = 0.05;

export function secondOf(ms: number): number {
  return Math.floor(ms / 1000);
}

export function windowSeconds({ windowMs }: Settings): number {
  return windowMs / 1000;
}

export function panicWindowSeconds({ windowMs, panicWindowPercentage }: Settings): number {
  return Math.max(1, Math.round((windowMs * panicWindowPercentage) / 100 / 1000));
}

/** The share by which an exponential average's weights fall each second: 0.01% is left for before the window. */
export function decayRate(seconds: number): number {
  return Math.max(0.2, 1 - 0.0001 ** (1 / seconds));
}

/** `ceil(load / target)`, after forgiving measuring noise. Any load asks for a pod. */
export function podsFor(load: number, { metric, target }: MetricTarget): number {
  if (load <= 0) return 0;
  // A query's result and a queue's length are exact.
  const forgiven = isRequestMetric(metric) ? Math.min(FORGIVEN_REQUESTS / target, FORGIVEN_PODS) : 0;
  return Math.min(MAX_PODS, Math.max(1, Math.ceil(load / target - forgiven - EPSILON)));
}
