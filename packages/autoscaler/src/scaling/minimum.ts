import { cronIn, type Period, type Settings } from '@tidegate/shared/settings';
import { secondOf } from './arithmetic.ts';

/** The fewest pods that the settings allow from one moment until a period starts or ends. */
export interface Minimum {
  pods: number;
  rule: 'min-scale' | 'schedule';
  cause: string;
  /** The end of the period that asks for `pods`. */
  untilMs?: number;
  fromMs: number;
  changesAtMs: number;
}

export function minimumAt(nowMs: number, { minScale, schedule }: Settings): Minimum {
  const minimum: Minimum = {
    pods: minScale,
    rule: 'min-scale',
    cause: `min-scale is ${minScale}`,
    fromMs: nowMs,
    changesAtMs: Infinity,
  };
  for (const period of schedule) {
    const start = around(nowMs, period.start, period);
    const end = around(nowMs, period.end, period);
    minimum.changesAtMs = Math.min(minimum.changesAtMs, start.nextMs, end.nextMs);
    if (start.lastMs <= end.lastMs || period.pods <= minimum.pods) continue;
    minimum.pods = period.pods;
    minimum.rule = 'schedule';
    minimum.cause = `the schedule keeps ${period.pods} from "${period.start}" to "${period.end}" in ${period.zone}`;
    minimum.untilMs = end.nextMs;
  }
  return minimum;
}

/** The latest match that is not after `nowMs`, and the first that is. */
function around(nowMs: number, pattern: string, { zone }: Period): { lastMs: number; nextMs: number } {
  const cron = cronIn(pattern, zone);
  const secondMs = secondOf(nowMs) * 1000;
  return {
    lastMs: cron.previousRuns(1, new Date(secondMs + 1000))[0]?.getTime() ?? -Infinity,
    nextMs: cron.nextRun(new Date(secondMs))?.getTime() ?? Infinity,
  };
}
