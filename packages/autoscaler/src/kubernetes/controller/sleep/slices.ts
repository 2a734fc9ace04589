// Our EndpointSlices, which lead a Service's ports to the activators.
import { isIPv6 } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { V1EndpointSlice } from '@kubernetes/client-node';
import {
  type ClusterCache,
  ENDPOINT_SLICES,
  type KubeClient,
  type KubeEndpointSlice,
  type KubePod,
  type KubeService,
  pathOf,
  SERVICE_NAME_LABEL,
} from '../../api/index.ts';

const MANAGED_BY_LABEL = 'endpointslice.kubernetes.io/managed-by';
const MANAGER = 'tidegate.dev';

type SliceBody = Omit<V1EndpointSlice, 'metadata'> & {
  metadata: Pick<KubeEndpointSlice['metadata'], 'name' | 'namespace' | 'labels' | 'ownerReferences'>;
};

export function isOurSlice({ metadata }: KubeEndpointSlice): boolean {
  return metadata.labels?.[MANAGED_BY_LABEL] === MANAGER;
}

/** Whether each of the ports reaches a ready endpoint without our help. */
export function isRouted(slices: readonly KubeEndpointSlice[], ports: readonly { name: string }[]): boolean {
  const routed = slices
    .filter((slice) => !isOurSlice(slice) && slice.endpoints.some(({ conditions }) => conditions?.ready))
    .flatMap((slice) => slice.ports ?? []);
  return ports.every((port) => routed.some(({ name = '' }) => name === port.name));
}

/** One slice for each of the Service's address families. `ports` are the activators', by Service port name. */
export function activatorSlices(
  { metadata: { name, namespace, uid }, spec }: KubeService,
  ports: Readonly<Record<string, number>>,
  activators: readonly KubePod[],
): SliceBody[] {
  return (spec?.ipFamilies ?? ['IPv4']).map((family) => ({
    metadata: {
      name: `${name}-tidegate${family === 'IPv6' ? '-ipv6' : ''}`,
      namespace,
      labels: { [SERVICE_NAME_LABEL]: name, [MANAGED_BY_LABEL]: MANAGER },
      ownerReferences: [{ apiVersion: 'v1', kind: 'Service', name, uid }],
    },
    addressType: family,
    ports: Object.entries(ports).map(([portName, port]) => ({ name: portName, port, protocol: 'TCP' })),
    endpoints: activators.flatMap((pod) =>
      (pod.status?.podIPs ?? [])
        .filter(({ ip }) => isIPv6(ip) === (family === 'IPv6'))
        .map(({ ip }) => ({ addresses: [ip], nodeName: pod.spec?.nodeName, conditions: { ready: true } })),
    ),
  }));
}

/** Whether the slices that exist are the wanted ones. */
export function slicesMatch(existing: readonly KubeEndpointSlice[], wanted: readonly SliceBody[]): boolean {
  const essences = (slices: readonly SliceBody[]): string[] => slices.map(essenceOf).sort();
  return isDeepStrictEqual(essences(existing), essences(wanted));
}

/** Makes our slices the wanted ones, with no write for one that is right. */
export async function writeSlices(
  { client, cache }: { client: KubeClient; cache: ClusterCache },
  existing: readonly KubeEndpointSlice[],
  wanted: readonly SliceBody[],
): Promise<void> {
  for (const slice of wanted) {
    const { namespace, name } = slice.metadata;
    const old = existing.find(({ metadata }) => metadata.name === name);
    if (old && essenceOf(old) === essenceOf(slice)) continue;
    cache.endpointSlices.accept(
      old
        ? await client.replace(pathOf(ENDPOINT_SLICES, namespace, name), slice)
        : await client.create(pathOf(ENDPOINT_SLICES, namespace), slice),
    );
  }
  for (const old of existing) {
    const { namespace, name } = old.metadata;
    if (wanted.some(({ metadata }) => metadata.name === name)) continue;
    await client.delete(pathOf(ENDPOINT_SLICES, namespace, name));
    cache.endpointSlices.remove(old);
  }
}

function essenceOf({ metadata, ports, endpoints }: SliceBody): string {
  return JSON.stringify([
    metadata.name,
    metadata.ownerReferences?.[0]?.uid,
    ports?.map(({ name = '', port }) => `${name}:${port}`).sort(),
    endpoints.map(({ addresses, conditions }) => `${addresses[0]}:${conditions?.ready}`).sort(),
  ]);
}
