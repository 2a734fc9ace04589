import { settingsOf } from '@tidegate/shared/settings';
import { percentile, round } from '../../../packages/autoscaler/src/simulate/model/result.ts';
import { simulate } from '../../../packages/autoscaler/src/simulate/model/simulation.ts';
import { trafficOf } from '../../../packages/autoscaler/src/simulate/model/traffic.ts';
import type { Trace } from '../../../packages/autoscaler/src/simulate/trace/trace.ts';
import { type Outcome, sendOpenLoop } from './open-loop.ts';
import { type PodRecord, untilSettled, watchPods } from './pod-watch.ts';
import type { Target, Values } from './target.ts';

export interface Measurement {
  policy: string;
  requests: number;
  errors: number;
  latencyP50Seconds: number | null;
  latencyP95Seconds: number | null;
  peakReplicas: number;
  podSeconds: number;
  /** The median, which the simulation of the same load is given. Null if no pod started. */
  podStartSeconds: number | null;
  simulatedPodSeconds: number;
  pods: PodRecord['counts'];
  /** By the second in which the requests were due. */
  seconds: { requests: number; errors: number; latencyP95Seconds: number | null }[];
}

export async function measure(target: Target, trace: Trace, values: Values): Promise<Measurement> {
  const deployed = await target.deploy(values);
  try {
    await untilSettled(deployed.detailUrl, Number(values['min-scale']));
    const startMs = performance.now();
    const elapsed = (): number => (performance.now() - startMs) / 1000;
    const done = new AbortController();
    const [outcomes, pods] = await Promise.all([
      sendOpenLoop(deployed.url, trace, elapsed).finally(() => done.abort()),
      watchPods(deployed.detailUrl, elapsed, done.signal),
    ]);
    return summarize(outcomes, pods, trace, values);
  } finally {
    await deployed.remove();
  }
}

function summarize(outcomes: Outcome[], pods: PodRecord, trace: Trace, values: Values): Measurement {
  const settings = settingsOf(values);
  const podStartSeconds = quantile(pods.startSeconds, 0.5);
  const { summary } = simulate(trafficOf(trace), {
    settings,
    podStartSeconds: podStartSeconds ?? 0,
    drainQuietSeconds: settings.drainQuietPeriodMs / 1000,
  });
  const bySecond = Array.from({ length: Math.ceil(trace.lengthSeconds) }, (): Outcome[] => []);
  for (const outcome of outcomes) bySecond[Math.floor(outcome.second)]!.push(outcome);
  return {
    policy: settings.policy,
    ...tally(outcomes),
    latencyP50Seconds: latency(outcomes, 0.5),
    peakReplicas: Math.max(...pods.counts.map(({ replicas }) => replicas)),
    podSeconds: round(pods.podSeconds),
    podStartSeconds,
    simulatedPodSeconds: summary.podSeconds,
    pods: pods.counts,
    seconds: bySecond.map(tally),
  };
}

function tally(outcomes: Outcome[]): Measurement['seconds'][number] {
  const errors = outcomes.filter(({ ok }) => !ok).length;
  return { requests: outcomes.length, errors, latencyP95Seconds: latency(outcomes, 0.95) };
}

function latency(outcomes: Outcome[], share: number): number | null {
  return quantile(
    outcomes.filter(({ ok }) => ok).map(({ latencySeconds }) => latencySeconds),
    share,
  );
}

function quantile(values: number[], share: number): number | null {
  const value = percentile(Float64Array.from(values).sort(), share);
  return value === undefined ? null : round(value);
}
