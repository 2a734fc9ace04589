import t from 'tap';
import {
  add,
  createBuckets,
  exponentialAverage,
  isEmpty,
  linearAverage,
  resize,
} from '../../src/scaling/policies/knative/buckets.ts';
import { changes, Service } from './service.ts';

const KNATIVE = { policy: 'knative', target: 10, 'target-utilization-percentage': 100 };

function filled(length: number, values: Record<number, number>) {
  const buckets = createBuckets(length);
  for (const [second, value] of Object.entries(values)) add(buckets, Number(second), value);
  return buckets;
}

t.test('windows', async (t) => {
  const young = filled(6, { 0: 10, 1: 20 });
  t.same(
    [1, 3, 6, 7].map((second) => linearAverage(young, second)),
    [15, 15, 20, 0],
    'trailing silence is left out',
  );
  t.same(
    [7, 8].map((second) => isEmpty(young, second)),
    [false, true],
  );
  t.equal(linearAverage(filled(6, { 0: 10, 1: 20, 4: 30 }), 4), 12, 'a gap counts as zeros');
  t.equal(linearAverage(filled(6, { 0: 10, 6: 30 }), 6), 30, 'a window of silence starts afresh');

  const late = filled(6, { 10: 6 });
  add(late, 4, 100);
  add(late, 8, 3);
  t.equal(linearAverage(late, 10), 3, 'a late value counts while it is inside the window');

  const lone = filled(60, { 0: 10 });
  t.same(
    [0, 1].map((second) => exponentialAverage(lone, second).toFixed(6)),
    ['2.000000', '1.600000'],
  );
  t.equal(linearAverage(resize(young, 12, 1), 1), 5, 'a resized window is as old as the former one was long');
});

t.test('the default utilization is 70%', async (t) => {
  t.equal(new Service({ policy: 'knative', target: 10 }).run(10, 50).at(-1), 8);
});

t.test('the panic test rounds up, so one pod panics just above its target', async (t) => {
  const service = new Service(KNATIVE);
  service.run(1, 10.1);
  t.has(service.last, { mode: 'panic', desired: 2 });
});

t.test('it runs every two seconds', async (t) => {
  const service = new Service(KNATIVE);
  t.same(
    service.run(6, (index) => 100 * (index + 1)),
    [10, 10, 20, 20, 30, 30],
  );
});

t.test('it starts in panic with more than one pod, which ends after 62 s', async (t) => {
  const counts = new Service(KNATIVE, { pods: 10 }).run(70, 1);
  t.same([changes(counts), counts.indexOf(5)], [[10, 5, 2, 1], 62]);
});

t.test('a wake runs at once, on windows that idleness has emptied', async (t) => {
  const service = new Service({ ...KNATIVE, 'activation-scale': 2 });
  t.equal(service.run(201, 0).at(-1), 0);
  t.has(service.wake(400), { desired: 2, stable: 1 });
  service.run(2, 50);
  t.has(service.last, { desired: 5, stable: 50 });
});
