import { type Cancel, every } from '@tidegate/shared/clock';
import type { Registry } from '@tidegate/shared/metrics';
import type { ServiceKey } from '@tidegate/shared/protocol';
import type { Layer } from '@tidegate/shared/settings';
import type { BackendPort } from '../../engine/types.ts';
import type { Decision } from '../../scaling/types.ts';
import type { ClusterCache, KubePod, WatchCache, WatchParts } from '../api/index.ts';
import { EventRecorder } from '../events.ts';
import type { Installation } from '../installation.ts';
import { InstallState } from './install-state.ts';
import { allOwners, type Owner, ownerKey } from './observe/owner.ts';
import { Workloads } from './observe/workloads.ts';
import type { StepParts } from './parts.ts';
import { type Autoscaler, autoscalerCache, targetKeyOf } from './scale/autoscalers.ts';
import { ActivatorPorts } from './sleep/activator-ports.ts';
import { Activators } from './sleep/activators.ts';
import { isOurSlice } from './sleep/slices.ts';
import type { Tracked } from './tracked.ts';
import { Tracker } from './tracker.ts';
import { ownersOfPod, watchOwners } from './triggers.ts';
import { Workers } from './workers.ts';

/** Nothing depends on it but housekeeping, and keeping the Events of lasting warnings from expiring. */
const RESYNC_MS = 5 * 60_000;

export interface ControllerOptions extends WatchParts, Installation {
  /** Started and stopped by the caller. */
  cache: ClusterCache;
  engine: BackendPort;
  registry: Registry;
  /** Empty is all. */
  namespaces: readonly string[];
  defaults: Layer;
}

/** The Kubernetes back end. It runs in the leader alone, and starts and stops once. */
export class Controller {
  readonly #parts: StepParts;
  readonly #state: InstallState;
  readonly #autoscalers: WatchCache<Autoscaler>;
  readonly #workers: Workers;
  readonly #touched = new Map<string, Owner>();
  readonly #wantsZero = new WeakSet<Tracked>();
  readonly #bypassedPods = new Set<string>();
  readonly #cancels: Cancel[] = [];
  #phase: 'starting' | 'running' | 'stopped' = 'starting';

  constructor(options: ControllerOptions) {
    const { client, cache, engine, clock, log, defaults, release, namespace } = options;
    this.#state = new InstallState(options, options);
    this.#autoscalers = autoscalerCache(options, options.namespaces);
    const shared = {
      client,
      cache,
      engine,
      clock,
      log,
      events: new EventRecorder(options),
      workloads: new Workloads(options),
      ports: new ActivatorPorts(this.#state, clock),
    };
    const tracker = new Tracker({
      ...shared,
      defaults,
      bypassedPods: this.#bypassedPods,
      isReleasing: () => this.#state.isReleasing,
      autoscalersOf: ({ key }) => this.#autoscalers.find(key).map(({ metadata }) => metadata.name),
    });
    const activators = new Activators(options, () => this.#activatorsChanged());
    this.#parts = { ...shared, tracker, activators, installation: { release, namespace } };
    this.#workers = new Workers(this.#parts, options.registry);
  }

  /** Resolves once the engine knows every Service. */
  async start(): Promise<void> {
    const { cache, engine, clock, ports, activators } = this.#parts;
    engine.on('source', ({ id }, { connected, directConnections }) => {
      this.#markBypassed(id, directConnections > 0);
      if (connected) this.#announceDeletion(cache.podByUid(id));
    });
    this.#autoscalers.start();
    await Promise.all([cache.synced, this.#state.start(), activators.start()]);
    if (this.#phase === 'stopped') return;
    this.#phase = 'running';
    ports.load(cache.endpointSlices.list().filter(isOurSlice));

    engine.on('decision', (key, decision) => this.#decided(key, decision));
    engine.on('route', (key) => this.#routeChanged(key));
    this.#state.onReleasingChange(() => this.#resync());
    this.#autoscalers.onChange((current, previous) => this.#autoscalerChanged(current, previous));
    this.#cancels.push(
      watchOwners(cache, (owner) => this.#touch(owner)),
      cache.pods.onChange((pod) => this.#announceDeletion(pod)),
      every(clock, RESYNC_MS, () => this.#resync()),
    );
    this.#resync();
    engine.markSynced();
  }

  async stop(): Promise<void> {
    this.#phase = 'stopped';
    for (const cancel of this.#cancels) cancel();
    for (const watcher of [this.#state, this.#autoscalers, this.#parts.activators]) watcher.stop();
    await this.#workers.stop();
    await this.#parts.events.flush();
  }

  /** Changes that arrive in one turn of the event loop are looked at once. */
  #touch(owner: Owner): void {
    if (this.#touched.size === 0) setImmediate(() => this.#refreshTouched());
    this.#touched.set(ownerKey(owner), owner);
  }

  #refreshTouched(): void {
    const owners = [...this.#touched.values()];
    this.#touched.clear();
    if (this.#phase !== 'running') return;
    for (const tracked of owners.flatMap((owner) => this.#parts.tracker.refresh(owner) ?? [])) {
      this.#workers.scale(tracked);
      this.#workers.reconcile(tracked);
    }
  }

  #resync(): void {
    const { cache, tracker, ports, workloads, log } = this.#parts;
    for (const owner of allOwners(cache)) this.#touched.set(ownerKey(owner), owner);
    this.#refreshTouched();
    workloads.forgetOld();
    for (const uid of this.#bypassedPods) if (!cache.podByUid(uid)) this.#bypassedPods.delete(uid);
    this.#workers.forgetUnusedWriters();
    // Such as those of a Service that was deleted while nobody led.
    for (const key of ports.services.filter((service) => !tracker.get(`Service/${service}`))) {
      ports
        .assign(key, [])
        .catch((error: unknown) => log.warn({ service: key, err: error }, 'ports were not freed'));
    }
  }

  /** Runs for every Service each second, so it does next to nothing while the count is right. */
  #decided(key: ServiceKey, { desired }: Decision): void {
    const { tracker } = this.#parts;
    const tracked = tracker.declaredAs(key);
    if (!tracked) return;
    if (desired !== tracked.seen.workload?.replicas) this.#workers.scale(tracked);
    if ((desired === 0) === this.#wantsZero.has(tracked)) return;
    if (desired === 0) this.#wantsZero.add(tracked);
    else this.#wantsZero.delete(tracked);
    for (const owner of tracker.onWorkload(tracked.seen.workload?.key)) this.#workers.reconcile(owner);
  }

  #routeChanged(key: ServiceKey): void {
    const tracked = this.#parts.tracker.declaredAs(key);
    if (tracked && (!tracked.seen.isRouted || this.#wantsZero.has(tracked))) this.#workers.reconcile(tracked);
  }

  /** A sidecar that was still starting has missed its SIGTERM, and would sit out the whole grace period. */
  #announceDeletion(pod: KubePod | undefined): void {
    if (pod?.metadata.deletionTimestamp) this.#parts.engine.podDeleted(pod.metadata.uid);
  }

  #markBypassed(podUid: string, isBypassed: boolean): void {
    if (isBypassed === this.#bypassedPods.has(podUid)) return;
    if (isBypassed) this.#bypassedPods.add(podUid);
    else this.#bypassedPods.delete(podUid);
    const pod = this.#parts.cache.podByUid(podUid);
    if (pod) for (const owner of ownersOfPod(this.#parts.cache, pod)) this.#touch(owner);
  }

  #activatorsChanged(): void {
    for (const tracked of this.#parts.tracker.all()) {
      if (tracked.seen.ourSlices.length > 0) this.#workers.reconcile(tracked);
    }
  }

  #autoscalerChanged(...versions: (Autoscaler | undefined)[]): void {
    const [now, before] = versions.map((autoscaler) => autoscaler && targetKeyOf(autoscaler));
    if (now === before) return;
    for (const { seen } of [now, before].flatMap((key) => this.#parts.tracker.onWorkload(key)))
      this.#touch(seen.owner);
  }
}
