import type { MetricTarget, Settings } from '@tidegate/shared/settings';
import type { Mode, PodCounts, Rule, Sample, Surge } from './types.ts';

/** A pod count and why. */
export interface Choice {
  pods: number;
  rule: Rule;
  /** One sentence with the numbers. */
  reason: string;
  /** The reason of the first choice, once a bound has overruled it. */
  finding?: string;
  holdsUntilMs?: number;
}

export interface Recommendation extends Choice {
  mode: Mode;
  /** For a policy with windows of its own: the averages to show instead of the shared ones. */
  averages?: Averages;
  /** The policy has applied the rate limits, activation-scale and scale-down-delay itself. */
  limited?: boolean;
}

/** The Service's totals over the stable and the panic window. Null is unknown. */
export interface Averages {
  stable: number | null;
  panic: number | null;
}

/** What a policy is set to. The scaler updates this object when settings change. */
export interface PolicyConfig extends MetricTarget {
  settings: Settings;
  /** See `ScalerOptions.bare`. */
  bare: boolean;
}

export interface PolicyInput extends Averages {
  nowMs: number;
  pods: PodCounts;
  /** The last decision, after every bound, or the requested count before the first. */
  previous: number;
  /** The fewest pods that min-scale and the schedule allow now. */
  minPods: number;
  /** False while data is missing or the window is not known yet: a lower count would not be followed. */
  mayLower: boolean;
  /** The seconds that the stable average spans: fewer than the window after a start or a wake. */
  spanSeconds: number;
}

/**
 * Turns one metric into a recommended pod count, to which the scaler applies the bounds that all policies share.
 * A policy reads no clock and does no I/O.
 */
export interface Policy {
  /**
   * All that the policy remembers, as plain data that survives JSON (so no Infinity, NaN, Map or class).
   * Recordings save it, and replay assigns it back.
   */
  state: object;
  /** Null if there is nothing to go on. */
  recommend(input: PolicyInput): Recommendation | null;
  /** The metric's value in a second, and the value that it replaces (0 if none). */
  observe?(second: number, value: number, replaced: number): void;
  /** The whole request load. A later sample for the same second replaces the earlier one. */
  record?(sample: Sample): void;
  /** The first request at zero. */
  wake?(nowMs: number): void;
  /** Returns whether to decide at once. */
  surge?(nowMs: number, surge: Surge): boolean;
  /** The load on one pod above which sources report a surge. Must not change `state`. */
  surgeAbove?(): number | undefined;
  /** The time from a pod's creation to its readiness. */
  podStarted?(startMs: number): void;
}
