import { closest, distance } from 'fastest-levenshtein';

/** The candidate that `typed` is probably a slip for. */
export function nearest(typed: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const best = closest(typed.toLowerCase(), candidates);
  return distance(typed.toLowerCase(), best) <= Math.max(2, best.length / 3) ? best : undefined;
}
