import { serviceKey } from '@tidegate/shared/protocol';
import type { Settings } from '@tidegate/shared/settings';
import type { RouteState } from '../../../engine/types.ts';
import { isHeld, type Observation, portNames } from '../observe/observation.ts';
import { isServing } from '../observe/pods.ts';
import type { StepParts } from '../parts.ts';
import { warning } from '../reasons.ts';
import type { Tracked } from '../tracked.ts';
import { soonest } from '../work-queue.ts';
import { planRoute } from './route-plan.ts';
import { activatorSlices, writeSlices } from './slices.ts';

/** kube-proxy applies changes once a second at most. */
const LEAST_ROUTE_DELAY_MS = 2000;
/** An activator that restarts is no cause for a warning. */
const KEPT_AWAKE_WARNING_MS = 10_000;

/** How long our slice must have stood before the last pod may go. */
export function routeDelayMs({ drainQuietPeriodMs }: Settings): number {
  return Math.max(drainQuietPeriodMs, LEAST_ROUTE_DELAY_MS);
}

export async function assignPorts({ ports }: StepParts, { seen }: Tracked): Promise<undefined> {
  if (!seen.service) return;
  await ports.assign(serviceKey(seen.owner), portNames(seen));
}

/** Adds our slice when there is, or soon will be, no pod; keeps it current; and removes it when pods serve. */
export async function route(parts: StepParts, tracked: Tracked): Promise<number | undefined> {
  const { seen } = tracked;
  if (!seen.service) return undefined;
  const nowMs = parts.clock.monotonic();
  const state = parts.engine.routeState(serviceKey(seen.owner));
  // Callers on a node without an activator would be refused.
  const isNodeLocal = seen.service.spec?.internalTrafficPolicy === 'Local';
  const wantsZero = parts.tracker.wantsZero(tracked);
  const step = planRoute({
    hasSlice: seen.ourSlices.length > 0,
    isConfirmed: state.state === 'confirmed',
    wantsZero,
    hasServingPod: seen.pods.some(isServing),
    routedForMs: tracked.routed.forMs(nowMs),
    canWake: seen.workload !== undefined && !isHeld(seen) && !(isNodeLocal && seen.isRouted),
  });
  if (step.slice === 'present') await pointAtActivators(parts, seen);
  else await writeSlices(parts, seen.ourSlices, []);

  const isKeptAwake = wantsZero && (step.slice === 'absent' || state.state !== 'confirmed');
  tracked.keptAwake.set(isKeptAwake, nowMs);
  const warnInMs = isKeptAwake ? tracked.keptAwake.remainingMs(KEPT_AWAKE_WARNING_MS, nowMs) : undefined;
  const message = `Requests cannot be held at zero pods, since ${obstacle(parts, seen, state, isNodeLocal)}`;
  tracked.note('route', warnInMs === 0 ? warning('cannot-sleep', message) : undefined);
  return soonest(step.againInMs, warnInMs || undefined);
}

export async function pointAtActivators(parts: StepParts, seen: Observation): Promise<void> {
  const assigned = Object.entries(parts.ports.of(serviceKey(seen.owner), portNames(seen)));
  const ports = Object.fromEntries(assigned.filter((pair): pair is [string, number] => pair[1] !== null));
  if (!seen.service || Object.keys(ports).length === 0) return;
  await writeSlices(parts, seen.ourSlices, activatorSlices(seen.service, ports, parts.activators.routable));
}

function obstacle(parts: StepParts, seen: Observation, state: RouteState, isNodeLocal: boolean): string {
  if (isNodeLocal) return 'internalTrafficPolicy is Local';
  if (state.state === 'failed') return `an activator could not open its port: ${state.cause}`;
  if (parts.activators.routable.length === 0) return 'no activator is ready';
  const ports = Object.values(parts.ports.of(serviceKey(seen.owner), portNames(seen)));
  return ports.includes(null)
    ? 'no activator port could be assigned'
    : 'an activator has not confirmed the route';
}
