import { podsFor, secondOf, windowSeconds } from '../../arithmetic.ts';
import type { Choice, Policy, PolicyConfig, PolicyInput, Recommendation } from '../../policy.ts';
import type { PodCounts, Sample, Surge } from '../../types.ts';
import { burstPodsAbove, type Bursts, memorySecondsOf, rememberNeed } from './bursts.ts';
import { ceilingPods, type CeilingState, emptyCeiling, watchThroughput } from './ceiling.ts';
import { concurrencyDemand, type Demand, exactly, type Present, presentOf, rateDemand } from './demand.ts';
import { stretchOf } from './history.ts';
import { followNeeds, type Level } from './level.ts';
import { comingPodSeconds, type PodStarts, recordStart, startSecondsOf, trackOrders } from './pod-starts.ts';
import { emptyRates, estimateRates, type RatesState, recordRates } from './rates.ts';
import {
  backlogChoice,
  burstChoice,
  ceilingChoice,
  demandChoice,
  heldChoice,
  surgeChoice,
} from './reasons.ts';
import { isChanceQueue, podsForBacklog, podsForDemand, podsKeptForBacklog, type Queue } from './sizing.ts';
import { countSurprise } from './statistics.ts';

/** A surge is a pod's load at this many times the target, and the Service's at this many times the last second's. */
const SURGE_FACTOR = 2;
/** Until its second has closed and shown how fast requests end, a queue counts up to this many times the slots. */
const SURGE_QUEUE_FACTOR = 9;
/** Callers often falter just after a surge. Its pods stay this long, or one window, so that they get to start. */
const SURGE_HOLD_MS = 15_000;

interface AdaptiveState {
  rates: RatesState;
  starts: PodStarts;
  bursts: Bursts;
  throughput: CeilingState;
  /** Stands until the whole second after it has been reported. */
  surge: (Surge & { second: number }) | null;
  /** The last count that running requests asked for. */
  held: { pods: number; untilMs: number } | null;
  level: Level;
}

/**
 * Sizes for the load that callers offer, which is arrivals times service time, and not for the requests in flight,
 * which pile up while pods start. Recent bursts, a surge and a backlog can each ask for more. docs/adaptive.md
 * gives the reasoning.
 */
export class AdaptivePolicy implements Policy {
  state: AdaptiveState = {
    rates: emptyRates(),
    starts: { recentMs: [], orders: [], seen: null },
    bursts: { needs: [], second: null },
    throughput: emptyCeiling(),
    surge: null,
    held: null,
    level: { pods: 0, drift: null },
  };
  readonly #config: PolicyConfig;

  constructor(config: PolicyConfig) {
    this.#config = config;
  }

  get #countsRequests(): boolean {
    return this.#config.metric === 'concurrency';
  }

  get #ready(): number {
    return this.state.starts.seen?.ready ?? 0;
  }

  record(sample: Sample): void {
    const { state } = this;
    const { second, complete, load } = sample;
    if (!complete && load.concurrency === 0) return;
    if (!recordRates(state.rates, sample)) return;
    if (state.surge && second > state.surge.second) state.surge = null;
    if (complete && this.#countsRequests)
      watchThroughput(
        state.throughput,
        stretchOf(sample),
        this.#ready,
        (second + 1) * 1000,
        this.#config.settings.windowMs,
      );
  }

  surgeAbove(): number | undefined {
    return this.#countsRequests ? SURGE_FACTOR * this.#config.target : undefined;
  }

  surge(nowMs: number, { inFlight, waiting }: Surge): boolean {
    if (!this.#countsRequests) return false;
    // Callers that move to another pod count at both until the second closes, which can nearly double the total.
    const known = this.state.rates.blocks[0]?.busySeconds ?? 0;
    const running = inFlight - waiting;
    const isReal = this.#ready <= 1 || running > SURGE_FACTOR * known;
    const slots = Math.max(1, this.#ready) * (this.#config.settings.containerConcurrency || Infinity);
    const queued = Math.min(waiting, SURGE_QUEUE_FACTOR * slots);
    const counted = queued + (isReal ? running : Math.min(running, known));
    this.state.surge = { inFlight: counted, waiting: queued, second: secondOf(nowMs) };
    return isReal || waiting > 0;
  }

  podStarted(startMs: number): void {
    recordStart(this.state.starts, startMs);
  }

  recommend({ nowMs, pods, stable }: PolicyInput): Recommendation | null {
    const [state, config] = [this.state, this.#config];
    trackOrders(state.starts, nowMs, pods);
    if (stable === null && !state.surge) return null;
    const startSeconds = startSecondsOf(state.starts, nowMs);
    const rates = estimateRates(state.rates);
    const present = presentOf(state.rates, state.surge);
    const demand =
      stable === 0 && present.inFlight === 0
        ? exactly('arrivals', 0)
        : this.#countsRequests
          ? concurrencyDemand(state.rates, rates, present, stable ?? 0)
          : rateDemand(rates);

    const serviceSeconds = this.#countsRequests && demand.basis === 'arrivals' ? rates.serviceSeconds : null;
    const size = (load: number): number => podsForDemand(load, serviceSeconds, config);
    const needs = {
      mean: size(demand.mean),
      lately: size(demand.lately),
      upper: size(demand.upper),
      utmost: size(demand.utmost),
    };
    const steadySeconds = demand.mean > 0 ? Math.min(rates.spanSeconds, state.rates.durationSeconds) : 0;
    followNeeds(state.level, needs, secondOf(nowMs), steadySeconds);
    let choice = demandChoice(state.level.pods, needs.lately, demand, rates, config);

    const memorySeconds = memorySecondsOf(startSeconds, windowSeconds(config.settings));
    // Requests in flight overstate the demand, which must not be remembered as a burst.
    rememberNeed(
      state.bursts,
      secondOf(nowMs),
      demand.basis === 'in-flight' ? 0 : needs.lately,
      memorySeconds,
    );
    const burstPods = burstPodsAbove(state.bursts, choice.pods, memorySeconds);
    if (burstPods) choice = burstChoice(burstPods, memorySeconds, startSeconds);

    if (serviceSeconds !== null) {
      choice = this.#coverSurge(choice, present, demand, pods);
      const limit = config.settings.containerConcurrency;
      if (limit > 0 && present.waiting >= 1) {
        const coming = comingPodSeconds(state.starts, nowMs, startSeconds);
        const queue = {
          ...present,
          demand,
          rates,
          serviceSeconds,
          pods,
          limit,
          startSeconds,
          comingPodSeconds: coming,
        };
        choice = this.#coverBacklog(choice, queue, needs.upper);
      }
    }
    const isRunning = choice.rule === 'surge' || (choice.rule === 'demand' && demand.basis === 'in-flight');
    choice = this.#holdSurge(choice, isRunning && present.waiting === 0, nowMs);
    return { ...this.#respectCeiling(choice, nowMs), mode: 'stable' };
  }

  #coverSurge(
    choice: Choice,
    { inFlight, waiting }: Present,
    { mean }: Demand,
    { requested }: PodCounts,
  ): Choice {
    const running = inFlight - waiting;
    if (running <= mean || countSurprise(running, mean) <= 1) return choice;
    // While there is a queue every slot is taken, so what runs shows our capacity and not the demand.
    const pods = Math.min(podsFor(running, this.#config), waiting > 0 ? requested : Infinity);
    return pods > choice.pods ? surgeChoice(pods, running, this.#config) : choice;
  }

  /** A queue that chance explains gets only pods that can stay, or each one would turn the count up and down. */
  #coverBacklog(choice: Choice, queue: Queue, justified: number): Choice {
    const wanted = Math.min(podsForBacklog(queue), isChanceQueue(queue) ? justified : Infinity);
    this.state.level.pods = Math.max(this.state.level.pods, wanted);
    const pods = Math.max(wanted, podsKeptForBacklog(queue));
    return pods > choice.pods ? backlogChoice(pods, queue) : choice;
  }

  #holdSurge(choice: Choice, isSurge: boolean, nowMs: number): Choice {
    const { held } = this.state;
    if (held && nowMs < held.untilMs && held.pods > choice.pods) return heldChoice(held.pods, held.untilMs);
    const untilMs = nowMs + Math.min(SURGE_HOLD_MS, this.#config.settings.windowMs);
    if (isSurge) this.state.held = { pods: choice.pods, untilMs };
    return choice;
  }

  #respectCeiling(choice: Choice, nowMs: number): Choice {
    const { ceiling } = this.state.throughput;
    if (!ceiling || choice.pods <= ceiling.before.pods) return choice;
    return ceilingChoice(Math.min(choice.pods, ceilingPods(ceiling, nowMs)), choice.pods, ceiling, nowMs);
  }
}
