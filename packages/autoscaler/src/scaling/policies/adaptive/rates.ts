import type { Sample } from '../../types.ts';
import {
  addSample,
  addStretch,
  emptyStretch,
  type History,
  lastStretch,
  type Stretch,
  unchangedSeconds,
} from './history.ts';
import { countSurprise, durationSurprise } from './statistics.ts';

const MAX_MEMORY_SECONDS = 1800;
/** Fewer completions than this say little about the service time. */
const MIN_COMPLETIONS = 8;
/** Real durations have longer tails than exponential ones, so a change in them needs this much more evidence. */
const TAIL_ALLOWANCE = 3;
/** This many completions, over this many service times, are enough to know it well. */
const AMPLE_COMPLETIONS = 200;
const SETTLING_TIMES = 4;
const RECENT_SECONDS = 5;

/** The load's history, and for how long the arrival rate and the service time have each been unchanged. */
export interface RatesState extends History {
  rateSeconds: number;
  durationSeconds: number;
}

export interface Rates {
  perSecond: number;
  /** The seconds that the rate was measured over. */
  spanSeconds: number;
  /** Null while requests have not been seen to end. */
  serviceSeconds: number | null;
  /** What the two rest on, which says how exact they are. */
  arrivals: number;
  completions: number;
}

export function emptyRates(): RatesState {
  return { blocks: [], newest: [], rateSeconds: 0, durationSeconds: 0 };
}

/**
 * Averages grow longer while the load is steady, and begin again where it has changed by more than chance.
 * Returns whether the second is a new one.
 */
export function recordRates(state: RatesState, sample: Sample): boolean {
  const isNew = addSample(state, sample);
  const grown = (seconds: number): number => Math.min(MAX_MEMORY_SECONDS, seconds + Number(isNew));
  state.rateSeconds = unchangedSeconds(state, grown(state.rateSeconds), rateSurprise);
  state.durationSeconds = unchangedSeconds(state, grown(state.durationSeconds), serviceSurprise);
  return isNew;
}

function rateSurprise(recent: Stretch, whole: Stretch): number {
  const expected = (whole.arrivals * recent.seconds) / whole.seconds;
  return (
    countSurprise(recent.arrivals, expected) +
    countSurprise(whole.arrivals - recent.arrivals, whole.arrivals - expected)
  );
}

function serviceSurprise(recent: Stretch, whole: Stretch): number {
  const earlier = whole.completions - recent.completions;
  if (recent.completions < MIN_COMPLETIONS) return 0;
  const mean = whole.serviceSeconds / whole.completions;
  const surprise =
    durationSurprise(recent.completions, recent.serviceSeconds, mean) +
    durationSurprise(earlier, whole.serviceSeconds - recent.serviceSeconds, mean);
  return surprise / TAIL_ALLOWANCE;
}

export function estimateRates(state: RatesState): Rates {
  const { arrivals, seconds } = lastStretch(state, state.rateSeconds);
  const served = servedStretch(state);
  return {
    perSecond: arrivals / Math.max(1, seconds),
    spanSeconds: seconds,
    serviceSeconds: serviceTime(served, lastStretch(state, RECENT_SECONDS)),
    arrivals,
    completions: served.completions,
  };
}

/** Rate and durations often change together, so durations come from the rate's own stretch once that has enough. */
function servedStretch(state: RatesState): Stretch {
  const total = emptyStretch();
  for (const block of state.blocks) {
    const { seconds, completions, busySeconds } = total;
    const isEnough =
      completions >= AMPLE_COMPLETIONS && seconds >= (SETTLING_TIMES * busySeconds) / completions;
    if (
      seconds + block.seconds >
      (isEnough ? Math.min(state.rateSeconds, state.durationSeconds) : state.durationSeconds)
    )
      break;
    addStretch(total, block);
  }
  return total;
}

function serviceTime(served: Stretch, recent: Stretch): number | null {
  if (served.completions < MIN_COMPLETIONS) return null;
  // Short requests end first, so the time spent on unfinished ones counts too. Idle connections would swamp it.
  const usual = Math.max(1e-6, Math.min(served.busySeconds, 2 * served.serviceSeconds) / served.completions);
  const expected = recent.busySeconds / usual;
  const isClogged =
    recent.queuedSeconds > 0 &&
    recent.completions < expected &&
    countSurprise(recent.completions, expected) > TAIL_ALLOWANCE;
  if (!isClogged) return usual;
  // Slots are held by requests that have not ended, which the mean of those that did end cannot show.
  return recent.completions < MIN_COMPLETIONS ? null : recent.busySeconds / recent.completions;
}
