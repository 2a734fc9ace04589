import { settingsOf } from '@tidegate/shared/settings';
import t from 'tap';
import { addSample, lastStretch } from '../../src/scaling/policies/adaptive/history.ts';
import { slotsFor } from '../../src/scaling/policies/adaptive/statistics.ts';
import { Scaler } from '../../src/scaling/scaler.ts';
import { TurnCounter } from '../../src/simulate/model/result.ts';
import { simulate } from '../../src/simulate/model/simulation.ts';
import { behindDatabase, closedLoop, trafficOf } from '../../src/simulate/model/traffic.ts';
import { SHAPES, traceOfShape } from '../../src/simulate/trace/shapes.ts';
import { traceOf } from '../../src/simulate/trace/trace.ts';

const LIMIT = 'container-concurrency';
t.setTimeout(120_000);

function run(traffic, values, podStartSeconds = 1) {
  const log: any[] = [];
  const settings = settingsOf({ policy: 'adaptive', 'min-scale': 1, ...values });
  const onDecision = (second, decision) => log.push({ second, ...decision });
  const { summary } = simulate(traffic, { settings, podStartSeconds, onDecision });
  return { ...summary, log, at: (second) => log.findLast((entry) => entry.second <= second) };
}

function poisson(peakPerSecond, durationSeconds, lengthSeconds, shape: any = SHAPES.steady) {
  return trafficOf(
    traceOfShape(shape, { peakPerSecond, durationSeconds, lengthSeconds, spread: 'exponential', seed: 7 }),
  );
}

function clients(count, seconds, fromSeconds = 10.3, lengthSeconds = 60) {
  return closedLoop({ clients: count, fromSeconds, lengthSeconds, duration: () => seconds });
}

function sample(second, arrivals, concurrency = arrivals) {
  const load = {
    concurrency,
    queued: 0,
    arrivals,
    completions: arrivals,
    serviceSeconds: concurrency,
    waitSeconds: 0,
    rejections: 0,
  };
  return { second, load, complete: true };
}

t.test('slots follow Erlang C', async (t) => {
  // A demand of 10 waits with a probability of 0.174 at 14 slots, 0.102 at 15 and 0.057 at 16.
  t.same(
    [0.18, 0.11, 0.1].map((share) => slotsFor(10, 1, 0, share)),
    [14, 15, 16],
  );
  t.equal(slotsFor(10, 0.001, 0.5, 0.1), 11, 'short requests need little room');
});

t.test('the history is bounded, loses nothing recent and takes corrections', async (t) => {
  const history = { blocks: [], newest: [] };
  for (let second = 0; second < 10_000; second++) addSample(history, sample(second, 2));
  addSample(history, sample(9998, 12));
  const { seconds, arrivals } = lastStretch(history, 1800);
  t.ok(history.blocks.length <= 45);
  t.ok(seconds > 1500);
  t.equal(arrivals, 2 * seconds + 10);
});

t.test('50 clients at target 10 get 5 pods before the second ends, and no more than 6', async (t) => {
  for (const values of [{ target: 10 }, { [LIMIT]: 10 }]) {
    const { at, peakPods } = run(clients(50, 0.1), values);
    t.equal(at(10.5).desired, 5);
    t.ok(peakPods <= 6 && at(59).desired >= 5, `peak ${peakPods}`);
  }
});

t.test('clients that move to a new pod are not counted twice', async (t) => {
  const scaler = new Scaler(settingsOf({ policy: 'adaptive', target: 10 }), { nowMs: 0, isNew: true });
  const pods = { ready: 5, starting: 0, requested: 5 };
  for (let second = 0; second < 5; second++) {
    scaler.record(sample(second, 500, 50));
    scaler.decide({ nowMs: (second + 1) * 1000, pods });
  }
  scaler.surge(5200, { inFlight: 90, waiting: 0 });
  t.equal(scaler.decide({ nowMs: 5200, pods }).desired, 5);
  t.ok(scaler.surge(5400, { inFlight: 150, waiting: 0 }));
  t.match(scaler.decide({ nowMs: 5400, pods }), { desired: 15, rule: 'surge' });
});

t.test('the pods of a surge are not cancelled when its callers falter', async (t) => {
  const quick = Array.from({ length: 400 }, (_, index) => index / 10);
  const times = [...quick, ...Array(45).fill(10.33)];
  const later = run(
    trafficOf(
      traceOf(
        times,
        times.map(() => 0.1),
      ),
    ),
    { target: 10 },
    5,
  ).at;
  t.same(
    [20, 39].map((second) => later(second).desired),
    [5, 1],
  );
});

t.test('clients that wait for their answers are not mistaken for light load', async (t) => {
  t.ok(run(clients(100, 0.1), { [LIMIT]: 4 }, 20).at(50).desired >= 25);
});

t.test('a batch gets a pod for each request, and no more', async (t) => {
  const times = [10, 40].flatMap((second) => Array(10).fill(second + 0.2));
  const { at, peakPods } = run(
    trafficOf(
      traceOf(
        times,
        times.map(() => 5),
      ),
    ),
    { [LIMIT]: 1 },
  );
  t.equal(at(10.5).desired, 10);
  t.ok(at(40.5).desired >= 9);
  t.ok(peakPods <= 15, `peak ${peakPods}`);
});

t.test('connections that stay open are counted, and released when they close', async (t) => {
  const opened = Array.from({ length: 80 }, (_, index) => 30 + index);
  const quick = Array.from({ length: 6000 }, (_, index) => index / 10);
  for (const values of [{ target: 10 }, { [LIMIT]: 10 }]) {
    for (const others of [[], quick]) {
      const durations = [...opened.map((second) => 400 - second), ...others.map(() => 0.05)];
      const { at } = run(
        trafficOf(traceOf([...opened, ...others], durations, { lengthSeconds: 600 })),
        values,
      );
      t.ok(at(300).desired >= 8 && at(300).desired <= 12, `${at(300).desired} pods for 80 connections`);
      t.ok(at(590).desired <= 2, `${at(590).desired} pods afterwards`);
    }
  }
});

t.test('rps is followed up and down', async (t) => {
  const { at } = run(poisson(95, 0.01, 400, SHAPES.step), { metric: 'rps', target: 10 });
  t.ok(at(103).desired >= 9);
  t.ok([10, 11, 12].includes(at(290).desired));
  t.ok(at(340).desired <= 2);
});

t.test('an idle Service reaches zero', async (t) => {
  const load = () => poisson(20, 1, 600, (at) => Number(at < 0.1));
  t.equal(run(load(), { 'min-scale': 0, [LIMIT]: 4, window: '6s' }, 1).at(90).desired, 0);
  t.equal(run(load(), { 'min-scale': 0, [LIMIT]: 4 }, 120).at(599).desired, 0);
});

t.test('half an hour of steady load changes direction at most twice', async (t) => {
  for (const [rate, seconds, values, start] of [
    [20, 1, { [LIMIT]: 4 }, 2],
    [5, 8, { [LIMIT]: 4 }, 30],
    [0.3, 2, { [LIMIT]: 1 }, 2],
    [25, 2, { target: 10 }, 10],
  ] as const) {
    const settled = run(poisson(rate, seconds, 2100), values, start).log.filter(
      ({ second }) => second > 300 && second < 2100,
    );
    const counter = new TurnCounter();
    for (const { desired, pods } of settled) counter.add(desired - pods.requested);
    t.ok(counter.turns <= 2, `${counter.turns} turns at ${rate} a second`);
  }
});

t.test('slow pods do not make it overshoot as knative does', async (t) => {
  const [adaptive, knative] = ['adaptive', 'knative'].map((policy) =>
    run(poisson(30, 2, 900, SHAPES['double-spike']), { policy, [LIMIT]: 4 }, 30),
  );
  t.ok(adaptive.podSeconds < knative.podSeconds / 2);
  t.ok(adaptive.waitP95Seconds! <= knative.waitP95Seconds!);
});

t.test('pods that do not raise throughput stop being added', async (t) => {
  for (const values of [{ [LIMIT]: 4 }, { target: 4 }]) {
    const overload = () => behindDatabase(poisson(60, 0.2, 200), 8);
    const { log, peakPods, at } = run(overload(), values);
    t.match(at(190), { rule: 'throughput-limit', reason: /did not raise throughput/ });
    t.ok(peakPods < run(overload(), { ...values, policy: 'standard' }).peakPods / 10, `peak ${peakPods}`);
    t.ok(log.find(({ rule }) => rule === 'throughput-limit').second < 20);
  }
});

t.test('clients behind a slow database are told why', async (t) => {
  const { at } = run(behindDatabase(clients(60, 0.1), 4), { [LIMIT]: 2 });
  t.equal(at(40).rule, 'throughput-limit');
});

t.test('requests that merely get slower still get their pods', async (t) => {
  const trace = traceOfShape(SHAPES.steady, {
    peakPerSecond: 30,
    durationSeconds: 0.2,
    lengthSeconds: 300,
    spread: 'exponential',
    seed: 7,
  });
  trace.durationSeconds = trace.durationSeconds.map((seconds, index) =>
    trace.arrivalSeconds[index]! > 100 ? 10 * seconds : seconds,
  );
  const { at, log } = run(trafficOf(trace), { [LIMIT]: 4 }, 5);
  t.ok(at(130).desired >= 15);
  t.notOk(log.some(({ rule }) => rule === 'throughput-limit'));
});
