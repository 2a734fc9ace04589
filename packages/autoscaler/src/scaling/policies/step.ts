import { formatDuration, MAX_PODS, valueOf } from '@tidegate/shared/settings';
import { EPSILON, panicWindowSeconds, secondOf, windowSeconds } from '../arithmetic.ts';
import type { Choice, Policy, PolicyConfig, PolicyInput, Recommendation } from '../policy.ts';
import { amountText, podsText } from '../words.ts';

/** A rate measured from fewer requests than this is mostly chance. */
const ENOUGH_REQUESTS = 30;

interface Direction {
  /** Since when the value has been past the threshold without a break. */
  pastSinceMs: number | null;
  steppedAtMs: number | null;
}

interface StepState {
  count: number | null;
  up: Direction;
  down: Direction;
}

/** Adds pods above one threshold and removes them below another. Each direction has its own timers. */
export class StepPolicy implements Policy {
  state: StepState = {
    count: null,
    up: { pastSinceMs: null, steppedAtMs: null },
    down: { pastSinceMs: null, steppedAtMs: null },
  };
  readonly #config: PolicyConfig;

  constructor(config: PolicyConfig) {
    this.#config = config;
  }

  recommend(input: PolicyInput): Recommendation | null {
    const { state } = this;
    const { stable, panic, mayLower } = input;
    const { target: upper, settings } = this.#config;
    const count = this.#currentCount(input);
    state.count = count;
    if (stable === null || panic === null) {
      state.up.pastSinceMs = null;
      state.down.pastSinceMs = null;
      return null;
    }
    const nowMs = secondOf(input.nowMs) * 1000;
    const lower = settings.stepDownThreshold ? valueOf(settings.stepDownThreshold) : 0;
    const sharers = Math.max(1, count);
    const [rising, falling] = this.#totals(stable, panic, sharers, input.spanSeconds);
    const isAbove = rising / sharers > upper * (1 + EPSILON);
    const isBelow = !isAbove && mayLower && (falling === 0 || falling / sharers < lower * (1 - EPSILON));
    state.up.pastSinceMs = isAbove ? (state.up.pastSinceMs ?? nowMs) : null;
    state.down.pastSinceMs = isBelow ? (state.down.pastSinceMs ?? nowMs) : null;

    let choice: Choice;
    if (isAbove) {
      choice = this.#stepUp(nowMs, count, `${this.#perPod(rising, count)}, above ${this.#text(upper)}`);
    } else if (isBelow) {
      choice = this.#stepDown(
        input,
        count,
        falling,
        `${this.#perPod(falling, count)}, below ${this.#text(lower)}`,
      );
    } else {
      const band = `not past a threshold (${this.#text(lower)} and ${this.#text(upper)})`;
      choice = hold(count, `${this.#perPod(falling, count)}, ${band}`);
    }
    state.count = choice.pods;
    return { ...choice, mode: 'stable' };
  }

  /** The policy's own count, so that a step is not lost or repeated while the workload catches up. */
  #currentCount({ pods, previous, minPods, stable, mayLower }: PolicyInput): number {
    const { paused, maxScale, activationScale } = this.#config.settings;
    const own = paused ? pods.requested : Math.min(this.state.count ?? pods.requested, previous);
    const floor = Math.max(minPods, stable ? activationScale : 0, mayLower ? 0 : pods.requested);
    return Math.min(Math.max(own, floor), maxScale || MAX_PODS);
  }

  /** The totals to hold against the upper and the lower threshold. */
  #totals(
    stable: number,
    panic: number,
    pods: number,
    spanSeconds: number,
  ): [rising: number, falling: number] {
    const { metric, target, settings } = this.#config;
    if (metric !== 'rps' || target * pods * panicWindowSeconds(settings) >= ENOUGH_REQUESTS)
      return [panic, Math.max(stable, panic)];
    // A slow rate is counted over the whole window: one request in the first second is not 60 a minute.
    return [(stable * spanSeconds) / windowSeconds(settings), stable];
  }

  #stepUp(nowMs: number, count: number, finding: string): Choice {
    const { stepUpAfterMs, stepUpCooldownMs, stepUpPods, maxScale } = this.#config.settings;
    const wait = waitFor(this.state.up, 'up', stepUpAfterMs, stepUpCooldownMs);
    const isAtMax = maxScale > 0 && count >= maxScale;
    if (isAtMax)
      return { pods: count, rule: 'max-scale', reason: `${finding}, but max-scale is ${maxScale}.` };
    if (nowMs < wait.untilMs) return hold(count, `${finding}, but ${wait.cause}`, wait.untilMs);
    this.state.up = { pastSinceMs: nowMs, steppedAtMs: nowMs };
    return {
      pods: count + stepUpPods,
      rule: 'step-up',
      reason: `${finding}: adding ${podsText(stepUpPods)}.`,
    };
  }

  #stepDown(input: PolicyInput, count: number, total: number, finding: string): Choice {
    const { target: upper, settings } = this.#config;
    const nowMs = secondOf(input.nowMs) * 1000;
    const floor = Math.max(input.minPods, total > 0 ? settings.activationScale : 0);
    if (count <= floor) return hold(count, count === 0 ? finding : `${finding}, but no fewer are allowed`);
    const pods = Math.max(count - settings.stepDownPods, floor, Math.ceil(total / upper - EPSILON));
    if (pods >= count)
      return hold(count, `${finding}, but one pod fewer would push the rest above ${this.#text(upper)}`);
    const wait = waitFor(this.state.down, 'down', settings.stepDownAfterMs, settings.stepDownCooldownMs);
    if (nowMs < wait.untilMs) return hold(count, `${finding}, but ${wait.cause}`, wait.untilMs);
    this.state.down = { pastSinceMs: nowMs, steppedAtMs: nowMs };
    // A wave that comes after a step down is a new one, and does not wait for the last one's cooldown.
    this.state.up.steppedAtMs = null;
    return { pods, rule: 'step-down', reason: `${finding}: removing ${podsText(count - pods)}.` };
  }

  #perPod(total: number, count: number): string {
    return `Average ${this.#config.metric} is ${this.#text(total / Math.max(1, count))} a pod`;
  }

  #text(value: number): string {
    return amountText(value, this.#config.measure);
  }
}

function waitFor(
  { pastSinceMs, steppedAtMs }: Direction,
  name: 'up' | 'down',
  afterMs: number,
  cooldownMs: number,
): { untilMs: number; cause: string } {
  const sustainedAtMs = (pastSinceMs ?? 0) + afterMs;
  if (steppedAtMs !== null && steppedAtMs + cooldownMs > sustainedAtMs)
    return {
      untilMs: steppedAtMs + cooldownMs,
      cause: `step-${name}-cooldown is ${formatDuration(cooldownMs)}`,
    };
  return { untilMs: sustainedAtMs, cause: `not yet for ${formatDuration(afterMs)}` };
}

function hold(pods: number, finding: string, holdsUntilMs?: number): Choice {
  return { pods, rule: 'step-hold', reason: `${finding}: keeping ${podsText(pods)}.`, holdsUntilMs };
}
