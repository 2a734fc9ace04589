/** One Helm release. */
export interface Installation {
  release: string;
  namespace: string;
}

/** The autoscaler's ports, apart from the admin port. The chart names them too. */
export const AUTOSCALER_PORTS = {
  report: 8080,
  webhook: 8443,
  externalMetrics: 8444,
  monitoring: 9091,
} as const;

/** The name of the autoscaler's Deployment, Service, Secret and Lease. */
export function autoscalerName({ release }: Installation): string {
  return `${release}-autoscaler`;
}

function autoscalerHost(installation: Installation): string {
  return `${autoscalerName(installation)}.${installation.namespace}.svc`;
}

/** The Services by which the API server reaches the webhooks and the external metrics. */
export function tlsHosts(installation: Installation): string[] {
  return [autoscalerHost(installation), `${installation.release}-metrics.${installation.namespace}.svc`];
}

export function autoscalerUrl(installation: Installation): string {
  return `ws://${autoscalerHost(installation)}:${AUTOSCALER_PORTS.report}`;
}

export function activatorAccount({ release, namespace }: Installation): string {
  return `system:serviceaccount:${namespace}:${release}-activator`;
}

/** The name of objects that have no namespace, such as the webhook configurations. */
export function clusterWideName({ release, namespace }: Installation): string {
  return `${release}.${namespace}.tidegate.dev`;
}
