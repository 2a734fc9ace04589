import type { Decision } from '../../../scaling/types.ts';

/** One Service's say in its workload's count. */
export interface Vote {
  decision: (Pick<Decision, 'desired'> & { pods: Pick<Decision['pods'], 'requested'> }) | undefined;
  /** `paused` or `dry-run`. */
  isHeld: boolean;
  /** Its callers would be caught by the activators. Always true of a worker. */
  mayBeZero: boolean;
}

/** The count to write, and the vote that asks for it. Undefined if the count is to stay. */
export function planScale<Cast extends Vote>(
  replicas: number,
  votes: readonly Cast[],
): { to: number; winner: Cast } | undefined {
  if (votes.some(({ isHeld }) => isHeld)) return undefined;
  let plan: { to: number; winner: Cast } | undefined;
  for (const vote of votes) {
    const to = countFor(replicas, vote);
    if (!plan || to > plan.to) plan = { to, winner: vote };
  }
  return plan?.to === replicas ? undefined : plan;
}

function countFor(replicas: number, { decision, mayBeZero }: Vote): number {
  if (!decision) return replicas;
  // Made for another count, so it has not weighed the limits on coming down from this one.
  if (decision.pods.requested !== replicas) return Math.max(decision.desired, replicas);
  return decision.desired === 0 && !mayBeZero ? Math.min(1, replicas) : decision.desired;
}
