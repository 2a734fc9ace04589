import { EPSILON, podsFor, secondOf } from '../arithmetic.ts';
import type { Policy, PolicyConfig, PolicyInput, Recommendation } from '../policy.ts';
import { panicHold, windowChoice } from './window-reason.ts';

/** Follows the stable window. In panic it follows the larger of both windows and never falls. */
export class StandardPolicy implements Policy {
  /** When the panic threshold was last reached. */
  state: { panicAtMs: number | null } = { panicAtMs: null };
  readonly #config: PolicyConfig;

  constructor(config: PolicyConfig) {
    this.#config = config;
  }

  recommend({ nowMs, pods, previous, stable, panic }: PolicyInput): Recommendation | null {
    if (stable === null) return null;
    const config = this.#config;
    const { state } = this;
    const { panicThresholdPercentage, windowMs } = config.settings;
    const threshold = (config.target * Math.max(1, pods.ready) * panicThresholdPercentage) / 100;
    // Whole seconds, so that the jitter of evaluations does not move the end of a panic.
    if (panic !== null && panic >= threshold * (1 - EPSILON)) state.panicAtMs = secondOf(nowMs) * 1000;
    else if (state.panicAtMs !== null && nowMs >= state.panicAtMs + windowMs) state.panicAtMs = null;

    let choice = windowChoice('stable-window', stable, podsFor(stable, config), config);
    if (state.panicAtMs === null) return { ...choice, mode: 'stable' };
    if (panic !== null && panic >= stable)
      choice = windowChoice('panic-window', panic, podsFor(panic, config), config);
    const kept = Math.max(previous, pods.requested);
    if (kept > choice.pods) choice = panicHold(kept, choice.pods, state.panicAtMs + windowMs, config);
    return { ...choice, mode: 'panic' };
  }
}
