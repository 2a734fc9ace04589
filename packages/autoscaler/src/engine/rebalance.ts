import type { Load } from '@tidegate/shared/load';
import type { Service } from './service.ts';
import type { Sources } from './sources.ts';

/** A pod may carry this much more than the mean before it is asked to shed. */
const TOLERANCE = 1.2;

/**
 * Kept-alive clients stay on the pods that they first reached. This picks the pods with more than their
 * share, and the fraction of connections that each should close so that the clients spread out again.
 */
export function planRebalance(loads: ReadonlyMap<string, Load>): Map<string, number> {
  const plan = new Map<string, number>();
  const consider = (measure: (load: Load) => number, noise: (mean: number) => number): void => {
    let total = 0;
    for (const load of loads.values()) total += measure(load);
    const mean = total / loads.size;
    for (const [id, load] of loads) {
      const value = measure(load);
      if (!plan.has(id) && value > mean * TOLERANCE + noise(mean)) plan.set(id, (value - mean) / value);
    }
  };
  consider(
    (load) => load.concurrency,
    () => 1,
  );
  // Quick requests add up to little concurrency, however unevenly they fall.
  consider(
    (load) => load.arrivals,
    (mean) => 3 * Math.sqrt(mean),
  );
  return plan;
}

/** Returns how many sidecars were asked to shed. */
export function rebalance(service: Service, sources: Sources): number {
  const loads = new Map<string, Load>();
  for (const { id, phase } of service.spec.pods) {
    const load = service.shareOf(id);
    if (load && phase === 'ready') loads.set(id, load);
  }
  const plan = planRebalance(loads);
  for (const [id, fraction] of plan) sources.get(id)?.link?.send({ type: 'rebalance', fraction });
  return plan.size;
}
