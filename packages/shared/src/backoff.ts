export interface Backoff {
  firstMs: number;
  maxMs: number;
}

/**
 * The wait before retry number `attempt`, counted from 0. It doubles up to `maxMs`, and its upper half is
 * random so that many clients that failed together do not return together.
 */
export function backoffMs(
  { firstMs, maxMs }: Backoff,
  attempt: number,
  random: () => number = Math.random,
): number {
  const ceilingMs = Math.min(maxMs, firstMs * 2 ** attempt);
  return (ceilingMs * (1 + random())) / 2;
}
