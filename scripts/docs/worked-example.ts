import { Scaler } from '../../packages/autoscaler/src/scaling/scaler.ts';
import type { Decision } from '../../packages/autoscaler/src/scaling/types.ts';
import { drawPlot } from '../../packages/autoscaler/src/simulate/report/plot.ts';
import { emptyLoad } from '../../packages/shared/src/load.ts';
import { settingsOf } from '../../packages/shared/src/settings/index.ts';

const TARGET = 10;
const POD_START_SECONDS = 5;
const [FIRST_SECOND, LAST_SECOND] = [-60, 180];

function loadAt(second: number): number {
  if (second < 20) return 10;
  return second < 100 ? 50 : 0;
}

/** The decisions in the example of docs/scaling.md, one for each second from 0. */
export function exampleDecisions(): Decision[] {
  const scaler = new Scaler(settingsOf({ target: TARGET }), { nowMs: FIRST_SECOND * 1000, isNew: true });
  const decisions: Decision[] = [];
  for (let second = FIRST_SECOND; second < LAST_SECOND; second += 1) {
    const requested = decisions.at(-1)?.desired ?? 1;
    const ready = Math.min(requested, decisions.at(-POD_START_SECONDS)?.desired ?? 1);
    scaler.record({ second, complete: true, load: { ...emptyLoad(), concurrency: loadAt(second) } });
    decisions.push(
      scaler.decide({ nowMs: (second + 1) * 1000, pods: { ready, requested, starting: requested - ready } }),
    );
  }
  return decisions.filter(({ atMs }) => atMs >= 0);
}

export function examplePlot(): string {
  const decisions = exampleDecisions();
  const points = (value: (decision: Decision) => number | null): [number, number | null][] =>
    decisions.map((decision) => [decision.atMs / 1000, value(decision)]);
  return drawPlot({
    kind: 'lines',
    title: 'A step from 10 to 50 requests at target 10',
    xLabel: 'Seconds',
    valueLabel: 'Requests in flight',
    height: 340,
    lines: [
      {
        name: 'Desired pods × target',
        points: points(({ desired }) => desired * TARGET),
        step: true,
        filled: true,
      },
      { name: 'Panic average (6 s)', points: points(({ panic }) => panic), dashed: true },
      { name: 'Stable average (60 s)', points: points(({ stable }) => stable) },
    ],
  });
}
