import { CONFIG_MAPS, type KubeConfigMap, pathOf, WatchCache, type WatchParts } from '../api/index.ts';
import type { Installation } from '../installation.ts';

export function stateMapName({ release }: Installation): string {
  return `${release}-state`;
}

export function stateMapPath(install: Installation): string {
  return pathOf(CONFIG_MAPS, install.namespace, stateMapName(install));
}

/** The mark names the chart's revision, so that the next install or upgrade ends it. */
export function releasingMark(map: KubeConfigMap): { releasing: string } {
  return { releasing: map.data?.revision ?? '' };
}

/** The ConfigMap that holds what belongs to the install as a whole. */
export class InstallState {
  readonly #parts: WatchParts;
  readonly #install: Installation;
  readonly #cache: WatchCache<KubeConfigMap>;
  // Kept when the map is deleted: an uninstall does that while the controller still runs.
  #last: KubeConfigMap | undefined;

  constructor(parts: WatchParts, install: Installation) {
    this.#parts = parts;
    this.#install = install;
    this.#cache = new WatchCache(parts, {
      resource: CONFIG_MAPS,
      namespaces: [install.namespace],
      fieldSelector: `metadata.name=${stateMapName(install)}`,
    });
    this.#cache.onChange((current) => (this.#last = current ?? this.#last));
  }

  get data(): Readonly<Record<string, string>> {
    return this.#last?.data ?? {};
  }

  get isReleasing(): boolean {
    return this.#last !== undefined && this.data.releasing === releasingMark(this.#last).releasing;
  }

  /** Resolves once the map has been read. */
  async start(): Promise<void> {
    this.#cache.start();
    await this.#cache.synced;
    if (this.#last) return;
    this.#parts.log.warn(`waiting for the ConfigMap ${stateMapName(this.#install)}, which the chart creates`);
    await new Promise((resolve) => this.#cache.onChange(resolve));
  }

  stop(): void {
    this.#cache.stop();
  }

  onReleasingChange(listener: () => void): void {
    let wasReleasing = this.isReleasing;
    this.#cache.onChange(() => {
      if (this.isReleasing === wasReleasing) return;
      wasReleasing = this.isReleasing;
      listener();
    });
  }

  async write(data: Record<string, string>): Promise<void> {
    this.#cache.accept(await this.#parts.client.patch(stateMapPath(this.#install), 'merge', { data }));
  }
}
