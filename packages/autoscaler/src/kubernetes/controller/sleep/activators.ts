import type { BackendPort } from '../../../engine/types.ts';
import { isPodReady, type KubePod, PODS, slimPod, WatchCache, type WatchParts } from '../../api/index.ts';
import { activatorSelector } from '../../names.ts';
import type { Installation } from '../../installation.ts';
import { isLive, isServing } from '../observe/pods.ts';

/** The activator pods: those that the engine should hear from, and those that callers may be sent to. */
export class Activators {
  readonly #pods: WatchCache<KubePod>;
  readonly #engine: BackendPort;
  readonly #onChange: () => void;
  /** By pod UID, for those that have connected to this leader. */
  readonly #isConnected = new Map<string, boolean>();
  #routable: KubePod[] = [];

  /** `onChange` is called when `routable` changes. */
  constructor(parts: WatchParts & Installation & { engine: BackendPort }, onChange: () => void) {
    this.#engine = parts.engine;
    this.#onChange = onChange;
    this.#pods = new WatchCache<KubePod>(parts, {
      resource: PODS,
      namespaces: [parts.namespace],
      labelSelector: activatorSelector(parts.release),
      slim: slimPod,
    });
  }

  get routable(): readonly KubePod[] {
    return this.#routable;
  }

  async start(): Promise<void> {
    this.#engine.on('source', ({ role, id }, { connected }) => {
      if (role !== 'activator') return;
      this.#isConnected.set(id, connected);
      this.#update();
    });
    this.#pods.onChange(() => this.#update());
    this.#pods.start();
    await this.#pods.synced;
    this.#update();
  }

  stop(): void {
    this.#pods.stop();
  }

  #update(): void {
    if (!this.#pods.isSynced) return;
    const pods = this.#pods.list().sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));
    const isConnected = (pod: KubePod): boolean | undefined => this.#isConnected.get(pod.metadata.uid);
    for (const [id, connected] of this.#isConnected) {
      if (!connected && !pods.some(({ metadata }) => metadata.uid === id)) this.#isConnected.delete(id);
    }
    this.#engine.setActivators(
      pods
        .filter((pod) => (isLive(pod) ? isPodReady(pod) : (isConnected(pod) ?? isPodReady(pod))))
        .map((pod) => ({ id: pod.metadata.uid, address: pod.status?.podIP ?? null, ready: isLive(pod) })),
    );

    // A dropped connection is the first sign of a killed activator, well before the kubelet's. But any
    // activator that may still answer is better than none.
    const choices = [
      pods.filter((pod) => isServing(pod) && isConnected(pod) !== false),
      pods.filter(isServing),
      pods.filter((pod) => isConnected(pod) && pod.status?.podIP),
    ];
    const before = addressesOf(this.#routable);
    this.#routable = choices.find((choice) => choice.length > 0) ?? [];
    if (addressesOf(this.#routable) !== before) this.#onChange();
  }
}

function addressesOf(pods: readonly KubePod[]): string {
  return pods.map((pod) => pod.status?.podIP).join();
}
