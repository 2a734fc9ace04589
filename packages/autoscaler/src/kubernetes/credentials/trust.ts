// The chart leaves `caBundle` out, so that its renders are identical and an upgrade keeps what is written here.
import type { V1APIService, V1MutatingWebhookConfiguration } from '@kubernetes/client-node';
import type { KubeClient } from '../api/index.ts';
import { clusterWideName, type Installation } from '../installation.ts';

const API_SERVICE_PATH = '/apis/apiregistration.k8s.io/v1/apiservices/v1beta1.external.metrics.k8s.io';

export async function publishToWebhooks(
  client: KubeClient,
  installation: Installation,
  caBundle: string,
): Promise<void> {
  for (const plural of ['mutatingwebhookconfigurations', 'validatingwebhookconfigurations']) {
    const path = `/apis/admissionregistration.k8s.io/v1/${plural}/${clusterWideName(installation)}`;
    const { webhooks = [] } = await client.get<V1MutatingWebhookConfiguration>(path);
    if (webhooks.every(({ clientConfig }) => clientConfig.caBundle === caBundle)) continue;
    await client.patch(path, 'strategic', {
      webhooks: webhooks.map(({ name }) => ({ name, clientConfig: { caBundle } })),
    });
  }
}

export async function publishToApiService(client: KubeClient, caBundle: string): Promise<void> {
  const { spec } = await client.get<V1APIService>(API_SERVICE_PATH);
  if (spec?.caBundle !== caBundle) await client.patch(API_SERVICE_PATH, 'merge', { spec: { caBundle } });
}
