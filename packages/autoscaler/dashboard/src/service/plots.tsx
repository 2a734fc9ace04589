import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { amount, metricPhrase, number } from '../../../src/client/explanation/words.ts';
import type { ServiceData } from '../data/api.ts';
import { Plot } from './plot.tsx';

const RANGES = { '2 min': 120, '5 min': 300, '10 min': 600 };
const MIN_SPAN_SECONDS = 30;

export function Plots({ timeline, detail: { metric, measure } }: ServiceData): JSX.Element {
  const [rangeSeconds, setRange] = useState(RANGES['5 min']);
  const { second, panicking, stable, panic, target, ready, desired, queued, waitSeconds } = timeline;
  const last = second.at(-1) ?? Math.floor(Date.now() / 1000);
  const knownSeconds = Math.max(MIN_SPAN_SECONDS, last - (second[0] ?? last));
  const time = { second, panicking, from: last - Math.min(rangeSeconds, knownSeconds), to: last };
  const capacity = ready.map((pods, index) => {
    const perPod = target[index] ?? null;
    return pods === null || perPod === null ? null : pods * perPod;
  });
  return (
    <section aria-label="History">
      <div class="toolbar">
        <span class="muted panic-key">Shaded: panic mode</span>
        <div class="choices pages" role="group" aria-label="Time shown">
          {Object.entries(RANGES).map(([label, seconds]) => (
            <button key={label} aria-pressed={seconds === rangeSeconds} onClick={() => setRange(seconds)}>
              {label}
            </button>
          ))}
        </div>
      </div>
      <div class="plots">
        <Plot
          key={measure}
          title="Load and capacity"
          unit={metricPhrase(metric)}
          time={time}
          format={(value) => amount(measure, value)}
          lines={[
            { label: 'Capacity', color: 'capacity', values: capacity, stepped: true, filled: true },
            { label: 'Panic average', color: 'panic', values: panic },
            { label: 'Stable average', color: 'stable', values: stable },
          ]}
        />
        <Plot
          title="Pods"
          time={time}
          format={number}
          wholeNumbers
          lines={[
            { label: 'Ready', color: 'capacity', values: ready, stepped: true, filled: true },
            { label: 'Desired', color: 'stable', values: desired, stepped: true, dashed: true },
          ]}
        />
        <Plot
          title="Queue depth"
          unit="requests"
          time={time}
          format={number}
          short
          lines={[{ label: 'Waiting', color: 'queue', values: queued, filled: true }]}
        />
        <Plot
          title="Wait"
          unit="for a slot or a pod"
          time={time}
          format={(seconds) => (seconds < 1 ? `${number(seconds * 1000)} ms` : `${number(seconds)} s`)}
          short
          lines={[{ label: 'Mean', color: 'queue', values: waitSeconds, filled: true }]}
        />
      </div>
    </section>
  );
}
