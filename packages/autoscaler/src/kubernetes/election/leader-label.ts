import { type KubeClient, type KubePod, pathOf, PODS } from '../api/index.ts';
import type { Installation } from '../installation.ts';
import { autoscalerSelector, LEADER_LABEL } from '../names.ts';

/** Puts the label by which the dashboard's Service finds the leader on `leader`, and on no other pod. */
export async function labelLeader(
  client: KubeClient,
  { release, namespace }: Installation,
  leader: string,
): Promise<void> {
  const query = { labelSelector: autoscalerSelector(release) };
  const { items } = await client.list<KubePod>(pathOf(PODS, namespace), { query });
  for (const { metadata } of items) {
    const wanted = metadata.name === leader ? 'true' : null;
    if ((metadata.labels?.[LEADER_LABEL] ?? null) === wanted) continue;
    await client.patch(pathOf(PODS, namespace, metadata.name), 'merge', {
      metadata: { labels: { [LEADER_LABEL]: wanted } },
    });
  }
}
