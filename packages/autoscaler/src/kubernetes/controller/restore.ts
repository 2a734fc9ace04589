// Undoes our changes to one owner. The controller and `tidegate release` both do this, and may at the same time.
import { planRestore } from './adoption/target-ports.ts';
import { isHeld } from './observe/observation.ts';
import { patchOwner } from './owner-patch.ts';
import type { ClusterParts } from './parts.ts';
import { normal } from './reasons.ts';
import { ROUTED_SETTLE_MS } from './sleep/route-plan.ts';
import { writeSlices } from './sleep/slices.ts';
import { STATE_ANNOTATION } from './stored.ts';
import type { Tracked } from './tracked.ts';

/** Time for a write of zero that was under way to show, or for a deleted Service to be made again. */
const SETTLE_MS = 1000;
/** The activators keep the route for this long after our slice, for nodes whose routing lags. */
const LINGER_MS = 5000;
const LOOK_AGAIN_MS = 5000;

export type Progress = { isDone: true } | { isDone: false; waitingFor: 'pod' | 'time'; againInMs: number };

export interface RestoreOptions {
  /** Someone else still answers for the workload. */
  mayStayAtZero?: boolean;
  /** Finish now, though no pod is ready. */
  isLastChance?: boolean;
}

/** Takes the next steps: the ports back, then a ready pod, then our slice away, and last our annotation. */
export async function restore(
  parts: ClusterParts,
  tracked: Tracked,
  options: RestoreOptions = {},
): Promise<Progress> {
  const { seen, isGone } = tracked;
  const { workload, stored, ourSlices } = seen;
  const nowMs = parts.clock.monotonic();
  const wait = (againInMs: number, waitingFor: 'pod' | 'time' = 'time'): Progress => ({
    isDone: false,
    waitingFor,
    againInMs,
  });
  const settleMs = options.isLastChance ? 0 : tracked.releasing.remainingMs(SETTLE_MS, nowMs);
  if (isGone && settleMs > 0) return wait(settleMs);

  const ports = planRestore(seen);
  if (!isGone && ports.changes.length > 0 && !options.isLastChance) {
    await patchOwner(parts, seen, stored ? { ...stored, targetPorts: {} } : null, ports);
    return wait(0);
  }

  const shouldServe = workload !== undefined && !isHeld(seen) && !options.mayStayAtZero;
  if (shouldServe && workload.replicas === 0) {
    await parts.workloads.scale(workload, 1);
    const message = `${workload.title} from 0 to 1 replicas, since nothing will wake it once it is released`;
    if (!isGone) parts.events.record(tracked.subject, normal('ScaledUp', message));
  }

  if (ourSlices.length > 0) {
    if (shouldServe && !isGone && !options.isLastChance) {
      if (!seen.isRouted) return wait(LOOK_AGAIN_MS, 'pod');
      const routedInMs = tracked.routed.remainingMs(ROUTED_SETTLE_MS, nowMs);
      if (routedInMs > 0) return wait(routedInMs);
    }
    await writeSlices(parts, ourSlices, []);
  }
  if (isGone) return { isDone: true };

  const lingerMs = ourSlices.length > 0 ? LINGER_MS : tracked.slicedAtMs + LINGER_MS - nowMs;
  if (!options.isLastChance && Math.max(lingerMs, settleMs) > 0) return wait(Math.max(lingerMs, settleMs));
  await patchOwner(parts, seen, null, ports);
  if (seen.object.metadata.annotations?.[STATE_ANNOTATION] !== undefined) {
    parts.events.record(
      tracked.subject,
      normal('Released', 'Tidegate no longer scales this, and has undone its changes'),
    );
  }
  return { isDone: true };
}
