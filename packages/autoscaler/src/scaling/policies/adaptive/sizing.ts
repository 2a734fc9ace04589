import { podsFor } from '../../arithmetic.ts';
import type { PolicyConfig } from '../../policy.ts';
import type { PodCounts } from '../../types.ts';
import type { Demand, Present } from './demand.ts';
import type { Rates } from './rates.ts';
import { slotsFor } from './statistics.ts';

/** Under a hard limit, pods are sized so that at most this share of requests waits longer than this. */
const LONG_WAIT_SHARE = 0.1;
const LONG_WAIT_SECONDS = 0.5;
/** The formula would fill a large pool almost to the brim, where a slight rise in load is an overload. */
const MAX_UTILIZATION = 0.85;
/** A backlog is to be worked off in this share of a pod's start time, but not faster than reports can follow. */
const DRAIN_SHARE = 0.15;
const MIN_DRAIN_SECONDS = 2;
/** In a forecast of the queue, a new rate goes on for this many times as long as it has lasted. */
const PERSISTENCE = 3;
/** A queue is put down to chance unless its likelihood is below e to the minus this. */
const QUEUE_RARITY = 8;

/** The pods for a steady load: by the target, and with room for random arrivals if requests would have to wait. */
export function podsForDemand(load: number, serviceSeconds: number | null, config: PolicyConfig): number {
  const limit = config.settings.containerConcurrency;
  const byTarget = podsFor(load, config);
  if (limit === 0 || serviceSeconds === null) return byTarget;
  const slots = Math.max(
    load / MAX_UTILIZATION,
    slotsFor(load, serviceSeconds, LONG_WAIT_SECONDS, LONG_WAIT_SHARE),
  );
  return Math.max(byTarget, Math.ceil(slots / limit));
}

export interface Queue extends Present {
  demand: Demand;
  rates: Rates;
  serviceSeconds: number;
  pods: PodCounts;
  /** The hard limit of a pod. */
  limit: number;
  startSeconds: number;
  comingPodSeconds: number;
}

/** The pods for the demand and for the queue that will be left when a pod ordered now is ready, or 0 if none will. */
export function podsForBacklog(queue: Queue): number {
  const { demand, rates, serviceSeconds, startSeconds, limit } = queue;
  const arrivingSeconds = Math.min(startSeconds, PERSISTENCE * Math.max(0, rates.spanSeconds - 1));
  const work = queue.waiting * serviceSeconds + demand.mean * arrivingSeconds;
  const left = work - (queue.pods.ready * startSeconds + queue.comingPodSeconds) * limit;
  if (left <= 0) return 0;
  const drainSeconds = Math.max(serviceSeconds, MIN_DRAIN_SECONDS, DRAIN_SHARE * startSeconds);
  const requests = queue.inFlight + rates.perSecond * arrivingSeconds;
  return Math.ceil(Math.min(demand.mean + left / drainSeconds, requests) / limit);
}

/** The pods, of those already asked for, that the present queue can still use. */
export function podsKeptForBacklog({ waiting, serviceSeconds, demand, pods, limit }: Queue): number {
  const work = waiting * serviceSeconds;
  if (work <= LONG_WAIT_SECONDS * pods.ready * limit) return 0;
  const useful = Math.ceil((demand.mean + work / MIN_DRAIN_SECONDS) / limit);
  return Math.min(pods.requested, Math.max(pods.ready, useful));
}

/** Even enough pods have a queue now and then. Each further place in it is less likely by the utilization. */
export function isChanceQueue({ waiting, demand, pods, limit }: Queue): boolean {
  const utilization = demand.mean / (limit * pods.ready);
  return utilization <= MAX_UTILIZATION && waiting * -Math.log(utilization) < QUEUE_RARITY;
}
