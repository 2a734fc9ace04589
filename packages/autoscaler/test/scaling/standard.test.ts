import t from 'tap';
import { changes, Service } from './service.ts';

function settled(load: number, values = {}): Service {
  const service = new Service({ target: 10, ...values });
  service.run(200, load);
  return service;
}

t.test('noise is forgiven by the smaller of half a request and 0.05 pods', async (t) => {
  for (const [target, load, pods] of [
    [10, 50, 5],
    [10, 50.5, 5],
    [10, 50.51, 6],
    [1, 5.05, 5],
    [1, 5.06, 6],
    [100, 500.5, 5],
    [100, 500.6, 6],
    [100, 0.0001, 1],
    [0.1, 0.3, 3],
  ] as const)
    t.equal(settled(load, { target }).last.desired, pods, `${load} at ${target}`);
  t.equal(
    settled(50).last.reason,
    'Average concurrency of 50 in the 60s stable window, at 10 a pod, needs 5 pods.',
  );
});

t.test('utilization and container-concurrency lower the target', async (t) => {
  t.equal(settled(50, { 'target-utilization-percentage': 50 }).last.desired, 10);
  t.equal(settled(50, { 'container-concurrency': 2 }).last.desired, 25);
});

t.test('1.9 times the target is no panic, and 2 times is', async (t) => {
  for (const [load, mode] of [
    [57, 'stable'],
    [60, 'panic'],
  ] as const) {
    const service = settled(30);
    service.frozen = true;
    service.run(6, load);
    t.equal(service.last.mode, mode);
  }
});

t.test('nothing is removed in panic, which ends 60 s after the threshold was last reached', async (t) => {
  const service = settled(10);
  t.same(service.run(1, 310), [6]);
  const holdsUntilMs = (service.second + 60) * 1000;
  t.same(changes(service.run(59, 0)), [6]);
  t.has(service.last, { mode: 'panic', rule: 'panic-hold', holdsUntilMs });
  t.same(service.run(4, 0), [3, 1, 0, 0]);
  t.equal(service.last.mode, 'stable');
});

t.test('a second spike right after a scale-down is answered as fast as the first', async (t) => {
  for (const base of [0, 10]) {
    const service = settled(base, { 'scale-down-delay': '10s' });
    const rest = service.requested;
    const first = service.run(8, 100);
    while (service.requested > rest) service.run(1, base);
    t.same(service.run(8, 100), first, `from ${rest}`);
    t.equal(first.at(-1), 10);
  }
});

t.test('a wake', async (t) => {
  t.test('asks for a pod at once, and its partial second does not distort the average', async (t) => {
    const service = settled(0);
    t.has(service.wake(700), { desired: 1, rule: 'wake' });
    t.same(changes(service.run(100, (index) => (index === 0 ? 15 : 50))), [2, 5]);
  });
  t.test('keeps activation-scale for a window after one short request', async (t) => {
    const service = settled(0, { 'activation-scale': 3 });
    t.equal(service.wake(990).desired, 3);
    const counts = service.run(70, (index) => (index === 0 ? 0.001 : 0));
    t.same([changes(counts), counts.indexOf(1)], [[3, 1, 0], 60]);
  });
  t.test('above zero forgets nothing', async (t) => {
    const service = settled(50);
    t.has(service.wake(500), { desired: 5, stable: 50 });
  });
  t.test('leaves a slow pod to start after its caller gave up, for ten minutes', async (t) => {
    const service = settled(0, { window: '6s', 'wake-timeout': '10s' });
    service.frozen = true;
    service.wake(500);
    t.same(changes(service.run(599, 0)), [1]);
    t.equal(service.last.rule, 'pod-starting');
    t.equal(service.run(3, 0).at(-1), 0);
  });
});

t.test(
  'after a restart nothing is removed until the window is known, but raising works at once',
  async (t) => {
    const idle = new Service({ target: 10 }, { pods: 8, isNew: false });
    t.same(changes(idle.run(59, 10)), [8]);
    t.match(idle.last, { rule: 'warming-up', reason: /only 59s of the 60s window/ });
    t.same(idle.run(3, 10), [4, 2, 1]);
    t.same(new Service({ target: 10 }, { pods: 8, isNew: false }).run(1, 120), [12]);
  },
);

t.test('a new Service uses its young window, but keeps its last pod for a whole one', async (t) => {
  const counts = new Service({ target: 10 }, { pods: 4 }).run(61, 0);
  t.same([counts.slice(0, 3), counts.indexOf(0)], [[2, 1, 1], 59]);
});

t.test('missing data', async (t) => {
  for (const [name, gap] of Object.entries({
    'a silent source': { concurrency: 5, complete: false },
    'no sample at all': { silent: true },
    'traffic that passes the sidecars by': { blind: 'the targetPort is numeric' },
  })) {
    t.test(`${name} is not idleness`, async (t) => {
      const service = settled(50);
      t.same(changes(service.run(300, gap)), [5]);
      t.equal(service.last.rule, 'unknown-load');
      const counts = service.run(40, 10);
      t.ok(counts.indexOf(2) >= 29, 'half a window must be whole again');
      t.equal(counts.at(-1), 1);
    });
  }
  t.test('a lower bound may raise', async (t) => {
    t.equal(settled(10).run(6, { concurrency: 80, complete: false }).at(-1), 8);
  });
  t.test('a short gap blocks lowering only while it lasts', async (t) => {
    const service = settled(41);
    t.same(service.run(3, { concurrency: 0.5, complete: false }), [5, 5, 5]);
    t.same(service.run(1, 0), [4]);
  });
  t.test('min-scale and max-scale hold without any', async (t) => {
    t.same(new Service({ 'min-scale': 3 }).run(1, { silent: true }), [3]);
    t.same(new Service({ 'max-scale': 3 }, { pods: 9, isNew: false }).run(1, { silent: true }), [3]);
  });
});

t.test('a later sample for the same second replaces the first', async (t) => {
  for (const policy of ['standard', 'knative']) {
    const service = new Service({ target: 10, policy });
    service.run(1, { concurrency: 4, complete: false });
    service.second -= 1;
    service.run(4, 10);
    t.has(service.last, { stable: 10, desired: policy === 'knative' ? 2 : 1 }, policy);
  }
});

t.test('bounds name themselves', async (t) => {
  const up = settled(10, { 'max-scale-up-rate': 2 });
  t.same(up.run(3, 1000), [2, 4, 8]);
  t.equal(up.last.rule, 'max-scale-up-rate');
  t.equal(
    settled(50, { 'max-scale': 3 }).last.reason,
    '3 pods, because max-scale is 3; average concurrency of 50 in the 60s stable window, at 10 a pod, needs 5 pods.',
  );
  t.has(settled(0, { 'min-scale': 2 }).last, { desired: 2, rule: 'min-scale' });
  t.has(settled(1, { 'activation-scale': 4 }).last, { desired: 4, rule: 'activation-scale' });
  t.has(settled(50, { paused: true }).last, { desired: 1, rule: 'paused', metrics: [{ wanted: 5 }] });
  t.equal(settled(50, { 'dry-run': true }).last.desired, 5);
});

t.test('scale-down-delay and the retention period postpone by their length', async (t) => {
  const secondsToZero = (values: object) => settled(5, values).run(200, 0).indexOf(0);
  t.equal(secondsToZero({}), 59);
  t.equal(secondsToZero({ 'scale-down-delay': '30s' }), 88);
  t.ok([89, 90].includes(secondsToZero({ 'scale-to-zero-pod-retention-period': '30s' })));
});

t.test('initial-scale is reached once, and not after a restart', async (t) => {
  t.same(changes(new Service({ 'initial-scale': 3 }).run(100, 1)), [3, 1]);
  t.same(changes(new Service({ 'initial-scale': 3 }, { isNew: false }).run(100, 1)), [1]);
});

t.test('settings change while running', async (t) => {
  const service = settled(10);
  service.run(6, 16);
  service.set({ window: '6s' });
  service.run(1, 16);
  t.equal(service.last.stable, 16);
  service.set({ window: '2m', target: 4 });
  t.same(service.run(1, 16), [4]);
  service.set({ metric: 'rps', target: '120/min' });
  t.same(service.run(1, { arrivals: 12 }), [6]);
});

t.test('weighted-exponential favours recent seconds without bias', async (t) => {
  const service = settled(50, { 'metric-aggregation-algorithm': 'weighted-exponential' });
  t.equal(service.last.desired, 5);
  t.equal(service.run(10, 10).at(-1), 2);
});

t.test('a clock that is set back is treated as a restart', async (t) => {
  const service = settled(50);
  service.second -= 3600;
  t.same(changes(service.run(55, 10)), [5]);
  t.equal(service.run(10, 10).at(-1), 1);
});
