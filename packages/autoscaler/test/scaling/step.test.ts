import { settingsOf } from '@tidegate/shared/settings';
import t from 'tap';
import { changes, Service } from './service.ts';

const REQUESTS = {
  policy: 'step',
  metric: 'rps',
  'step-up-threshold': '10/min',
  'step-down-threshold': '2/min',
  'max-scale': 2,
};
const CPU = { policy: 'step', metric: 'cpu', 'step-up-threshold': '80%', 'step-down-threshold': '60%' };

const everyNth = (seconds: number) => (index: number) => ({ arrivals: index % seconds === 0 ? 1 : 0 });
const cpu = (total: number) => ({ readings: { cpu: total } });

t.test('over 10 requests a minute adds one, under 2 removes one, at most 2', async (t) => {
  const service = new Service(REQUESTS);
  t.same(changes(service.run(300, everyNth(6))), [1], '10 a minute is not over 10');
  t.same(changes(service.run(300, everyNth(5))), [1, 2]);
  t.same(changes(service.run(300, everyNth(1))), [2]);
  t.equal(service.last.rule, 'max-scale');
  t.same(changes(service.run(300, everyNth(12))), [2], '2.5 a pod is between the thresholds');
  t.same(changes(service.run(300, everyNth(30))), [2, 1]);
  t.same(changes(service.run(300, 0)), [1, 0]);
  service.wake(300);
  t.same(changes(service.run(100, everyNth(20))), [1], 'the first request is not a high rate');
});

t.test('CPU over 80% adds and under 60% removes', async (t) => {
  const service = new Service(CPU);
  t.same(changes(service.run(100, cpu(79))), [1]);
  t.same(changes(service.run(200, cpu(230))), [2, 3]);
  t.same(changes(service.run(300, cpu(185))), [3]);
  t.same(changes(service.run(300, cpu(130))), [3, 2]);
  t.same(changes(service.run(400, cpu(0))), [2, 1], 'CPU alone cannot wake a Service, so a pod stays');
});

t.test('no pod is removed if that would push the rest over the upper threshold', async (t) => {
  const service = new Service(CPU, { pods: 2 });
  t.same(changes(service.run(300, cpu(100))), [2]);
  t.match(service.last.reason, 'one pod fewer would push the rest above 80%');
  const many = new Service({ ...CPU, 'step-down-pods': 5 }, { pods: 6 });
  t.same(changes(many.run(300, cpu(200))), [6, 3]);
});

t.test('a step waits for its threshold to be passed long enough, and for its cooldown', async (t) => {
  const service = new Service({
    ...CPU,
    'step-up-after': '10s',
    'step-up-cooldown': '30s',
    'step-up-pods': 2,
  });
  const counts = service.run(80, cpu(1000));
  t.same(
    [3, 5, 7].map((pods) => counts.indexOf(pods)),
    [10, 40, 70],
  );
});

t.test('a second wave during the scale-down cooldown is answered at once', async (t) => {
  const service = new Service({ ...CPU, 'step-up-cooldown': '10m', 'step-down-cooldown': '10m' });
  service.run(10, cpu(150));
  while (service.requested === 2) service.run(1, cpu(30));
  t.same(service.run(1, cpu(400)), [2]);
  t.equal(service.last.rule, 'step-up');
});

t.test('unknown data and scale-down-delay hold a step back without losing it', async (t) => {
  const service = new Service({ ...CPU, 'scale-down-delay': '100s' }, { pods: 2 });
  service.run(5, cpu(10));
  t.same(changes(service.run(200, { readings: { cpu: { unknown: 'no metrics' } } })), [2]);
  t.same(changes(service.run(200, cpu(10))), [2, 1]);
});

t.test('thresholds that are missing, overlap or differ in unit are refused', async (t) => {
  t.throws(() => settingsOf({ policy: 'step' }), /needs both/);
  t.throws(
    () => settingsOf({ ...CPU, 'step-down-threshold': '80%' }),
    /overlap.*80%.*below step-up-threshold/,
  );
  t.throws(() => settingsOf({ ...REQUESTS, 'step-down-threshold': '1' }), /overlap/);
  t.throws(() => settingsOf({ ...CPU, 'step-down-threshold': '100m' }), /same unit/);
});
