// Every source has a token of its own. A real API server issues and reviews them, or an HMAC stands in.
import { createHmac } from 'node:crypto';
import { systemClock as clock } from '@tidegate/shared/clock';
import { TOKEN_AUDIENCE } from '@tidegate/shared/protocol';
import pLimit from 'p-limit';
import { KubeClient, loadKubeConfig } from '../../../packages/autoscaler/src/kubernetes/api/index.ts';
import { type ReviewToken, tokenReviewer } from '../../../packages/autoscaler/src/kubernetes/token-review.ts';

const NAMESPACE = `tidegate-scale-${process.pid}`;
/** About the size of a service account token's claims. */
const CLAIMS_BYTES = 600;

export interface Tokens {
  bySource: Record<string, string>;
  release(): Promise<void>;
}

/** All real tokens are bound to one pod, so the source's id travels in front of its token. */
export function splitToken(text: string): { id: string; token: string } {
  const [id = '', token = ''] = text.split('~');
  return { id, token };
}

export function createReviewer(apiServer: boolean): ReviewToken {
  if (apiServer) return tokenReviewer(new KubeClient({ config: loadKubeConfig(), clock }));
  return async (token) => ({
    authenticated: token === sign(token.split('.')[1] ?? ''),
    audiences: [TOKEN_AUDIENCE],
    user: { extra: { 'authentication.kubernetes.io/pod-uid': ['pod'] } },
  });
}

export async function issueTokens(ids: readonly string[], apiServer: boolean): Promise<Tokens> {
  const issuer = apiServer ? await clusterIssuer() : localIssuer;
  const limit = pLimit(16);
  const entries = await Promise.all(
    ids.map((id) => limit(async () => [id, `${id}~${await issuer.issue(id)}`])),
  );
  return { bySource: Object.fromEntries(entries), release: issuer.release };
}

interface Issuer {
  issue: (id: string) => Promise<string>;
  release: () => Promise<void>;
}

const localIssuer: Issuer = {
  issue: async (id) => sign(Buffer.from(id.padEnd(CLAIMS_BYTES)).toString('base64url')),
  release: async () => {},
};

function sign(claims: string): string {
  return `header.${claims}.${createHmac('sha256', 'benchmark').update(claims).digest('base64url')}`;
}

async function clusterIssuer(): Promise<Issuer> {
  const client = new KubeClient({ config: loadKubeConfig(), clock });
  const base = `/api/v1/namespaces/${NAMESPACE}`;
  const metadata = { name: 'source' };
  await client.create('/api/v1/namespaces', { metadata: { name: NAMESPACE } });
  await client.create(`${base}/serviceaccounts`, { metadata });
  // No scheduler has this name, so the pod only exists.
  const containers = [{ name: 'none', image: 'none' }];
  await client.create(`${base}/pods`, {
    metadata,
    spec: { serviceAccountName: 'source', schedulerName: 'none', containers },
  });
  const spec = {
    audiences: [TOKEN_AUDIENCE],
    boundObjectRef: { apiVersion: 'v1', kind: 'Pod', name: 'source' },
  };
  return {
    issue: async () =>
      (await client.create<{ status: { token: string } }>(`${base}/serviceaccounts/source/token`, { spec }))
        .status.token,
    release: () => client.delete(base),
  };
}
