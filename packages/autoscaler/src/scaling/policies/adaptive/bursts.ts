/**
 * Starting a pod again costs its start time, and callers wait for as long. So the slower pods start, the longer
 * a burst is remembered: for this many start times, within these bounds.
 */
const MEMORY_STARTS = 10;
const MIN_MEMORY_SECONDS = 5;
const MAX_MEMORY_WINDOWS = 5;
const MAX_MEMORY_SECONDS = 600;
/** Pods are not kept for peaks that took up less than this share of that time. */
const IGNORED_SHARE = 0.05;

/** The pods that were needed in each recent second, oldest first. */
export interface Bursts {
  needs: number[];
  second: number | null;
}

export function memorySecondsOf(startSeconds: number, windowSeconds: number): number {
  const seconds = Math.max(MIN_MEMORY_SECONDS, Math.round(MEMORY_STARTS * startSeconds));
  return Math.min(seconds, MAX_MEMORY_WINDOWS * windowSeconds, MAX_MEMORY_SECONDS);
}

export function rememberNeed(bursts: Bursts, second: number, pods: number, memorySeconds: number): void {
  if (second === bursts.second) return;
  bursts.second = second;
  bursts.needs.push(pods);
  while (bursts.needs.length > memorySeconds) bursts.needs.shift();
}

/** The 95th percentile of recent need, if it is above `pods`. */
export function burstPodsAbove({ needs }: Bursts, pods: number, memorySeconds: number): number | undefined {
  return needs.filter((need) => need > pods).sort((a, b) => b - a)[Math.floor(IGNORED_SHARE * memorySeconds)];
}
