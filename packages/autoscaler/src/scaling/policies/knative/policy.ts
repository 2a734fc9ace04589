import { MAX_PODS } from '@tidegate/shared/settings';
import { panicWindowSeconds, secondOf, windowSeconds } from '../../arithmetic.ts';
import { type DelayHistory, delayScaleDown, limitRates, raiseToActivationScale } from '../../limits.ts';
import type { Choice, Policy, PolicyConfig, PolicyInput, Recommendation } from '../../policy.ts';
import { panicHold, windowChoice } from '../window-reason.ts';
import {
  add,
  type Buckets,
  createBuckets,
  exponentialAverage,
  isEmpty,
  linearAverage,
  resize,
} from './buckets.ts';

const TICK_MS = 2000;

interface KnativeState {
  stable: Buckets;
  panic: Buckets;
  panicAtMs: number | null;
  peak: number;
  delay: DelayHistory;
  /** The last tick that ran. Null before the first. */
  tick: number | null;
  standing: Recommendation | null;
  /** A wake asks for a run between ticks, and counts one request that its second's sample repeats. */
  runAtOnce: boolean;
  wakeSecond: number | null;
  hasReadyPods: boolean;
  lastValue: number;
}

/** The decisions of Knative's autoscaler, quirks included. */
export class KnativePolicy implements Policy {
  state: KnativeState;
  readonly #config: PolicyConfig;

  constructor(config: PolicyConfig) {
    this.#config = config;
    this.state = {
      stable: createBuckets(windowSeconds(config.settings)),
      panic: createBuckets(panicWindowSeconds(config.settings)),
      panicAtMs: null,
      peak: 0,
      delay: [],
      tick: null,
      standing: null,
      runAtOnce: false,
      wakeSecond: null,
      hasReadyPods: true,
      lastValue: 0,
    };
  }

  observe(second: number, value: number, replaced: number): void {
    const { state } = this;
    // Knative's activator falls silent after one zero, so an idle spell without pods empties the windows.
    const isSilent = !this.#config.bare && !state.hasReadyPods && value === 0 && state.lastValue === 0;
    state.lastValue = value;
    if (isSilent) return;
    const counted = second === state.wakeSecond ? 1 : 0;
    this.#add(second, Math.max(value, counted) - Math.max(replaced, counted));
  }

  wake(nowMs: number): void {
    this.state.wakeSecond = secondOf(nowMs);
    this.state.runAtOnce = true;
    this.#add(secondOf(nowMs), 1);
  }

  recommend({ nowMs, pods: { ready } }: PolicyInput): Recommendation | null {
    const { state } = this;
    const { bare } = this.#config;
    // Knative stamps a sample with the time of its arrival, and Tidegate with the second that it measured.
    const atMs = (secondOf(nowMs) - 1) * 1000;
    const tick = Math.floor(atMs / TICK_MS);
    if (state.tick === null && !bare) {
      state.peak = ready;
      if (ready > 1) state.panicAtMs = atMs;
    }
    state.hasReadyPods = ready > 0;
    if (tick === state.tick && !state.runAtOnce && !bare) return state.standing;
    state.tick = tick;
    state.runAtOnce = false;
    this.#fitWindows(atMs / 1000);
    if (!isEmpty(state.stable, atMs / 1000)) state.standing = this.#run(atMs, ready);
    else if (bare || state.standing?.pods !== 0) state.standing = null;
    return state.standing;
  }

  #run(atMs: number, ready: number): Recommendation {
    const { state } = this;
    const { target, settings } = this.#config;
    const read = settings.metricAggregationAlgorithm === 'linear' ? linearAverage : exponentialAverage;
    const averages = { stable: read(state.stable, atMs / 1000), panic: read(state.panic, atMs / 1000) };

    if (Math.ceil(averages.panic / target) / Math.max(1, ready) >= settings.panicThresholdPercentage / 100) {
      state.panicAtMs = atMs;
    } else if (state.panicAtMs !== null && atMs > state.panicAtMs + settings.windowMs) {
      state.panicAtMs = null;
      state.peak = 0;
    }

    let choice = this.#want('stable-window', averages.stable, ready);
    if (state.panicAtMs !== null) {
      const urgent = this.#want('panic-window', averages.panic, ready);
      if (urgent.pods >= choice.pods) choice = urgent;
      state.peak = Math.max(state.peak, choice.pods);
      const untilMs = state.panicAtMs + settings.windowMs + TICK_MS + 1000;
      if (state.peak > choice.pods) choice = panicHold(state.peak, choice.pods, untilMs, this.#config);
    }
    choice = delayScaleDown(choice, state.delay, atMs, TICK_MS, settings);
    return { ...choice, mode: state.panicAtMs === null ? 'stable' : 'panic', averages, limited: true };
  }

  #want(rule: 'stable-window' | 'panic-window', average: number, ready: number): Choice {
    const { target, settings } = this.#config;
    const raw = Math.min(MAX_PODS, Math.ceil(average / target));
    const choice = limitRates(windowChoice(rule, average, raw, this.#config), ready, settings);
    return raw > 0 ? raiseToActivationScale(choice, settings) : choice;
  }

  #add(second: number, value: number): void {
    this.#fitWindows(second);
    add(this.state.stable, second, value);
    add(this.state.panic, second, value);
  }

  #fitWindows(second: number): void {
    const { state } = this;
    const { settings } = this.#config;
    state.stable = resize(state.stable, windowSeconds(settings), second);
    state.panic = resize(state.panic, panicWindowSeconds(settings), second);
  }
}
