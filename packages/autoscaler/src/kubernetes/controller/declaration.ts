import type { ServiceSpec } from '../../engine/types.ts';
import { type Circumstances, diagnose } from './observe/diagnosis.ts';
import { hasNumericTarget } from './observe/observation.ts';
import { describePods } from './observe/pods.ts';
import type { Tracked } from './tracked.ts';

/** After a port is switched, nodes go on sending new connections the old way for about a second. */
const SWITCH_LAG_MS = 2000;

/** A Service is often applied a moment before its workload. */
const WORKLOAD_GRACE_MS = 3000;

export interface Surroundings extends Circumstances {
  /** The owner's name in the API. */
  name: string;
  activatorPorts: ServiceSpec['activatorPorts'];
  monotonicMs: number;
}

/** The wait until the last bypass of the sidecars is over, if it is not. */
export function bypassEndsInMs({ bypassedAtMs }: Tracked, monotonicMs: number): number | undefined {
  const waitMs = bypassedAtMs + SWITCH_LAG_MS - monotonicMs;
  return waitMs > 0 ? waitMs : undefined;
}

/** The wait until a missing workload is worth a warning, if it is not yet. */
export function workloadGraceMs({ withoutWorkload }: Tracked, monotonicMs: number): number | undefined {
  const waitMs = WORKLOAD_GRACE_MS - (withoutWorkload.forMs(monotonicMs) ?? Infinity);
  return waitMs > 0 ? waitMs : undefined;
}

/** What the engine is told. An owner that is not managed has no workload there, so nothing is decided. */
export function declarationOf(tracked: Tracked, around: Surroundings): ServiceSpec {
  const { seen } = tracked;
  const { blind, warnings } = seen.isManaged ? diagnose(seen, around) : { blind: undefined, warnings: [] };
  const isSwitching = seen.isManaged && bypassEndsInMs(tracked, around.monotonicMs) !== undefined;
  const isEarly = workloadGraceMs(tracked, around.monotonicMs) !== undefined;
  const observed = seen.warnings.filter(({ code }) => !isEarly || code !== 'no-workload');
  return {
    namespace: seen.owner.namespace,
    name: around.name,
    settings: seen.settings,
    origins: seen.origins,
    workload: seen.isManaged ? (seen.workload?.title ?? null) : null,
    replicas: seen.workload?.replicas ?? 0,
    isNew: tracked.isNew,
    pods: describePods(seen.pods, seen.ports),
    activatorPorts: around.activatorPorts,
    activatorInPath: seen.ourSlices.length > 0,
    isBypassed: isSwitching || hasNumericTarget(seen),
    blind: blind ?? (isSwitching ? 'a port has only just been switched to the sidecars' : undefined),
    warnings: [...observed, ...warnings, ...tracked.notes.values()],
  };
}
