import { formatDuration, type Settings } from '@tidegate/shared/settings';
import type { Choice } from './policy.ts';
import { podsText } from './words.ts';

/** The counts wanted in recent time slots, oldest and highest first. Those that can never win are dropped. */
export type DelayHistory = [slot: number, pods: number][];

/**
 * Limits how far one decision moves from the ready pods. With `current`, a limit only slows a change from that
 * count: it never removes pods on the way up or adds pods on the way down.
 */
export function limitRates(choice: Choice, ready: number, settings: Settings, current?: number): Choice {
  const { maxScaleUpRate, maxScaleDownRate } = settings;
  const base = Math.max(1, ready);
  const most = Math.max(Math.ceil(maxScaleUpRate * base), current ?? 0);
  const fewest = Math.min(Math.floor(base / maxScaleDownRate), current ?? Infinity);
  if (choice.pods >= fewest && choice.pods <= most) return choice;
  const [pods, rule, rate] =
    choice.pods > most
      ? ([most, 'max-scale-up-rate', maxScaleUpRate] as const)
      : ([fewest, 'max-scale-down-rate', maxScaleDownRate] as const);
  return overrule(choice, pods, rule, `${rule} is ${rate} and ${ready} ${ready === 1 ? 'is' : 'are'} ready`);
}

export function raiseToActivationScale(choice: Choice, { activationScale }: Settings): Choice {
  if (choice.pods >= activationScale) return choice;
  return overrule(choice, activationScale, 'activation-scale', `activation-scale is ${activationScale}`);
}

/** Files the choice in `history`, and raises it to the highest count filed during scale-down-delay. */
export function delayScaleDown(
  choice: Choice,
  history: DelayHistory,
  nowMs: number,
  slotMs: number,
  { scaleDownDelayMs }: Settings,
): Choice {
  const slot = Math.floor(nowMs / slotMs);
  const slots = Math.ceil(scaleDownDelayMs / slotMs);
  while (history[0] && slot - history[0][0] >= slots) history.shift();
  if (slots === 0) return choice;
  while ((history.at(-1)?.[1] ?? Infinity) <= choice.pods) history.pop();
  if (history.at(-1)?.[0] !== slot) history.push([slot, choice.pods]);
  const [peakSlot = slot, peak = 0] = history[0] ?? [];
  if (peak <= choice.pods) return choice;
  const cause = `that many were wanted within the scale-down-delay of ${formatDuration(scaleDownDelayMs)}`;
  return overrule(choice, peak, 'scale-down-delay', cause, (peakSlot + slots) * slotMs);
}

/** Replaces a choice. The reason keeps what the load itself asked for. */
export function overrule(
  choice: Choice,
  pods: number,
  rule: Choice['rule'],
  cause: string,
  holdsUntilMs?: number,
): Choice {
  const finding = choice.finding ?? choice.reason;
  const because = `${podsText(pods)}, because ${cause}`;
  const reason = finding
    ? `${because}; ${finding.charAt(0).toLowerCase()}${finding.slice(1)}`
    : `${because}.`;
  return { pods, rule, reason, finding, holdsUntilMs };
}
