import {
  isRequestMetric,
  type Layer,
  metricTargets,
  type ResolvedSettings,
  requireSettings,
} from '@tidegate/shared/settings';
import type { Warning } from '../../../engine/types.ts';
import { isOptedIn, readSettings, settingAnnotations } from '../../annotations.ts';
import type { ClusterCache, KubeEndpointSlice, KubePod, KubeService } from '../../api/index.ts';
import { declinePod } from '../../pod-eligibility.ts';
import { appPortOf } from '../../pod-ports.ts';
import { planPorts, type ProxiedPort } from '../../service-ports.ts';
import { warning } from '../reasons.ts';
import { isOurSlice, isRouted } from '../sleep/slices.ts';
import { OwnerState, parseStored, STATE_ANNOTATION } from '../stored.ts';
import type { Owner, OwnerObject } from './owner.ts';
import { isServing, specOf } from './pods.ts';
import { ownsPod, type Workload } from './workload.ts';
import type { Workloads } from './workloads.ts';

/** The cluster's current state as it bears on one owner. Every plan is made from this. */
export interface Observation extends ResolvedSettings {
  owner: Owner;
  object: OwnerObject;
  /** Undefined for a worker. */
  service: KubeService | undefined;
  /** Opted in, though perhaps declined. */
  isOptedIn: boolean;
  /** Opted in and not declined. Otherwise all that is left to do is to undo our changes. */
  isManaged: boolean;
  stored: OwnerState | undefined;
  /** The annotations that `settings` came from. */
  annotations: Record<string, string>;
  ports: ProxiedPort[];
  /** Ports whose `targetPort` is a name that the workload lacks. They are in `ports` only if all are. */
  portsNotFound: ProxiedPort[];
  workload: Workload | undefined;
  /** Every Deployment and StatefulSet behind the Service. */
  matching: Workload[];
  pods: KubePod[];
  ourSlices: KubeEndpointSlice[];
  /** Kubernetes' own slices lead every proxied port to a ready pod that is meant to stay. */
  isRouted: boolean;
  warnings: Warning[];
}

export interface Sources {
  cache: ClusterCache;
  workloads: Workloads;
  defaults: Layer;
  isReleasing: () => boolean;
}

type Behind = Pick<Observation, 'ports' | 'portsNotFound' | 'workload' | 'matching' | 'pods'> & {
  warning?: Warning;
  declined?: Warning;
};

/** `remembered` stands in for a state annotation that a `kubectl replace` took away. */
export function observe(
  sources: Sources,
  owner: Owner,
  object: OwnerObject,
  remembered?: OwnerState,
): Observation {
  const { metadata } = object;
  const service = owner.kind === 'Service' ? (object as KubeService) : undefined;
  const stored = parseStored(OwnerState, metadata.annotations?.[STATE_ANNOTATION]) ?? remembered;
  const wantsIn = isOptedIn(metadata) && !metadata.deletionTimestamp && !sources.isReleasing();
  const { isUsable, warnings, ...chosen } = chooseSettings(object, stored, sources.defaults);
  const {
    warning: notFound,
    declined = declineNamespace(sources.cache, owner),
    ...behind
  } = service ? behindService(sources, service, chosen, stored) : behindWorker(sources, owner, chosen);
  const slices = service ? sources.cache.slicesOf(owner.namespace, owner.name) : [];
  const isStaying =
    behind.pods.some(isServing) && (behind.workload?.replicas !== 0 || behind.matching.length > 1);
  return {
    ...chosen,
    ...behind,
    owner,
    object,
    service,
    stored: stored && withoutMovedNames(stored, behind.workload),
    isOptedIn: wantsIn,
    isManaged: wantsIn && isUsable && !declined,
    ourSlices: slices.filter(isOurSlice),
    isRouted: isStaying && isRouted(slices, behind.ports),
    warnings: wantsIn ? [...warnings, declined ?? notFound].filter((found) => found !== undefined) : [],
  };
}

/** A quick test, which spares most objects in a cluster the cost of `observe`. */
export function mayConcernUs(cache: ClusterCache, owner: Owner, { metadata }: OwnerObject): boolean {
  return (
    isOptedIn(metadata) ||
    metadata.annotations?.[STATE_ANNOTATION] !== undefined ||
    (owner.kind === 'Service' && cache.slicesOf(owner.namespace, owner.name).some(isOurSlice))
  );
}

export function portNames({ ports }: Observation): string[] {
  return ports.map(({ name }) => name);
}

export function hasNumericTarget({ ports }: Observation): boolean {
  return ports.some(({ targetPort }) => typeof targetPort === 'number');
}

/** Whether the pod count is not ours to change. */
export function isHeld({ settings }: ResolvedSettings): boolean {
  return settings.paused || settings.dryRun;
}

/** The chart's webhooks leave it out too, so a restart there would bring no sidecar. */
function declineNamespace({ isClusterWide }: ClusterCache, { namespace }: Owner): Warning | undefined {
  if (!isClusterWide || namespace !== 'kube-system') return undefined;
  return warning('system-namespace', "kube-system is left alone unless the chart's namespaces list it");
}

/** The object's own settings, or the last good ones if its own are invalid or gone. */
function chooseSettings(
  { metadata }: OwnerObject,
  stored: OwnerState | undefined,
  defaults: Layer,
): ResolvedSettings & Pick<Observation, 'annotations' | 'warnings'> & { isUsable: boolean } {
  const own = readSettings(metadata, defaults);
  if (own.ok && isOptedIn(metadata)) {
    const annotations = Object.fromEntries(settingAnnotations(metadata));
    return {
      settings: own.settings,
      origins: own.origins,
      annotations,
      warnings: own.warnings,
      isUsable: true,
    };
  }
  const annotations = stored?.annotations ?? {};
  const last = readSettings({ annotations }, defaults);
  const isUsable = stored !== undefined && last.ok;
  const { settings, origins } = last.ok ? last : requireSettings([]);
  const outcome = isUsable
    ? 'The last valid settings stay in force'
    : 'Nothing is scaled until this is mended';
  const warnings = own.ok ? [] : [warning('invalid-setting', `${own.errors.join('; ')}. ${outcome}`)];
  return { settings, origins, annotations, warnings, isUsable };
}

/** A user who gives a name that we borrowed to another port has made it their own, and the old number is void. */
function withoutMovedNames(stored: OwnerState, workload: Workload | undefined): OwnerState {
  const template = specOf(workload?.object?.spec?.template);
  const records = Object.entries(stored.targetPorts).filter(
    ([, { name, original }]) => (appPortOf(name, template) ?? original) === original,
  );
  return { ...stored, targetPorts: Object.fromEntries(records) };
}

function behindService(
  { cache, workloads }: Sources,
  service: KubeService,
  { settings }: ResolvedSettings,
  stored: OwnerState | undefined,
): Behind {
  const { namespace } = service.metadata;
  const selector = service.spec?.selector;
  const plan = planPorts(service, settings);
  const found = workloads.find(namespace, selector, settings.scaleTarget, stored?.workload);
  const { workload } = found;
  const planned = plan.ok ? plan.ports : [];
  const template = workload?.object?.spec?.template;
  // Kubernetes passes over a pod without the port, such as a job that shares the app's labels, and a port that no pod has.
  const has = (pod: Pick<KubePod, 'spec'>, { targetPort }: ProxiedPort): boolean =>
    appPortOf(targetPort, specOf(pod)) !== undefined;
  const pods = cache
    .podsMatching(namespace, selector)
    .filter((pod) => (workload && ownsPod(workload, pod)) || planned.some((port) => has(pod, port)));
  const portsNotFound = planned.filter(
    (port) => template && ![template, ...pods].some((pod) => has(pod, port)),
  );
  const ports = planned.filter((port) => !portsNotFound.includes(port));
  const sample = workload && (template ?? pods[0]);
  return {
    ...found,
    workload,
    pods,
    ports: ports.length > 0 ? ports : planned,
    portsNotFound,
    declined: plan.ok ? (sample && declinePod(sample)) || undefined : plan.declined,
  };
}

function behindWorker({ cache, workloads }: Sources, owner: Owner, { settings }: ResolvedSettings): Behind {
  const workload = workloads.watched(owner.kind as 'Deployment' | 'StatefulSet', owner.namespace, owner.name);
  const spec = workload?.object?.spec;
  const candidates = cache.podsMatching(
    owner.namespace,
    spec?.selector.matchLabels ?? spec?.template.metadata?.labels,
  );
  const metric = metricTargets(settings).find(({ metric }) => isRequestMetric(metric))?.metric;
  const message = `The metric ${metric} counts requests to a Service: annotate the Service, or choose another metric`;
  return {
    workload,
    matching: [],
    ports: [],
    portsNotFound: [],
    pods: candidates.filter((pod) => workload && ownsPod(workload, pod)),
    declined: metric && warning('needs-service', message),
  };
}
