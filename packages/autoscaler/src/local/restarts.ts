import { backoffMs } from '@tidegate/shared/backoff';

const BACKOFF = { firstMs: 250, maxMs: 30_000 };
/** A process that served for this long was not in a crash loop. */
const HEALTHY_AFTER_MS = 10_000;

export interface Restart {
  /** Failures in a row, this one included. */
  failures: number;
  delayMs: number;
}

export function planRestart(earlierFailures: number, servedMs: number, random?: () => number): Restart {
  const attempt = servedMs >= HEALTHY_AFTER_MS ? 0 : earlierFailures;
  return { failures: attempt + 1, delayMs: Math.round(backoffMs(BACKOFF, attempt, random)) };
}

export function describeDelay({ delayMs }: Restart): string {
  return `${(delayMs / 1000).toFixed(1)}s`;
}
