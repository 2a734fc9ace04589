// Caches filled by hand, for the plans that are made from them. Nothing here talks to a server.
import { createLogger } from '@tidegate/shared/log';
import { ManualClock } from '@tidegate/shared/manual-clock';
import { clusterDefaults } from '../../../src/kubernetes/annotations.ts';
import { ClusterCache } from '../../../src/kubernetes/api/index.ts';
import { observe } from '../../../src/kubernetes/controller/observe/observation.ts';
import { Workloads } from '../../../src/kubernetes/controller/observe/workloads.ts';

const labels = { app: 'web' };
const metadata = (name, more = {}) => ({
  name,
  namespace: 'shop',
  uid: `uid-${name}`,
  resourceVersion: '1',
  ...more,
});
const appContainer = (ports) => ({ name: 'app', ports });

export const NAMED = [{ containerPort: 8080, name: 'tidegate-8080' }];

export function service(
  targetPort: string | number,
  annotations: object = { 'autoscaling.tidegate.dev/target': '10' },
): any {
  const ports = [{ name: 'http', port: 80, targetPort }];
  return { metadata: metadata('web', { annotations }), spec: { selector: labels, ports } };
}

export function deployment({
  name = 'web',
  ports = [] as object[],
  annotations = {},
  spec = {},
  status = {},
} = {}): any {
  return {
    metadata: metadata(name, { annotations, generation: 1 }),
    spec: {
      replicas: 1,
      template: { metadata: { labels }, spec: { containers: [appContainer(ports)] } },
      ...spec,
    },
    status: { observedGeneration: 1, replicas: 1, updatedReplicas: 1, ...status },
  };
}

/** With `sidecarAs`, the pod has a sidecar for port 8080 under that name. */
export function pod(
  name: string,
  { sidecarAs = '', ports = [] as object[], status = {}, more = {} } = {},
): any {
  const args = ['--port', '18080', '--upstream-port', '8080'];
  const sidecar = { name: 'tidegate-proxy', args, ports: [{ name: sidecarAs, containerPort: 18_080 }] };
  const ownerReferences = [{ kind: 'ReplicaSet', name: 'web-abc' }];
  return {
    metadata: metadata(name, { labels: { ...labels, 'pod-template-hash': 'abc' }, ownerReferences, ...more }),
    spec: { containers: [appContainer(ports), ...(sidecarAs ? [sidecar] : [])] },
    status: { conditions: [{ type: 'Ready', status: 'True' }], ...status },
  };
}

export function see(ofService, deployments: any[], pods: any[] = []) {
  const parts = { client: undefined as any, clock: new ManualClock(), log: createLogger('test', 'silent') };
  const cache = new ClusterCache(parts);
  for (const each of deployments) cache.deployments.put(each);
  for (const each of pods) cache.pods.put(each);
  const workloads = new Workloads({ ...parts, cache });
  const sources = { cache, workloads, defaults: clusterDefaults({}), isReleasing: () => false };
  return observe(sources, { kind: 'Service', namespace: 'shop', name: 'web' }, ofService);
}

export function stored(state: object): object {
  return { 'tidegate.dev/state': JSON.stringify({ version: 1, annotations: {}, targetPorts: {}, ...state }) };
}
