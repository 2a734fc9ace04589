import { pathOf } from '../api/index.ts';
import type { PortSwitch } from './adoption/target-ports.ts';
import type { Observation } from './observe/observation.ts';
import { cacheOf, resourceOf } from './observe/owner.ts';
import type { ClusterParts } from './parts.ts';
import { type OwnerState, STATE_ANNOTATION } from './stored.ts';

/** Writes the state and the ports in one conditional patch, if either differs. Null removes the state. */
export async function patchOwner(
  { client, cache }: ClusterParts,
  { owner, object }: Observation,
  state: OwnerState | null,
  { ports, changes }: PortSwitch,
): Promise<void> {
  const { annotations, resourceVersion } = object.metadata;
  const text = state && JSON.stringify(state);
  if (changes.length === 0 && text === (annotations?.[STATE_ANNOTATION] ?? null)) return;
  cacheOf(cache, owner.kind).accept(
    await client.patch(pathOf(resourceOf(owner), owner.namespace, owner.name), 'merge', {
      metadata: { resourceVersion, annotations: { [STATE_ANNOTATION]: text } },
      ...(changes.length > 0 && { spec: { ports } }),
    }),
  );
}
