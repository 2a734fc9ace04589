import { messageOf } from '@tidegate/shared/errors';
import type { Decision } from '../../../scaling/types.ts';
import type { KubePod } from '../../api/index.ts';
import { isHeld } from '../observe/observation.ts';
import { isLive, isServing } from '../observe/pods.ts';
import { otherWriterOf, ownsPod, type Workload } from '../observe/workload.ts';
import { Pacer } from '../pacer.ts';
import type { StepParts } from '../parts.ts';
import { normal, warning } from '../reasons.ts';
import { routeDelayMs } from '../sleep/steps.ts';
import type { Tracked } from '../tracked.ts';
import { planCosts, writeCosts } from './deletion-cost.ts';
import { planScale, type Vote } from './scale-plan.ts';

/** What the pods had open is trusted for this long. */
const PREPARED_FOR_MS = 1000;
const RIVAL_WARNING_MS = 5 * 60_000;
/** In a contest with another writer, the longest gap between our writes. */
const CONTEST_GAP_MS = { wake: 2000, up: 15_000, down: 60_000 };

type OwnerVote = Vote & { tracked: Tracked; decision: Decision | undefined };

/** The one writer of a workload's count, however many Services it is behind. */
export class ScaleWriter {
  readonly #parts: StepParts;
  readonly #passAgain: () => void;
  readonly #contest = new Pacer({ free: 2, firstMs: 2000, maxMs: CONTEST_GAP_MS.down });
  #lastCount: number | undefined;
  #rivalAtMs = -Infinity;
  /** Our next write would undo a rival's. */
  #isContested = false;
  #lowering: 'preparing' | { toZero: boolean; preparedAtMs: number } | undefined;

  constructor(parts: StepParts, passAgain: () => void) {
    this.#parts = parts;
    this.#passAgain = passAgain;
  }

  /** Awaits nothing but the write itself, so that a wake never stands behind the work of scaling down. */
  async pass(workload: Workload, owners: readonly Tracked[]): Promise<number | undefined> {
    const { clock, cache } = this.#parts;
    const nowMs = clock.monotonic();
    this.#noticeRival(workload, owners, nowMs);
    const plan = planScale(
      workload.replicas,
      owners.map((tracked) => this.#voteOf(tracked, nowMs)),
    );
    if (!plan) {
      for (const tracked of owners) tracked.note('scale-failure', undefined);
      if (owners.every((tracked) => this.#decisionOf(tracked)?.desired === workload.replicas))
        this.#isContested = false;
      return undefined;
    }

    const direction = plan.to < workload.replicas ? 'down' : workload.replicas === 0 ? 'wake' : 'up';
    const waitMs = this.#isContested ? this.#contest.waitMs(nowMs, CONTEST_GAP_MS[direction]) : 0;
    if (waitMs > 0) return waitMs;
    if (
      direction === 'down' &&
      !(cache.isCurrent && this.#isPrepared(workload, owners, plan.to === 0, nowMs))
    ) {
      return undefined;
    }
    await this.#write(workload, plan.to, plan.winner);
    for (const { seen } of owners) this.#parts.tracker.refresh(seen.owner);
    return undefined;
  }

  async #write(workload: Workload, to: number, { tracked, decision }: OwnerVote): Promise<void> {
    const { workloads, events, log, clock } = this.#parts;
    const from = workload.replicas;
    if (this.#lowering !== 'preparing') this.#lowering = undefined;
    await workloads.scale(workload, to);
    if (this.#isContested) this.#contest.note(clock.monotonic());
    this.#isContested = false;
    this.#lastCount = to;

    const lastPod =
      decision?.desired === to ? '' : ' The last pod stays until the route through the activators stands.';
    const message = `${workload.title} from ${from} to ${to} replicas (${decision?.rule}). ${decision?.reason}${lastPod}`;
    events.record(tracked.subject, normal(to > from ? 'ScaledUp' : 'ScaledDown', message));
    log.info({ service: tracked.declaredAs, from, to, rule: decision?.rule }, message);
  }

  #decisionOf({ seen, declaredAs }: Tracked): Decision | undefined {
    return seen.isManaged && declaredAs ? this.#parts.engine.decision(declaredAs) : undefined;
  }

  #voteOf(tracked: Tracked, nowMs: number): OwnerVote {
    const { seen, declaredAs = '' } = tracked;
    const decision = this.#decisionOf(tracked);
    const isCaught = (): boolean =>
      tracked.sliced.remainingMs(routeDelayMs(seen.settings), nowMs) === 0 &&
      this.#parts.engine.routeState(declaredAs).state === 'confirmed';
    const mayBeZero = decision?.desired === 0 && (!seen.service || isCaught());
    return { tracked, decision, isHeld: isHeld(seen), mayBeZero };
  }

  #noticeRival(workload: Workload, owners: readonly Tracked[], nowMs: number): void {
    const hasChanged = this.#lastCount !== undefined && this.#lastCount !== workload.replicas;
    this.#lastCount = workload.replicas;
    const isOurs = owners.every(({ seen }) => seen.isManaged && !isHeld(seen));
    const rival = hasChanged && isOurs && otherWriterOf(workload);
    if (rival) {
      this.#rivalAtMs = nowMs;
      this.#isContested = true;
      const message = `${rival} also sets the replicas of ${workload.title}. Leave replicas out of its manifest, and use min-scale or paused`;
      for (const tracked of owners) tracked.note('rival', warning('rival-writer', message));
      for (const { seen } of owners) this.#parts.tracker.refresh(seen.owner);
    } else if (nowMs - this.#rivalAtMs > RIVAL_WARNING_MS) {
      for (const tracked of owners) tracked.note('rival', undefined);
    }
  }

  /** If not, it sets about it, and asks for another pass when done. */
  #isPrepared(workload: Workload, owners: readonly Tracked[], toZero: boolean, nowMs: number): boolean {
    const lowering = this.#lowering;
    if (lowering === 'preparing') return false;
    if (lowering?.toZero === toZero && nowMs - lowering.preparedAtMs < PREPARED_FOR_MS) return true;
    this.#lowering = 'preparing';
    void this.#prepare(workload, owners, toZero).then((mayLower) => {
      this.#lowering = mayLower ? { toZero, preparedAtMs: this.#parts.clock.monotonic() } : undefined;
      if (mayLower) this.#passAgain();
    });
    return false;
  }

  /** Checks the load once more before the last pod goes, or else steers the ReplicaSet towards idle pods. */
  async #prepare(workload: Workload, owners: readonly Tracked[], toZero: boolean): Promise<boolean> {
    // A sidecar's answer covers all of its Services.
    const asked = owners.find(({ seen }) => seen.service);
    if (!asked?.declaredAs) return true;
    const inFlight = await this.#parts.engine.inFlight(asked.declaredAs);
    const pods = asked.seen.pods.filter((pod) => isLive(pod) && (!workload.object || ownsPod(workload, pod)));
    // Silence is not idleness, except in a pod that takes no requests.
    const isIdle = (pod: KubePod): boolean =>
      (inFlight.get(pod.metadata.uid) ?? Number(isServing(pod))) === 0;
    if (toZero) return pods.every(isIdle);
    // A StatefulSet removes its highest ordinals, whatever they cost.
    if (workload.resource.kind === 'StatefulSet') return true;
    await writeCosts(this.#parts, planCosts(pods, inFlight)).catch((error: unknown) =>
      this.#parts.log.warn({ service: asked.declaredAs }, `deletion costs were not set: ${messageOf(error)}`),
    );
    return true;
  }
}
