import { isDeepStrictEqual } from 'node:util';
import type { ServiceKey } from '@tidegate/shared/protocol';
import type { Warning } from '../../engine/types.ts';
import type { Subject } from '../events.ts';
import { hasNumericTarget, type Observation } from './observe/observation.ts';
import { ownerKey, subjectOf } from './observe/owner.ts';
import { isServing } from './observe/pods.ts';
import { Pacer } from './pacer.ts';
import type { OwnerState } from './stored.ts';

/** Times how long something has been true without a break. */
export class Spell {
  #sinceMs: number | null = null;

  /** Null while it is not true. */
  forMs(nowMs: number): number | null {
    return this.#sinceMs === null ? null : nowMs - this.#sinceMs;
  }

  /** The wait until it has lasted `durationMs`, supposing that it is true from now on. */
  remainingMs(durationMs: number, nowMs: number): number {
    return Math.max(0, durationMs - (this.forMs(nowMs) ?? 0));
  }

  set(isTrue: boolean, nowMs: number): void {
    this.#sinceMs = isTrue ? (this.#sinceMs ?? nowMs) : null;
  }
}

/**
 * An owner that is opted in or still bears our changes. All that this remembers beyond the cluster's state is
 * how long things have been so, and a new leader just starts those waits again.
 */
export class Tracked {
  readonly key: string;
  /** No leader had adopted it before. */
  readonly isNew: boolean;
  seen: Observation;
  /** The object has been deleted, and `seen.object` is its last state. */
  isGone = false;
  remembered: OwnerState | undefined;
  /** Its key in the engine, once declared. */
  declaredAs: ServiceKey | undefined;
  /** Warnings that only a step can find, by the step's topic. */
  readonly notes = new Map<string, Warning>();

  readonly withoutWorkload = new Spell();
  readonly routed = new Spell();
  readonly sliced = new Spell();
  readonly releasing = new Spell();
  readonly needsRestart = new Spell();
  readonly keptAwake = new Spell();
  readonly shortOfPods = new Spell();
  slicedAtMs = -Infinity;
  bypassedAtMs = -Infinity;
  readonly switches = new Pacer({ free: 3, firstMs: 2000, maxMs: 30_000 });
  readonly restarts = new Pacer({ free: 3, firstMs: 60_000, maxMs: 3_600_000 });

  constructor(seen: Observation, nowMs: number) {
    this.key = ownerKey(seen.owner);
    this.isNew = !seen.stored && seen.ourSlices.length === 0;
    this.seen = seen;
    this.update(seen, nowMs);
  }

  get subject(): Subject {
    return subjectOf(this.seen.owner, this.seen.object);
  }

  get isReleasing(): boolean {
    return !this.seen.isManaged && bearsOurChanges(this.seen);
  }

  update(seen: Observation, nowMs: number): void {
    // Dated at both ends, since nothing need happen while they last.
    for (const each of [this.seen, seen]) {
      if (each.ourSlices.length > 0) this.slicedAtMs = nowMs;
      if (hasNumericTarget(each) && each.pods.some(isServing)) this.bypassedAtMs = nowMs;
    }
    // The engine tells a change of settings by identity.
    if (isDeepStrictEqual(seen.settings, this.seen.settings)) seen.settings = this.seen.settings;
    this.seen = seen;
    this.remembered = seen.stored;
    this.withoutWorkload.set(seen.isManaged && !seen.workload, nowMs);
    this.routed.set(seen.isRouted, nowMs);
    this.sliced.set(
      seen.ourSlices.some(({ endpoints }) => endpoints.length > 0),
      nowMs,
    );
    this.releasing.set(this.isReleasing, nowMs);
  }

  note(topic: string, warning: Warning | undefined): void {
    if (warning) this.notes.set(topic, warning);
    else this.notes.delete(topic);
  }
}

export function bearsOurChanges({ stored, ourSlices }: Observation): boolean {
  return stored !== undefined || ourSlices.length > 0;
}
