import { createHash } from 'node:crypto';
import type { V1TokenReview, V1TokenReviewStatus } from '@kubernetes/client-node';
import type { Clock } from '@tidegate/shared/clock';
import { Counter, type Registry } from '@tidegate/shared/metrics';
import { TOKEN_AUDIENCE } from '@tidegate/shared/protocol';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Authenticate, Identity } from '../engine/types.ts';
import type { KubeClient } from './api/index.ts';

const JSON_WEB_TOKEN = /^[\w-]{1,1024}\.([\w-]{1,6144})\.[\w-]{1,2048}$/;
const POD_UID = 'authentication.kubernetes.io/pod-uid';
const MAX_REMEMBERED = 50_000;
const REMEMBER_MS = 60_000;
const MAX_CONCURRENT_REVIEWS = 32;
/** A few seconds' worth. Sources past it are told to come back, since they would give up waiting anyway. */
const MAX_WAITING_REVIEWS = 2000;

export type ReviewToken = (token: string) => Promise<V1TokenReviewStatus>;

export function tokenReviewer(client: KubeClient): ReviewToken {
  return async (token) => {
    const body = { spec: { token, audiences: [TOKEN_AUDIENCE] } };
    const review = await client.create<V1TokenReview>('/apis/authentication.k8s.io/v1/tokenreviews', body, {
      timeoutMs: 5000,
    });
    return review.status ?? {};
  };
}

/** Only a token that is bound to a pod, and made for us, names a source. */
export function identify(
  { authenticated, audiences, user }: V1TokenReviewStatus,
  activatorAccount: string,
): Identity | null {
  const id = user?.extra?.[POD_UID]?.[0];
  if (!authenticated || !audiences?.includes(TOKEN_AUDIENCE) || !id) return null;
  return { role: user.username === activatorAccount ? 'activator' : 'sidecar', id };
}

export function createAuthenticator(parts: {
  review: ReviewToken;
  activatorAccount: string;
  clock: Clock;
  registry: Registry;
}): Authenticate {
  const { review, activatorAccount, clock, registry } = parts;
  const checks = new Counter({
    name: 'tidegate_token_checks_total',
    help: 'Tokens of sidecars and activators, by how they were checked.',
    labelNames: ['outcome'],
    registers: [registry],
  });
  const known = new LRUCache<string, Promise<Identity | null>>({
    max: MAX_REMEMBERED,
    ttl: REMEMBER_MS,
    ttlResolution: 0,
    perf: { now: () => clock.monotonic() },
  });
  // After a change of leader every source comes at once. Wakes depend on the activators, so they do not queue with the rest.
  const lanes = { activator: pLimit(4), sidecar: pLimit(MAX_CONCURRENT_REVIEWS) };

  return async (token) => {
    const claims = JSON_WEB_TOKEN.exec(token)?.[1];
    if (claims === undefined) {
      checks.inc({ outcome: 'malformed' });
      return null;
    }
    const digest = createHash('sha256').update(token).digest('base64');
    const remembered = known.get(digest);
    if (remembered) {
      checks.inc({ outcome: 'remembered' });
      return remembered;
    }
    const lane = Buffer.from(claims, 'base64url').includes(`"${activatorAccount}"`)
      ? lanes.activator
      : lanes.sidecar;
    if (lane.pendingCount >= MAX_WAITING_REVIEWS) {
      checks.inc({ outcome: 'turned-away' });
      throw new Error('too many tokens are waiting to be checked');
    }
    checks.inc({ outcome: 'reviewed' });
    const identity = lane(async () => identify(await review(token), activatorAccount));
    known.set(digest, identity);
    // A refusal is not kept: the API server may just not have heard of a new pod yet.
    const forget = (): void => void known.delete(digest);
    identity.then((found) => found ?? forget(), forget);
    return identity;
  };
}
