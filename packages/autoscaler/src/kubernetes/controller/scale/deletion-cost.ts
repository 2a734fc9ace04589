import { sleep } from '@tidegate/shared/clock';
import pLimit from 'p-limit';
import { isNewer, isNotFound, type KubePod, pathOf, PODS } from '../../api/index.ts';
import type { ClusterParts } from '../parts.ts';

export const DELETION_COST = 'controller.kubernetes.io/pod-deletion-cost';
const PATCHES_AT_ONCE = 16;
const WATCH_POLL_MS = 10;
const WATCH_TIMEOUT_MS = 2000;
const WATCH_MARGIN_MS = 150;

/** The pods whose cost must change. A pod that did not answer ranks between idle ones and busy ones. */
export function planCosts(
  pods: readonly KubePod[],
  inFlight: ReadonlyMap<string, number | null>,
): { pod: KubePod; cost: number }[] {
  return pods.flatMap((pod) => {
    const open = inFlight.get(pod.metadata.uid) ?? null;
    const cost = open === null ? 1 : 2 * Math.ceil(open);
    return cost === Number(pod.metadata.annotations?.[DELETION_COST] ?? 0) ? [] : { pod, cost };
  });
}

/**
 * Writes the costs, and waits until the ReplicaSet controller can be expected to have them. It acknowledges
 * nothing, but its watch is fed together with ours, and the new count reaches it two steps later still.
 */
export async function writeCosts(parts: ClusterParts, costs: ReturnType<typeof planCosts>): Promise<void> {
  if (costs.length === 0) return;
  const { client, cache, clock } = parts;
  const written = await pLimit(PATCHES_AT_ONCE).map(costs, async ({ pod: { metadata }, cost }) => {
    const patch = { metadata: { annotations: { [DELETION_COST]: String(cost) } } };
    try {
      return [await client.patch<KubePod>(pathOf(PODS, metadata.namespace, metadata.name), 'merge', patch)];
    } catch (error) {
      if (isNotFound(error)) return [];
      throw error;
    }
  });
  const isAhead = ({ metadata }: KubePod): boolean => {
    const cached = cache.podByUid(metadata.uid);
    return cached !== undefined && isNewer(metadata.resourceVersion, cached.metadata.resourceVersion);
  };
  const deadlineMs = clock.monotonic() + WATCH_TIMEOUT_MS;
  while (written.flat().some(isAhead) && clock.monotonic() < deadlineMs) await sleep(clock, WATCH_POLL_MS);
  await sleep(clock, WATCH_MARGIN_MS);
}
