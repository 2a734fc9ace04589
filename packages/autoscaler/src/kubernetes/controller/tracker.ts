import type { Clock } from '@tidegate/shared/clock';
import { type ServiceKey, serviceKey } from '@tidegate/shared/protocol';
import type { BackendPort } from '../../engine/types.ts';
import { isOptedIn } from '../annotations.ts';
import type { EventRecorder } from '../events.ts';
import { declarationOf } from './declaration.ts';
import { isHeld, mayConcernUs, observe, portNames, type Sources } from './observe/observation.ts';
import { cacheOf, type Owner, ownerKey } from './observe/owner.ts';
import type { Workload } from './observe/workload.ts';
import { noticeOf } from './reasons.ts';
import type { ActivatorPorts } from './sleep/activator-ports.ts';
import { bearsOurChanges, Tracked } from './tracked.ts';

export interface TrackerParts extends Sources {
  engine: BackendPort;
  events: EventRecorder;
  ports: ActivatorPorts;
  clock: Clock;
  bypassedPods: ReadonlySet<string>;
  autoscalersOf: (workload: Workload) => string[];
}

/** Keeps the engine's picture current, straight from the caches. It writes nothing, so it never waits. */
export class Tracker {
  readonly #parts: TrackerParts;
  readonly #byKey = new Map<string, Tracked>();
  readonly #byDeclaration = new Map<ServiceKey, Tracked>();
  readonly #byWorkload = new Map<string, Set<Tracked>>();

  constructor(parts: TrackerParts) {
    this.#parts = parts;
  }

  all(): Tracked[] {
    return [...this.#byKey.values()];
  }

  get(key: string): Tracked | undefined {
    return this.#byKey.get(key);
  }

  declaredAs(key: ServiceKey): Tracked | undefined {
    return this.#byDeclaration.get(key);
  }

  /** Those with a say in the workload's count. */
  onWorkload(workloadKey: string | undefined): Tracked[] {
    return [...(this.#byWorkload.get(workloadKey ?? '') ?? [])];
  }

  /** Whether everyone with a say in its workload wants no pods. */
  wantsZero(tracked: Tracked): boolean {
    const owners = this.onWorkload(tracked.seen.workload?.key);
    const isForZero = ({ seen, declaredAs = '' }: Tracked): boolean =>
      seen.isManaged && !isHeld(seen) && this.#parts.engine.decision(declaredAs)?.desired === 0;
    return owners.length > 0 && owners.every(isForZero);
  }

  /** Observes and declares the owner again. Undefined if it is, or has now become, none of our business. */
  refresh(owner: Owner): Tracked | undefined {
    const { cache, clock } = this.#parts;
    const known = this.#byKey.get(ownerKey(owner));
    const current = cacheOf(cache, owner.kind).get(owner.namespace, owner.name);
    const object = current ?? known?.seen.object;
    if (!object || (!known && !mayConcernUs(cache, owner, object))) return undefined;

    const seen = observe(this.#parts, owner, object, known?.remembered);
    if (!current) Object.assign(seen, { isOptedIn: false, isManaged: false, warnings: [] });
    if (known) this.#unindex(known);
    if (!seen.isOptedIn && !bearsOurChanges(seen)) {
      if (known) this.#drop(known);
      return undefined;
    }
    known?.update(seen, clock.monotonic());
    const tracked = known ?? new Tracked(seen, clock.monotonic());
    tracked.isGone = !current;
    this.#index(tracked);
    this.#declare(tracked);
    return tracked;
  }

  /** Ends a release. A declined owner stays, so that its warning is shown. */
  forgetChanges(tracked: Tracked): void {
    tracked.remembered = undefined;
    if (tracked.isGone) this.#drop(tracked);
    else this.refresh(tracked.seen.owner);
  }

  #drop(tracked: Tracked): void {
    this.#unindex(tracked);
    this.#undeclare(tracked);
    this.#byKey.delete(tracked.key);
  }

  #declare(tracked: Tracked): void {
    const { engine, events, ports, clock, autoscalersOf, bypassedPods } = this.#parts;
    const { seen } = tracked;
    const name = this.#nameOf(seen.owner);
    const key = serviceKey({ namespace: seen.owner.namespace, name });
    if (tracked.declaredAs !== key) this.#undeclare(tracked);
    const displaced = this.#byDeclaration.get(key);
    if (displaced && displaced !== tracked) this.#undeclare(displaced);
    tracked.declaredAs = key;
    this.#byDeclaration.set(key, tracked);

    const spec = declarationOf(tracked, {
      name,
      activatorPorts: ports.of(key, portNames(seen)),
      autoscalers: seen.workload ? autoscalersOf(seen.workload) : [],
      bypassedPods,
      nowMs: clock.now(),
      monotonicMs: clock.monotonic(),
    });
    engine.declare(spec);
    if (!tracked.isGone)
      for (const warning of spec.warnings) events.record(tracked.subject, noticeOf(warning));
    if (displaced && displaced !== tracked) this.#declare(displaced);
  }

  #undeclare(tracked: Tracked): void {
    if (tracked.declaredAs === undefined) return;
    this.#parts.engine.forget(tracked.declaredAs);
    this.#byDeclaration.delete(tracked.declaredAs);
    tracked.declaredAs = undefined;
  }

  /** A worker goes by `NAME.KIND` if its plain name is taken. No Service can, since theirs have no dots. */
  #nameOf(owner: Owner): string {
    const { kind, namespace, name } = owner;
    if (kind === 'Service') return name;
    const holder = this.#byDeclaration.get(serviceKey(owner));
    const isTaken =
      (holder !== undefined && holder.key !== ownerKey(owner)) ||
      isOptedIn(this.#parts.cache.services.get(namespace, name)?.metadata);
    return isTaken ? `${name}.${kind.toLowerCase()}` : name;
  }

  #index(tracked: Tracked): void {
    this.#byKey.set(tracked.key, tracked);
    const key = tracked.seen.workload?.key;
    if (!key || !(tracked.seen.isManaged || tracked.isReleasing)) return;
    this.#byWorkload.set(key, (this.#byWorkload.get(key) ?? new Set<Tracked>()).add(tracked));
  }

  #unindex(tracked: Tracked): void {
    const key = tracked.seen.workload?.key ?? '';
    const owners = this.#byWorkload.get(key);
    if (owners?.delete(tracked) && owners.size === 0) this.#byWorkload.delete(key);
  }
}
