import type { V2HorizontalPodAutoscaler } from '@kubernetes/client-node';
import { AUTOSCALERS, type Stored, WatchCache, type WatchParts } from '../../api/index.ts';
import { slimMetadata } from '../../api/slim.ts';

export type Autoscaler = Stored<V2HorizontalPodAutoscaler>;

/** The `key` of the workload that a HorizontalPodAutoscaler scales. */
export function targetKeyOf({ metadata, spec }: Autoscaler): string {
  return `${metadata.namespace}/${spec?.scaleTargetRef.kind}/${spec?.scaleTargetRef.name}`;
}

/** HorizontalPodAutoscalers, to be found by `targetKeyOf`. */
export function autoscalerCache(parts: WatchParts, namespaces: readonly string[]): WatchCache<Autoscaler> {
  return new WatchCache<Autoscaler>(parts, {
    resource: AUTOSCALERS,
    namespaces,
    slim: ({ metadata, spec }) => ({ metadata: slimMetadata(metadata), spec }),
    termsOf: (autoscaler) => [targetKeyOf(autoscaler)],
  });
}
