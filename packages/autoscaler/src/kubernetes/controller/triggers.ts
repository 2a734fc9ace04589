// Which owners a change in the cluster bears on.
import {
  type ClusterCache,
  type KubeEndpointSlice,
  type KubeObject,
  type KubePod,
  type Labels,
  SERVICE_NAME_LABEL,
} from '../api/index.ts';
import { type Owner, ownerOf } from './observe/owner.ts';
import type { Workload } from './observe/workload.ts';

/** Calls `touch` for each owner that a change may concern. Returns a function that ends this. */
export function watchOwners(cache: ClusterCache, touch: (owner: Owner) => void): () => void {
  const onEach =
    <Item extends KubeObject>(ownersOf: (item: Item) => Owner[]) =>
    (current: Item | undefined, previous: Item | undefined): void => {
      for (const item of [current, previous]) if (item) ownersOf(item).forEach(touch);
    };
  const ofWorkload = (kind: 'Deployment' | 'StatefulSet') =>
    onEach((object: NonNullable<Workload['object']>) => [
      ownerOf(kind, object),
      ...selecting(cache, object.metadata.namespace, object.spec?.template.metadata?.labels),
    ]);

  const removers = [
    cache.services.onChange(onEach((service) => [ownerOf('Service', service)])),
    cache.deployments.onChange(ofWorkload('Deployment')),
    cache.statefulSets.onChange(ofWorkload('StatefulSet')),
    cache.endpointSlices.onChange(onEach(serviceOfSlice)),
    cache.pods.onChange(onEach((pod) => ownersOfPod(cache, pod))),
  ];
  return () => removers.forEach((remove) => remove());
}

export function ownersOfPod(cache: ClusterCache, pod: KubePod): Owner[] {
  return [...selecting(cache, pod.metadata.namespace, pod.metadata.labels), ...workerOfPod(pod)];
}

function selecting(cache: ClusterCache, namespace: string, labels: Labels | undefined): Owner[] {
  return cache.servicesSelecting(namespace, labels).map((service) => ownerOf('Service', service));
}

function serviceOfSlice({ metadata: { namespace, labels } }: KubeEndpointSlice): Owner[] {
  const name = labels?.[SERVICE_NAME_LABEL];
  return name ? [{ kind: 'Service', namespace, name }] : [];
}

function workerOfPod({ metadata: { namespace, ownerReferences = [] } }: KubePod): Owner[] {
  return ownerReferences.flatMap(({ kind, name }): Owner[] => {
    if (kind === 'StatefulSet') return [{ kind, namespace, name }];
    return kind === 'ReplicaSet'
      ? [{ kind: 'Deployment', namespace, name: name.replace(/-[^-]*$/, '') }]
      : [];
  });
}
