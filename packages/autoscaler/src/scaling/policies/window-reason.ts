import { formatDuration } from '@tidegate/shared/settings';
import { panicWindowSeconds } from '../arithmetic.ts';
import type { Choice, PolicyConfig } from '../policy.ts';
import { amountText, podsText } from '../words.ts';

/** The count that one window's average asks for. */
export function windowChoice(
  rule: 'stable-window' | 'panic-window',
  average: number,
  pods: number,
  { metric, target, measure, settings }: PolicyConfig,
): Choice {
  const window =
    rule === 'stable-window'
      ? `${formatDuration(settings.windowMs)} stable`
      : `${panicWindowSeconds(settings)}s panic`;
  const load = `Average ${metric} of ${amountText(average, measure)} in the ${window} window`;
  return { pods, rule, reason: `${load}, at ${amountText(target, measure)} a pod, needs ${podsText(pods)}.` };
}

export function panicHold(pods: number, wanted: number, untilMs: number, { metric }: PolicyConfig): Choice {
  const reason = `Nothing is removed during panic: keeping ${podsText(pods)}, though ${metric} needs only ${wanted}.`;
  return { pods, rule: 'panic-hold', reason, holdsUntilMs: untilMs };
}
