import type { Sample } from '../../types.ts';

/** Blocks double in length with age, and this many of each length are kept. */
const BLOCKS_OF_A_LENGTH = 5;
const MAX_BLOCK_SECONDS = 256;

/** Totals over some seconds. */
export interface Stretch {
  seconds: number;
  arrivals: number;
  completions: number;
  serviceSeconds: number;
  /** Time that requests spent in a slot, ended or not, and time that they spent waiting. */
  busySeconds: number;
  queuedSeconds: number;
}

/** About 40 minutes of load in 45 blocks, newest first: exact for the last seconds, coarser further back. */
export interface History {
  blocks: Stretch[];
  /** The seconds of the newest blocks, while they can still be corrected. */
  newest: number[];
}

export function emptyStretch(): Stretch {
  return { seconds: 0, arrivals: 0, completions: 0, serviceSeconds: 0, busySeconds: 0, queuedSeconds: 0 };
}

export function stretchOf({ load }: Sample): Stretch {
  const { arrivals, completions, serviceSeconds, concurrency, queued } = load;
  const busySeconds = Math.max(0, concurrency - queued);
  return { seconds: 1, arrivals, completions, serviceSeconds, busySeconds, queuedSeconds: queued };
}

export function addStretch(total: Stretch, part: Stretch): void {
  total.seconds += part.seconds;
  total.arrivals += part.arrivals;
  total.completions += part.completions;
  total.serviceSeconds += part.serviceSeconds;
  total.busySeconds += part.busySeconds;
  total.queuedSeconds += part.queuedSeconds;
}

/** Returns whether the second is a new one. A correction counts only while its second is still a block of its own. */
export function addSample({ blocks, newest }: History, sample: Sample): boolean {
  const block = stretchOf(sample);
  if (sample.second <= (newest[0] ?? -Infinity)) {
    const at = newest.indexOf(sample.second);
    if (at >= 0) blocks[at] = block;
    return false;
  }
  blocks.unshift(block);
  if (newest.unshift(sample.second) === BLOCKS_OF_A_LENGTH) newest.pop();
  for (let first = 0; ; first += BLOCKS_OF_A_LENGTH - 1) {
    const surplus = blocks[first + BLOCKS_OF_A_LENGTH];
    if (!surplus || surplus.seconds !== blocks[first]!.seconds) return true;
    blocks.splice(first + BLOCKS_OF_A_LENGTH, 1);
    if (surplus.seconds < MAX_BLOCK_SECONDS) addStretch(blocks[first + BLOCKS_OF_A_LENGTH - 1]!, surplus);
  }
}

/** The totals of as many of the newest blocks as fit in `seconds`. */
export function lastStretch({ blocks }: History, seconds: number): Stretch {
  const total = emptyStretch();
  for (const block of blocks) {
    if (total.seconds + block.seconds > seconds) break;
    addStretch(total, block);
  }
  return total;
}

/**
 * How far back the load has been as it is now, at most `seconds`. Each point in time is tried as the moment of
 * a change, and `surprise` says how strongly the load since then differs from the whole: above 1 is a change.
 */
export function unchangedSeconds(
  history: History,
  seconds: number,
  surprise: (recent: Stretch, whole: Stretch) => number,
): number {
  const whole = lastStretch(history, seconds);
  const recent = emptyStretch();
  let best = { surprise: 1, seconds };
  for (const block of history.blocks) {
    addStretch(recent, block);
    if (recent.seconds >= whole.seconds) break;
    const found = surprise(recent, whole);
    if (found > best.surprise) best = { surprise: found, seconds: recent.seconds };
  }
  return best.seconds;
}
