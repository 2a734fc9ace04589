/**
 * A log-likelihood ratio that chance exceeds about once in two million tries (five standard deviations). Steady
 * load is tested some 50,000 times in half an hour, and should seldom be taken for a change even once.
 */
const CONVINCING = 12.5;

/** How far `seen` events are from the `expected` of a Poisson process. Above 1 is more than chance. */
export function countSurprise(seen: number, expected: number): number {
  if (seen <= 0) return expected / CONVINCING;
  return (seen * Math.log(seen / Math.max(expected, 1e-3)) - seen + expected) / CONVINCING;
}

/** Likewise for the total time of `count` requests against an expected mean, if times are exponential. */
export function durationSurprise(count: number, totalSeconds: number, meanSeconds: number): number {
  if (count <= 0 || totalSeconds <= 0 || meanSeconds <= 0) return 0;
  const ratio = totalSeconds / count / meanSeconds;
  return (count * (ratio - 1 - Math.log(ratio))) / CONVINCING;
}

/**
 * The fewest slots with which at most `share` of requests wait longer than `waitSeconds`, by Erlang's C formula.
 * `demand` is the arrival rate times the service time.
 */
export function slotsFor(demand: number, serviceSeconds: number, waitSeconds: number, share: number): number {
  if (demand <= 0) return 0;
  // Erlang B's recursion forgets where it began, so it can begin just below the demand.
  let slots = Math.max(0, Math.floor(demand - 6 * Math.sqrt(demand)));
  let blocking = 1 - slots / demand;
  for (;;) {
    slots += 1;
    blocking = (demand * blocking) / (slots + demand * blocking);
    if (slots <= demand) continue;
    const waiting = blocking / (1 - (demand / slots) * (1 - blocking));
    if (!(waiting * Math.exp((-(slots - demand) * waitSeconds) / serviceSeconds) > share)) return slots;
  }
}
