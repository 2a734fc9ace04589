import type { ServiceKey } from '@tidegate/shared/protocol';
import type { Service } from './service.ts';
import type { Pod } from './types.ts';

/** The Services, by key and by the pods that they select. */
export class Directory {
  readonly #byKey = new Map<ServiceKey, Service>();
  readonly #byPod = new Map<string, Service[]>();

  get(key: ServiceKey): Service | undefined {
    return this.#byKey.get(key);
  }

  all(): Iterable<Service> {
    return this.#byKey.values();
  }

  ofPod(podId: string): readonly Service[] {
    return this.#byPod.get(podId) ?? [];
  }

  /** Lists a Service under its current pods, in place of `formerPods`. */
  put(service: Service, formerPods: readonly Pod[]): void {
    this.#unlink(service.key, formerPods);
    this.#byKey.set(service.key, service);
    for (const { id } of service.spec.pods) this.#byPod.set(id, [...this.ofPod(id), service]);
  }

  remove(service: Service): void {
    this.#unlink(service.key, service.spec.pods);
    this.#byKey.delete(service.key);
  }

  #unlink(key: ServiceKey, pods: readonly Pod[]): void {
    for (const { id } of pods) {
      const others = this.ofPod(id).filter((service) => service.key !== key);
      if (others.length > 0) this.#byPod.set(id, others);
      else this.#byPod.delete(id);
    }
  }
}
