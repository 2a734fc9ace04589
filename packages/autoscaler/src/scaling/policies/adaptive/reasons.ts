import { formatDuration } from '@tidegate/shared/settings';
import type { Choice, PolicyConfig } from '../../policy.ts';
import { amountText, podsText } from '../../words.ts';
import type { Ceiling } from './ceiling.ts';
import type { Demand } from './demand.ts';
import type { Rates } from './rates.ts';
import type { Queue } from './sizing.ts';

function secondsText(seconds: number): string {
  return seconds < 1 ? `${amountText(seconds * 1000)}ms` : `${amountText(seconds)}s`;
}

function demandText({ basis, mean, lately }: Demand, rates: Rates, { metric }: PolicyConfig): string {
  if (mean === 0 && lately === 0) return 'no requests are arriving';
  if (basis === 'in-flight')
    return `${amountText(mean)} requests are in flight and too few have ended to know how long they take`;
  if (basis === 'closed-loop') return `the same ${Math.round(mean)} callers keep asking again`;
  const arriving = `${amountText(rates.perSecond)} requests a second arrive`;
  if (metric === 'rps') return arriving;
  const drift = lately > mean * 1.01 ? ` (lately ${amountText(lately)})` : '';
  return `${arriving} and take ${secondsText(rates.serviceSeconds ?? 0)} each, a demand of ${amountText(mean)} at once${drift}`;
}

export function demandChoice(
  pods: number,
  needed: number,
  demand: Demand,
  rates: Rates,
  config: PolicyConfig,
): Choice {
  const sizing = `the target is ${amountText(config.target, config.measure)} a pod`;
  const room = needed > Math.ceil(demand.lately / config.target) ? ' with room for random arrivals' : '';
  const kept = pods > needed ? `; ${podsText(needed)} would do, but the difference may be chance` : '';
  return {
    pods,
    rule: 'demand',
    reason: `${podsText(pods)}, because ${demandText(demand, rates, config)}, and ${sizing}${room}${kept}`,
  };
}

export function burstChoice(pods: number, memorySeconds: number, startSeconds: number): Choice {
  const memory = formatDuration(memorySeconds * 1000);
  const cause = `the load needed as many in the last ${memory} and a pod takes ${secondsText(startSeconds)} to start`;
  return { pods, rule: 'burst-headroom', reason: `${podsText(pods)}, because ${cause}` };
}

export function surgeChoice(pods: number, running: number, { target }: PolicyConfig): Choice {
  const cause = `${amountText(running)} requests are running, more than the arrival rate explains`;
  return {
    pods,
    rule: 'surge',
    reason: `${podsText(pods)}, because ${cause}, and the target is ${amountText(target)} a pod`,
  };
}

export function heldChoice(pods: number, holdsUntilMs: number): Choice {
  const reason = `${podsText(pods)}, because running requests needed as many a moment ago`;
  return { pods, rule: 'surge', reason, holdsUntilMs };
}

export function backlogChoice(
  pods: number,
  { waiting, serviceSeconds, demand, startSeconds }: Queue,
): Choice {
  const queue = `${amountText(waiting)} requests of ${secondsText(serviceSeconds)} each are waiting`;
  const cause = `${queue}, the demand is ${amountText(demand.mean)} at once, and a pod takes ${secondsText(startSeconds)} to start`;
  return { pods, rule: 'backlog', reason: `${podsText(pods)}, because ${cause}` };
}

export function ceilingChoice(
  pods: number,
  wanted: number,
  { before, after, retryAtMs }: Ceiling,
  nowMs: number,
): Choice {
  const [then, now] = [before, after].map(
    (measured) => `${amountText(measured.perSecond)} requests a second with ${podsText(measured.pods)}`,
  );
  const cause = `more pods did not raise throughput (${then}, ${now}), so something that they share is the limit`;
  const choice: Choice = {
    pods,
    rule: 'throughput-limit',
    reason: `${podsText(pods)}${pods < wanted ? ` and not ${wanted}, because` : ', but'} ${cause}`,
  };
  return nowMs < retryAtMs ? { ...choice, holdsUntilMs: retryAtMs } : choice;
}
