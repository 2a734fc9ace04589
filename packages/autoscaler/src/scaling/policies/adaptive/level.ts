/** A drift may have been chance, and would then come again. Its pods stay this long unless the load changes. */
const DRIFT_HOLD_SECONDS = 1200;

/** The pod count for the demand. It rises at once, and falls only when the demand clearly has. */
export interface Level {
  pods: number;
  /** The last time that a drift alone needed the whole count. */
  drift: { pods: number; second: number } | null;
}

/** The pods for each of a demand's values. */
export interface Needs {
  mean: number;
  lately: number;
  upper: number;
  utmost: number;
}

/** `steadySeconds` is how long the load has gone without a clear change. */
export function followNeeds(level: Level, needs: Needs, second: number, steadySeconds: number): void {
  if (level.drift && second - level.drift.second > Math.min(DRIFT_HOLD_SECONDS, steadySeconds))
    level.drift = null;
  if (needs.lately > needs.mean && needs.lately >= level.pods) level.drift = { pods: needs.lately, second };
  const held = Math.min(level.drift?.pods ?? 0, needs.utmost);
  level.pods = Math.max(needs.lately, Math.min(level.pods, Math.max(needs.upper, held)));
}
