import { serviceKey } from '@tidegate/shared/protocol';
import { adopt, restart } from './adoption/steps.ts';
import { bypassEndsInMs, workloadGraceMs } from './declaration.ts';
import { nextOverdueInMs, podTroubles } from './observe/pods.ts';
import type { StepParts } from './parts.ts';
import { warning } from './reasons.ts';
import { restore } from './restore.ts';
import { explainMissingPods } from './scale/pod-creation.ts';
import { assignPorts, pointAtActivators, route } from './sleep/steps.ts';
import { bearsOurChanges, type Tracked } from './tracked.ts';
import { soonest } from './work-queue.ts';

/** Resolves with the wait until it has more to do, if nothing else happens. */
type Step = (parts: StepParts, tracked: Tracked) => Promise<number | undefined>;

const pollWorkload: Step = ({ workloads }, { seen }) =>
  workloads.poll(seen.owner.namespace, seen.service ? seen.settings.scaleTarget : null);

/** What callers feel comes first. */
const ADOPTED_STEPS: readonly Step[] = [route, adopt, assignPorts, pollWorkload, restart, explainMissingPods];

/** One pass over one owner. A step that fails does not keep the later ones from running. */
export async function reconcile(parts: StepParts, tracked: Tracked): Promise<number | undefined> {
  const { tracker, clock } = parts;
  if (!tracked.seen.isManaged) return release(parts, tracked);
  tracked.note('release', undefined);
  const waitsMs: (number | undefined)[] = [];
  const errors: unknown[] = [];
  // Until there is a workload, it is not known whether the owner will be declined.
  const mayAdopt = tracked.seen.workload !== undefined || bearsOurChanges(tracked.seen);
  for (const step of mayAdopt ? ADOPTED_STEPS : [pollWorkload]) {
    // An earlier step may have waited, and the owner opted out meanwhile.
    if (!tracked.seen.isManaged) return 0;
    await step(parts, tracked).then(
      (waitMs) => waitsMs.push(waitMs),
      (error: unknown) => errors.push(error),
    );
  }
  if (errors.length === 0) tracked.note('service-failure', undefined);
  const observedAtMs = clock.monotonic();
  tracker.refresh(tracked.seen.owner);
  if (errors.length > 0) throw errors[0];
  const { pods, settings, workload } = tracked.seen;
  if (workload && !mayAdopt) return 0;
  return soonest(
    ...waitsMs,
    bypassEndsInMs(tracked, observedAtMs),
    workloadGraceMs(tracked, observedAtMs),
    nextOverdueInMs(pods, settings.wakeTimeoutMs, clock.now()),
  );
}

async function release(parts: StepParts, tracked: Tracked): Promise<number | undefined> {
  const { tracker, ports } = parts;
  const { owner } = tracked.seen;
  tracked.notes.clear();
  if (!tracked.isReleasing) return undefined;
  await pollWorkload(parts, tracked);
  tracker.refresh(owner);
  if (!tracked.isGone && tracked.seen.ourSlices.length > 0) await pointAtActivators(parts, tracked.seen);
  const isShared = tracker.onWorkload(tracked.seen.workload?.key).some(({ seen }) => seen.isManaged);
  const progress = await restore(parts, tracked, { mayStayAtZero: tracked.isGone && isShared });
  if (progress.isDone) {
    if (owner.kind === 'Service') await ports.assign(serviceKey(owner), []);
    tracker.forgetChanges(tracked);
    return undefined;
  }
  const { pods, settings } = tracked.seen;
  const [trouble] =
    progress.waitingFor === 'pod' ? podTroubles(pods, settings.wakeTimeoutMs, parts.clock.now()) : [];
  if (trouble)
    tracked.note(
      'release',
      warning('release-incomplete', `The release waits for a ready pod. ${trouble.message}`),
    );
  tracker.refresh(owner);
  return progress.againInMs;
}
