import type { Surge } from '../../types.ts';
import { type History, lastStretch } from './history.ts';
import type { Rates } from './rates.ts';

/** Drift is looked for over this many service times, and at least this many seconds. */
const DRIFT_SERVICE_TIMES = 6;
const DRIFT_MIN_SECONDS = 20;
/** In standard errors: how much of a drift is put down to chance, and how far chance may carry an estimate. */
const DRIFT_DISCOUNT = 1;
const CHANCE = 2;
const RARE_CHANCE = 5;
const CLOSED_LOOP_SECONDS = 5;
const CLOSED_LOOP_WANDER = 0.05;

/** Requests at this moment, as far as reports tell. */
export interface Present {
  inFlight: number;
  waiting: number;
}

/** The load that callers offer, in the metric's unit. Time spent waiting is no part of it. */
export interface Demand {
  /** `in-flight` stands in while the service time is unknown, and `closed-loop` where arrivals hide the demand. */
  basis: 'arrivals' | 'in-flight' | 'closed-loop';
  mean: number;
  /** The mean, or more if the load has been drifting up. Pods are added for this. */
  lately: number;
  /** What `lately` can reach by chance alone. Pods are removed only down to this, so chance does not move them. */
  upper: number;
  /** What it reaches by chance only very rarely. */
  utmost: number;
}

export function presentOf({ blocks: [last] }: History, surge: Surge | null): Present {
  const { busySeconds = 0, queuedSeconds = 0, arrivals = 0, completions = 0 } = last ?? {};
  return {
    // An average misses what came late in the second.
    inFlight: Math.max(busySeconds + queuedSeconds, arrivals - completions, surge?.inFlight ?? 0),
    waiting: Math.max(queuedSeconds, surge?.waiting ?? 0),
  };
}

export function rateDemand({ perSecond, arrivals }: Rates): Demand {
  // No drift is looked for, so the allowance for chance is all on the rate itself.
  return uncertain(perSecond, perSecond, 2 / Math.sqrt(Math.max(1, arrivals)));
}

export function concurrencyDemand(
  history: History,
  rates: Rates,
  { inFlight }: Present,
  stable: number,
): Demand {
  const { perSecond, serviceSeconds, spanSeconds } = rates;
  if (serviceSeconds === null) return exactly('in-flight', Math.max(inFlight, stable));
  if (isClosedLoop(history)) return exactly('closed-loop', inFlight);
  const isYoung = spanSeconds < 2 * Math.max(1, serviceSeconds);
  const mean = Math.min(
    perSecond * serviceSeconds,
    isYoung ? inFlight + stillToCome(history, spanSeconds) : Infinity,
  );
  let variance = 1 / Math.max(1, rates.arrivals) + 1 / Math.max(1, rates.completions);
  let lately = mean;

  const driftSeconds = Math.max(DRIFT_MIN_SECONDS, DRIFT_SERVICE_TIMES * serviceSeconds);
  if (driftSeconds < spanSeconds) {
    const { seconds, busySeconds, arrivals, completions } = lastStretch(history, driftSeconds);
    // The work that was offered is the work that was done, and that of the requests which have piled up.
    const offered = (busySeconds + (arrivals - completions) * serviceSeconds) / seconds;
    const driftVariance = 2 / Math.max(1, perSecond * seconds);
    lately = Math.max(mean, offered - DRIFT_DISCOUNT * mean * Math.sqrt(driftVariance));
    variance += driftVariance;
  }
  return uncertain(mean, lately, Math.sqrt(variance));
}

/** `error` is the standard error, as a share of the mean. */
function uncertain(mean: number, lately: number, error: number): Demand {
  return {
    basis: 'arrivals',
    mean,
    lately,
    upper: mean * (1 + CHANCE * error),
    utmost: mean * (1 + RARE_CHANCE * error),
  };
}

/** Growth at a new rate is trusted to go on for as long as it has lasted. A batch that came at once is no rate. */
function stillToCome(history: History, spanSeconds: number): number {
  const { arrivals, completions, seconds } = lastStretch(history, Math.ceil(spanSeconds / 2));
  return spanSeconds > 1 ? (Math.max(0, arrivals - completions) / seconds) * (spanSeconds - 1) : 0;
}

export function exactly(basis: Demand['basis'], load: number): Demand {
  return { basis, mean: load, lately: load, upper: load, utmost: load };
}

/**
 * Whether the same callers keep coming back, each waiting for its answer before it asks again. Their arrivals
 * only echo our own throughput. The sign is a queue that stands still, where random arrivals would make it wander.
 */
function isClosedLoop({ blocks }: History): boolean {
  const seconds = blocks.slice(0, CLOSED_LOOP_SECONDS);
  if (seconds.length < CLOSED_LOOP_SECONDS) return false;
  if (seconds.some(({ queuedSeconds, busySeconds }) => queuedSeconds <= busySeconds / 2)) return false;
  const inFlight = seconds.map(({ busySeconds, queuedSeconds }) => busySeconds + queuedSeconds);
  const [least, most] = [Math.min(...inFlight), Math.max(...inFlight)];
  const arrivals = seconds.reduce((sum, second) => sum + second.arrivals, 0);
  return (
    arrivals >= 2 * CLOSED_LOOP_SECONDS &&
    most - least < CLOSED_LOOP_WANDER * Math.min(Math.sqrt(arrivals), least)
  );
}
