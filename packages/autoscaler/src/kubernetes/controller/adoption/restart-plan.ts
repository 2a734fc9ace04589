import type { V1ContainerPort, V1PodSpec } from '@kubernetes/client-node';
import type { KubeDeployment, KubePod, KubeStatefulSet } from '../../api/index.ts';
import { declinePod } from '../../pod-eligibility.ts';
import { appPortOf, hasPortName, portNameFor } from '../../pod-ports.ts';
import { isCovered, isLive, specOf } from '../observe/pods.ts';
import { isRollingOut, ownsPod, type Workload } from '../observe/workload.ts';
import { parseStored, RESTART_ANNOTATION, RESTARTED_AT_ANNOTATION, RestartRecord } from '../stored.ts';
import type { Target } from './target-ports.ts';

export type RestartPlan =
  | { action: 'none' }
  /** `unnamed` are the ports that get a name in the template, which by itself replaces the pods. */
  | { action: 'restart'; unnamed: number[]; record: RestartRecord; hasPods: boolean }
  /** The last restart worked, so that one more is allowed if pods miss the webhook later. */
  | { action: 'clear-record' }
  | { action: 'ask-user'; why: string };

/** Whether a workload's pods must be replaced for sidecars to cover `targets`, those of all its Services. */
export function planRestart(
  workload: Workload,
  targets: readonly Target[],
  selected: readonly KubePod[],
): RestartPlan {
  const { object } = workload;
  const template = object?.spec?.template;
  if (!object || !template || declinePod(template)) return { action: 'none' };
  const spec = specOf(template);
  const wanted = [...new Set(targets)].filter((target) => appPortOf(target, spec) !== undefined);
  const unnamed = wanted
    .filter((target) => typeof target === 'number')
    .filter((port) => !hasPortName(portNameFor(port, spec), spec));
  const pods = selected.filter((pod) => isLive(pod) && ownsPod(workload, pod));
  const ports = wanted.map((targetPort) => ({ targetPort }));
  const last = parseStored(RestartRecord, object.metadata.annotations?.[RESTART_ANNOTATION]);

  if (unnamed.length === 0 && pods.every((pod) => isCovered(pod, ports))) {
    const isFinished = !isRollingOut(workload) && pods.length >= workload.replicas;
    return { action: last && isFinished ? 'clear-record' : 'none' };
  }
  if ((object as KubeDeployment).spec?.paused) return { action: 'ask-user', why: 'its rollout is paused' };
  if (unnamed.length === 0) {
    if (replacesNoPods(object))
      return { action: 'ask-user', why: 'its update strategy does not replace them all' };
    if (isRollingOut(workload)) return { action: 'none' };
  }
  const record: RestartRecord = { version: 1, ports: wanted.map(String) };
  if (last && record.ports.every((port) => last.ports.includes(port))) {
    return { action: 'ask-user', why: 'one restart did not help, and Tidegate makes no second' };
  }
  return { action: 'restart', unnamed, record, hasPods: pods.length > 0 };
}

/** A strategic merge patch. The record goes in with the restart, so no crash can come between them. */
export function restartPatch(
  { object, resourceVersion }: Workload,
  { unnamed, record }: { unnamed: number[]; record: RestartRecord },
  nowMs: number,
): object {
  const template =
    unnamed.length > 0
      ? { spec: { containers: namePorts(specOf(object?.spec?.template), unnamed) } }
      : { metadata: { annotations: { [RESTARTED_AT_ANNOTATION]: new Date(nowMs).toISOString() } } };
  return {
    metadata: { resourceVersion, annotations: { [RESTART_ANNOTATION]: JSON.stringify(record) } },
    spec: { template },
  };
}

/** A port that no container declares goes on the first: a pod's containers share their ports. */
function namePorts(spec: V1PodSpec, unnamed: readonly number[]): object[] {
  const isUnnamed = ({ containerPort, protocol = 'TCP' }: V1ContainerPort): boolean =>
    protocol === 'TCP' && unnamed.includes(containerPort);
  const declared = spec.containers.flatMap(({ ports = [] }) => ports.filter(isUnnamed));
  const undeclared = unnamed
    .filter((port) => !declared.some(({ containerPort }) => containerPort === port))
    .map((containerPort) => ({ containerPort, protocol: 'TCP' }));

  return spec.containers.flatMap(({ name, ports = [] }, index) => {
    const all = index === 0 ? [...ports, ...undeclared] : ports;
    if (!all.some(isUnnamed)) return [];
    const named = all.map((port) =>
      isUnnamed(port) ? Object.assign({}, port, { name: portNameFor(port.containerPort, spec) }) : port,
    );
    // Merging goes by number alone, and could name the UDP port of the same number.
    return { name, ports: [...named, { $patch: 'replace' }] };
  });
}

function replacesNoPods(object: NonNullable<Workload['object']>): boolean {
  const strategy = (object as KubeStatefulSet).spec?.updateStrategy;
  return strategy?.type === 'OnDelete' || (strategy?.rollingUpdate?.partition ?? 0) > 0;
}
