import { settingsOf } from '@tidegate/shared/settings';
import t from 'tap';
import { changes, Service } from './service.ts';

const QUERY = { metric: 'prometheus', query: 'q', target: 100 };
const QUEUE = { metric: 'rabbitmq', queue: 'tasks', target: 100 };

t.test('a query is exact, and an unknown one holds the count and says why', async (t) => {
  const service = new Service(QUERY);
  t.same(changes(service.run(100, (index) => (index % 5 ? {} : { readings: { prometheus: 700.2 } }))), [8]);
  t.same(changes(service.run(200, { readings: { prometheus: { unknown: 'the result is empty' } } })), [8]);
  t.has(service.last, { rule: 'unknown-load', stable: null, metrics: [{ unknown: 'the result is empty' }] });
  t.equal(service.last.reason, '8 pods, because the prometheus metric is unknown (the result is empty).');
});

t.test('another query starts with an empty window', async (t) => {
  const service = new Service(QUERY);
  service.run(100, { readings: { prometheus: 300 } });
  service.set({ query: 'other' });
  t.same(service.run(1, { readings: { prometheus: 450 } }), [5]);
});

t.test('a queue wakes its workers in full, and keeps one while a message is left', async (t) => {
  const service = new Service(QUEUE, { pods: 0 });
  t.same(changes(service.run(100, { readings: { rabbitmq: 0 } })), [0]);
  t.same(service.run(1, { readings: { rabbitmq: 1000 } }), [10]);
  t.equal(service.run(500, { readings: { rabbitmq: 1 } }).at(-1), 1);
  t.equal(service.run(61, { readings: { rabbitmq: 0 } }).at(-1), 0);
});

t.test('of several metrics the largest count wins, and an unknown one blocks only lowering', async (t) => {
  const service = new Service({ target: 10, 'extra-metrics': 'cpu=80%, rps=600/min' });
  service.run(200, { concurrency: 20, arrivals: 30, readings: { cpu: 400 } });
  t.match(service.last, {
    desired: 5,
    metric: 'cpu',
    reason: /cpu of 400%/,
    metrics: [{ wanted: 2 }, { wanted: 5 }, { wanted: 3 }],
  });
  const readings = { cpu: { unknown: 'no metrics' } };
  t.same(changes(service.run(200, { concurrency: 1, readings })), [5]);
  service.run(10, { arrivals: 120, readings });
  t.match(service.last, { desired: 12, metric: 'rps', reason: /600\/min a pod/ });
});

t.test('what idle pods use does not keep them from zero, but real work does', async (t) => {
  const service = new Service({ target: 10, 'extra-metrics': 'cpu=80%,memory=100Mi' });
  const idle = () => ({ readings: { cpu: 2 * service.ready, memory: 90 * service.ready } });
  t.equal(service.run(100, () => ({ ...idle(), concurrency: 40 })).at(-1), 4);
  t.equal(service.run(200, { readings: { cpu: 150, memory: 100 } }).at(-1), 2);
  t.equal(service.run(200, idle).at(-1), 0);
  t.equal(service.wake(500).desired, 1);
});

t.test('a request in flight keeps a pod whatever the metric says', async (t) => {
  const service = new Service({ metric: 'rps' });
  service.run(200, 1);
  t.has(service.last, { desired: 1, rule: 'recent-requests' });
});

t.test('settings that do not fit their metric are refused', async (t) => {
  for (const [values, message] of [
    [{ target: '80%' }, /target is "80%", but for the concurrency metric/],
    [{ 'extra-metrics': 'cpu=512Mi' }, /for the cpu metric it must be like 80% or 500m/],
    [{ 'extra-metrics': 'concurrency=5' }, /already measured/],
    [{ 'extra-metrics': 'disk=5' }, /METRIC=TARGET/],
    [{ metric: 'memory' }, /needs a target/],
    [{ metric: 'prometheus' }, /needs the setting query/],
    [{ 'extra-metrics': 'rabbitmq=5' }, /needs the setting queue/],
    [{ ...QUEUE, queue: '..' }, /name of a queue/],
    [{ ...QUERY, 'prometheus-source': 'http://example.test' }, /not an address/],
    [{ 'sidecar-memory-request': '1Gi' }, /at most sidecar-memory-limit/],
    [{ 'sidecar-cpu-request': '0.5', 'sidecar-cpu-limit': '100m' }, /at most sidecar-cpu-limit/],
  ] as const)
    t.throws(() => settingsOf(values), message);
});
