import type { V1PodSpec, V1PodTemplateSpec, V1Service } from '@kubernetes/client-node';
import type { Layer, Settings } from '@tidegate/shared/settings';
import { selects } from '../api/objects.ts';
import { INJECTED_LABEL, TOKEN_VOLUME } from '../names.ts';
import { declinePod, podWarnings } from '../pod-eligibility.ts';
import { sidecarPorts } from '../pod-ports.ts';
import { giveUpPortNames, keepRestartGrace, readinessChecks, waitForDrain } from './app-containers.ts';
import { type Claim, claimsOn } from './claims.ts';
import { layOutPorts } from './port-layout.ts';
import { sidecarContainer, type SidecarTemplate, tokenVolume } from './sidecar.ts';

const KUBERNETES_GRACE_SECONDS = 30;

export interface InjectionConfig {
  sidecar: SidecarTemplate;
  defaults: Layer;
}

export interface Injection<Pod> {
  outcome: 'injected' | 'not-selected' | 'already-injected' | 'declined';
  pod: Pod;
  warnings: string[];
}

/** A pod or pod template with the sidecar that `services`, those of its namespace, call for. */
export function inject<Pod extends V1PodTemplateSpec>(
  original: Pod,
  services: readonly V1Service[],
  config: InjectionConfig,
): Injection<Pod> {
  const pod = structuredClone(original);
  const [first, ...others] = claimsOn(pod, services, config.defaults);
  if (!pod.spec || !first) return { outcome: 'not-selected', pod, warnings: [] };
  if (sidecarPorts(pod.spec)) return { outcome: 'already-injected', pod, warnings: [] };
  const declined = declinePod(pod);
  if (declined) return { outcome: 'declined', pod, warnings: [`no sidecar is added: ${declined.message}`] };

  const selecting = services.filter((service) => selects(service.spec?.selector, pod.metadata?.labels));
  addSidecar(pod.spec, [first, ...others], selecting, config.sidecar);
  ((pod.metadata ??= {}).labels ??= {})[INJECTED_LABEL] = 'true';
  return { outcome: 'injected', pod, warnings: podWarnings(pod.spec).map(({ message }) => message) };
}

function addSidecar(
  spec: V1PodSpec,
  claims: readonly [Claim, ...Claim[]],
  services: readonly V1Service[],
  template: SidecarTemplate,
): void {
  const settings = sharedSettings(claims);
  const appPorts = new Map(claims.flatMap((claim) => [...claim.ports]));
  const ports = layOutPorts(appPorts, spec, services);
  const checks = readinessChecks(spec, [...new Set(appPorts.values())]);

  // The app's own grace period follows the drain, so that it keeps all of it.
  const ownGraceSeconds = spec.terminationGracePeriodSeconds ?? KUBERNETES_GRACE_SECONDS;
  spec.terminationGracePeriodSeconds = Math.ceil(settings.drainTimeoutMs / 1000) + ownGraceSeconds;
  for (const container of [...spec.containers, ...(spec.initContainers ?? [])]) {
    giveUpPortNames(container, new Set(appPorts.keys()));
    keepRestartGrace(container, ownGraceSeconds);
  }
  const hooks = spec.containers
    .filter(({ lifecycle }) => !lifecycle?.preStop?.exec)
    .flatMap((container) => waitForDrain(container, ports.adminPort) ?? []);

  const podRunsAsRoot = spec.securityContext?.runAsUser === 0;
  // Last, so that `kubectl logs` and `exec` still choose the app.
  spec.containers.push(
    sidecarContainer(template, { ports, settings, readinessChecks: checks, hooks, podRunsAsRoot }),
  );
  spec.volumes = [...(spec.volumes ?? []).filter(({ name }) => name !== TOKEN_VOLUME), tokenVolume()];
  for (const name of template.imagePullSecrets)
    if (!spec.imagePullSecrets?.some((secret) => secret.name === name))
      (spec.imagePullSecrets ??= []).push({ name });
}

/** One sidecar serves all of a pod's Services. It follows the first that sizes it, and drains for the slowest. */
function sharedSettings(claims: readonly [Claim, ...Claim[]]): Settings {
  const sizesSidecar = ({ origins }: Claim): boolean =>
    Object.entries(origins).some(([name, origin]) => name.startsWith('sidecar-') && origin === 'annotation');
  const { settings } = claims.find(sizesSidecar) ?? claims[0];
  return { ...settings, drainTimeoutMs: Math.max(...claims.map((claim) => claim.settings.drainTimeoutMs)) };
}
