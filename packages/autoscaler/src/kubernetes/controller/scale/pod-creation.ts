import { EVENTS, type KubeDeployment, pathOf, timeMs } from '../../api/index.ts';
import { isLive, isServing } from '../observe/pods.ts';
import type { Workload } from '../observe/workload.ts';
import type { StepParts } from '../parts.ts';
import { warning } from '../reasons.ts';
import type { Tracked } from '../tracked.ts';

const PATIENCE_MS = 3000;
const LOOK_AGAIN_MS = 30_000;

/** Reports why a workload is not getting its pods, such as a quota. */
export async function explainMissingPods(parts: StepParts, tracked: Tracked): Promise<number | undefined> {
  const { workload, pods } = tracked.seen;
  const report = (cause: string | undefined): undefined => {
    tracked.note('creation', cause ? warning('pods-not-created', `${workload?.title}: ${cause}`) : undefined);
  };
  if (!workload || workload.resource.kind === 'Deployment') {
    const conditions = (workload?.object as KubeDeployment | undefined)?.status?.conditions;
    return report(
      conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True')?.message,
    );
  }

  // Other kinds say so only in an Event. One that starts pods in order is not stuck while one is starting.
  const live = pods.filter(isLive);
  const isShort = live.length < workload.replicas && live.every(isServing);
  const nowMs = parts.clock.monotonic();
  tracked.shortOfPods.set(isShort, nowMs);
  if (!isShort) return report(undefined);
  const waitMs = tracked.shortOfPods.remainingMs(PATIENCE_MS, nowMs);
  if (waitMs > 0) return waitMs;
  report(await lastFailureToCreate(parts, workload));
  tracked.shortOfPods.set(false, nowMs);
  return LOOK_AGAIN_MS;
}

async function lastFailureToCreate(
  { client }: StepParts,
  { namespace, uid }: Workload,
): Promise<string | undefined> {
  const { items } = await client.list<{ message?: string; lastTimestamp?: string }>(
    pathOf(EVENTS, namespace),
    {
      query: { fieldSelector: `involvedObject.uid=${uid},reason=FailedCreate` },
    },
  );
  return items.sort((a, b) => timeMs(b.lastTimestamp) - timeMs(a.lastTimestamp))[0]?.message;
}
