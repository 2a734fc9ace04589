import { sleep } from '@tidegate/shared/clock';
import { messageOf } from '@tidegate/shared/errors';
import pLimit from 'p-limit';
import { clusterDefaults } from '../annotations.ts';
import { mayConcernUs, observe } from '../controller/observe/observation.ts';
import { allOwners, cacheOf, type Owner, ownerKey } from '../controller/observe/owner.ts';
import { podTroubles } from '../controller/observe/pods.ts';
import type { ClusterParts } from '../controller/parts.ts';
import { noticeOf, warning } from '../controller/reasons.ts';
import { restore } from '../controller/restore.ts';
import { bearsOurChanges, Tracked } from '../controller/tracked.ts';

const ROUND_MS = 200;
const OWNERS_AT_ONCE = 16;
/** A controller may be in the middle of adopting something when it learns of the release. */
const LEAST_DURATION_MS = 1000;

export interface Outcome {
  owner: Owner;
  /** `unready`: our changes are undone, but no pod serves. `failed`: some of them remain. */
  result: 'released' | 'unready' | 'failed';
  cause?: string;
}

/** Undoes our changes to every owner in the caches. It needs no controller, and does not mind one. */
export class Release {
  readonly #parts: ClusterParts;
  readonly #pending = new Map<string, Tracked>();
  readonly #report: (outcome: Outcome) => void;

  constructor(parts: ClusterParts, report: (outcome: Outcome) => void) {
    this.#parts = parts;
    this.#report = report;
  }

  /** At the deadline, it stops waiting for pods: a slice must not outlive the activators. */
  async run(deadlineMs: number): Promise<void> {
    const { clock, cache } = this.#parts;
    const earliestEndMs = clock.monotonic() + LEAST_DURATION_MS;
    for (;;) {
      const isLastChance = clock.monotonic() >= deadlineMs;
      const owners = new Map(allOwners(cache).map((owner) => [ownerKey(owner), owner]));
      for (const key of this.#pending.keys()) if (!owners.has(key)) this.#pending.delete(key);
      await pLimit(OWNERS_AT_ONCE).map(owners.values(), (owner) => this.#advance(owner, isLastChance));
      if (isLastChance || (this.#pending.size === 0 && clock.monotonic() >= earliestEndMs)) return;
      await sleep(clock, ROUND_MS);
    }
  }

  async #advance(owner: Owner, isLastChance: boolean): Promise<void> {
    let tracked = this.#observe(owner);
    if (!tracked) return;
    try {
      const { service, settings } = tracked.seen;
      if (await this.#parts.workloads.poll(owner.namespace, service ? settings.scaleTarget : null)) {
        tracked = this.#observe(owner) ?? tracked;
      }
      const isUnready = isLastChance && tracked.seen.ourSlices.length > 0 && !tracked.seen.isRouted;
      if (!(await restore(this.#parts, tracked, { isLastChance })).isDone) return;
      if (!isUnready) return this.#finish(tracked, 'released');
      const [trouble] = podTroubles(tracked.seen.pods, 0, this.#parts.clock.now());
      this.#finish(tracked, 'unready', trouble?.message ?? 'no pod was created');
    } catch (error) {
      if (isLastChance) this.#finish(tracked, 'failed', messageOf(error));
    }
  }

  #observe(owner: Owner): Tracked | undefined {
    const { cache, workloads, clock } = this.#parts;
    const known = this.#pending.get(ownerKey(owner));
    const object = cacheOf(cache, owner.kind).get(owner.namespace, owner.name);
    if (!object || (!known && !mayConcernUs(cache, owner, object))) return undefined;
    const sources = { cache, workloads, defaults: clusterDefaults({}), isReleasing: () => true };
    const seen = observe(sources, owner, object, known?.remembered);
    if (!known && !bearsOurChanges(seen)) return undefined;
    known?.update(seen, clock.monotonic());
    const tracked = known ?? new Tracked(seen, clock.monotonic());
    this.#pending.set(tracked.key, tracked);
    return tracked;
  }

  #finish(tracked: Tracked, result: Outcome['result'], cause?: string): void {
    this.#pending.delete(tracked.key);
    if (cause) {
      const what = result === 'unready' ? 'Released without a ready pod' : 'Not all changes were undone';
      this.#parts.events.record(
        tracked.subject,
        noticeOf(warning('release-incomplete', `${what}: ${cause}`)),
      );
    }
    this.#report({ owner: tracked.seen.owner, result, cause });
  }
}
