import type { V1Service, V1ServicePort } from '@kubernetes/client-node';
import type { Settings } from '@tidegate/shared/settings';
import type { Warning } from '../engine/types.ts';

/** A Service port that should lead to the sidecars. */
export interface ProxiedPort {
  /** Empty for a Service's only port, if it has no name. */
  name: string;
  port: number;
  /** As the Service has it now. */
  targetPort: number | string;
}

export type PortPlan = { ok: true; ports: ProxiedPort[] } | { ok: false; declined: Warning };

const HTTP_PROTOCOLS = /^(kubernetes\.io\/)?(http|http2|h2c|grpc|grpc-web|ws)$/i;
const TLS_PORT_NAME = /^(https|tls)(-|$)/;

/** Which of a Service's ports are proxied, or why the Service cannot be handled. */
export function planPorts(service: V1Service, { skipPorts }: Pick<Settings, 'skipPorts'>): PortPlan {
  const { type, clusterIP, selector = {}, ports = [] } = service.spec ?? {};
  if (type === 'ExternalName') return decline('external-name', 'an ExternalName Service has no pods');
  if (clusterIP === 'None')
    return decline('headless', 'callers of a headless Service dial the pods directly, past the sidecar');
  if (Object.keys(selector).length === 0)
    return decline('no-selector', 'the Service has no selector, so its pods cannot be found');

  const candidates = ports.filter(
    (port) => mayBeHttp(port) && !skipPorts.includes(port.name ?? '') && !skipPorts.includes(`${port.port}`),
  );
  // A port called https that shares a plain port's target has had its TLS ended by a load balancer.
  const plainTargets = new Set(candidates.filter((port) => !isNamedForTls(port)).map(targetOf));
  const proxied = candidates.filter((port) => plainTargets.has(targetOf(port)));
  if (proxied.length === 0)
    return decline(
      'no-http-port',
      'no port of the Service is cleartext HTTP, going by its protocol, appProtocol, name and skip-ports',
    );
  return {
    ok: true,
    ports: proxied.map((port) => ({ name: port.name ?? '', port: port.port, targetPort: targetOf(port) })),
  };
}

function mayBeHttp({ protocol = 'TCP', appProtocol }: V1ServicePort): boolean {
  return protocol === 'TCP' && (!appProtocol || HTTP_PROTOCOLS.test(appProtocol));
}

function isNamedForTls({ appProtocol, name = '' }: V1ServicePort): boolean {
  return !appProtocol && TLS_PORT_NAME.test(name);
}

function targetOf({ port, targetPort }: V1ServicePort): number | string {
  return targetPort || port;
}

function decline(code: string, message: string): PortPlan {
  return { ok: false, declined: { code, message } };
}
