import { V1MicroTime } from '@kubernetes/client-node';
import type { Clock } from '@tidegate/shared/clock';
import { type KubeClient, type KubeLease, LEASES, pathOf } from '../api/index.ts';
import { autoscalerName, type Installation } from '../installation.ts';
import { STATE_PREFIX } from '../names.ts';
import { type Candidate, LEASE_DURATION_MS, type Lock, type LockState } from './election.ts';

const ADDRESS_ANNOTATION = `${STATE_PREFIX}leader-address`;
/** Well inside the time that a leader has to renew, so that it gets more than one try. */
const CALL = { timeoutMs: 2000 };

export interface LeaseState extends LockState {
  lease?: KubeLease;
}

export function leasePath(installation: Installation): string {
  return pathOf(LEASES, installation.namespace, autoscalerName(installation));
}

export function leaseLock(client: KubeClient, installation: Installation, clock: Clock): Lock<LeaseState> {
  const path = leasePath(installation);
  return {
    read: async () => stateOf(await client.find<KubeLease>(path, CALL)),
    async write({ lease }, holder) {
      const body = heldBy(holder, lease, new V1MicroTime(clock.now()).toISOString());
      if (lease) return stateOf(await client.patch<KubeLease>(path, 'merge', body, CALL));
      const metadata = { ...body.metadata, name: autoscalerName(installation) };
      return stateOf(
        await client.create<KubeLease>(pathOf(LEASES, installation.namespace), { ...body, metadata }, CALL),
      );
    },
  };
}

function stateOf(lease: KubeLease | undefined): LeaseState {
  const name = lease?.spec?.holderIdentity;
  const address = lease?.metadata.annotations?.[ADDRESS_ANNOTATION] ?? '';
  return { lease, holder: name ? { name, address } : null, renewal: String(lease?.spec?.renewTime ?? '') };
}

function heldBy(
  holder: Candidate | null,
  lease: KubeLease | undefined,
  now: string,
): { metadata: object; spec: object } {
  const isTakeover = holder !== null && holder.name !== lease?.spec?.holderIdentity;
  return {
    metadata: {
      resourceVersion: lease?.metadata.resourceVersion,
      annotations: { [ADDRESS_ANNOTATION]: holder?.address ?? null },
    },
    spec: {
      holderIdentity: holder?.name ?? null,
      leaseDurationSeconds: LEASE_DURATION_MS / 1000,
      renewTime: now,
      ...(isTakeover && { acquireTime: now, leaseTransitions: (lease?.spec?.leaseTransitions ?? 0) + 1 }),
    },
  };
}
