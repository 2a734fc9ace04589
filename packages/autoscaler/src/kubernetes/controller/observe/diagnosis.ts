// What users should know about a managed Service, and whether its load can be trusted.
import type { Warning } from '../../../engine/types.ts';
import { podWarnings } from '../../pod-eligibility.ts';
import { warning, type WarningCode } from '../reasons.ts';
import { isHeld, type Observation } from './observation.ts';
import { isCovered, isLive, podTroubles, specOf } from './pods.ts';

export interface Diagnosis {
  blind: string | undefined;
  warnings: Warning[];
}

export interface Circumstances {
  /** The names of the HorizontalPodAutoscalers that aim at the same workload. */
  autoscalers: readonly string[];
  /** The UIDs of pods whose app has connections that pass the sidecar by. */
  bypassedPods: ReadonlySet<string>;
  nowMs: number;
}

export function diagnose(seen: Observation, { autoscalers, bypassedPods, nowMs }: Circumstances): Diagnosis {
  const { workload, service, settings, pods } = seen;
  if (!workload) return { blind: undefined, warnings: [] };
  const gaps = service
    ? [bypass(seen), missingSidecars(seen), directConnections(seen, bypassedPods)].filter(
        (gap) => gap !== undefined,
      )
    : [];
  const warnings = [
    ...gaps.map(({ code, cause }) => warning(code, `The load is unknown, so nothing scales down: ${cause}`)),
    ...podTroubles(pods, settings.wakeTimeoutMs, nowMs),
    ...(service ? [...portWarnings(seen), ...podWarnings(specOf(workload.object?.spec?.template))] : []),
  ];
  if (autoscalers.length > 0 && !isHeld(seen)) {
    const message = `HorizontalPodAutoscaler ${autoscalers.join(', ')} also scales ${workload.title}: delete it, or set dry-run`;
    warnings.push(warning('rival-writer', message));
  }
  if (isHeld(seen) && workload.replicas === 0) {
    const message = `${workload.title} has no pods, and nothing wakes it while ${settings.paused ? 'paused' : 'dry-run'} is set`;
    warnings.push(warning('held-at-zero', message));
  }
  return { blind: gaps[0]?.cause, warnings };
}

type Gap = { code: WarningCode; cause: string };

function bypass({ ports }: Observation): Gap | undefined {
  const port = ports.find(({ targetPort }) => typeof targetPort === 'number');
  return (
    port && {
      code: 'port-bypass',
      cause: `port ${port.port} has the numeric targetPort ${port.targetPort}, which passes the sidecars by`,
    }
  );
}

function missingSidecars({ pods, ports }: Observation): Gap | undefined {
  const isMissing = pods.some((pod) => isLive(pod) && !isCovered(pod, ports));
  return isMissing
    ? { code: 'sidecar-missing', cause: 'not every pod has a sidecar for each port' }
    : undefined;
}

function directConnections({ pods }: Observation, bypassedPods: ReadonlySet<string>): Gap | undefined {
  if (!pods.some((pod) => isLive(pod) && bypassedPods.has(pod.metadata.uid))) return undefined;
  const cause =
    'connections made before the port was switched still pass the sidecars by, until they close or their pods are restarted';
  return { code: 'direct-connections', cause };
}

function portWarnings({ service, ports, portsNotFound, workload, settings }: Observation): Warning[] {
  const warnings = portsNotFound.map(({ port, targetPort }) =>
    warning(
      'port-not-found',
      `Port ${port} has the targetPort ${targetPort}, but ${workload?.title} has no port of that name`,
    ),
  );
  const unproxied = (service?.spec?.ports ?? [])
    .filter(({ name = '' }) => ![...ports, ...portsNotFound].some((proxied) => proxied.name === name))
    .filter(
      ({ name = '', port }) =>
        !settings.skipPorts.includes(name) && !settings.skipPorts.includes(String(port)),
    );
  if (unproxied.length > 0 && settings.minScale === 0) {
    const list = unproxied.map(({ port }) => port).join(', ');
    const message = `Port ${list} is not HTTP, so it neither keeps nor wakes a pod. Set min-scale to 1, or accept that with skip-ports`;
    warnings.push(warning('unproxied-ports', message));
  }
  return warnings;
}
