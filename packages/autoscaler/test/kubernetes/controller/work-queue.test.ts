import { setImmediate as settle } from 'node:timers/promises';
import { ManualClock } from '@tidegate/shared/manual-clock';
import t from 'tap';
import { WorkQueue } from '../../../src/kubernetes/controller/work-queue.ts';

function setUp() {
  const clock = new ManualClock();
  const passes: any[] = [];
  const failures: number[] = [];
  const pass = (key) => new Promise<any>((resolve, reject) => passes.push({ key, resolve, reject }));
  const queue = new WorkQueue({
    clock,
    pass,
    maxRunning: 2,
    onError: (_key, _error, count) => failures.push(count),
  });
  return {
    clock,
    passes,
    failures,
    queue,
    keys: () => settle().then(() => passes.map(({ key }) => key).join('')),
  };
}

t.test('a busy key piles nothing up and delays no other', async (t) => {
  const { queue, passes, keys } = setUp();
  for (const key of 'aaaab') await settle(queue.add(key));
  t.equal(await keys(), 'ab');
  passes[0].resolve();
  t.equal(await keys(), 'aba');
  queue.add('c');
  t.equal(await keys(), 'aba', 'two run at once');
  passes[2].resolve();
  t.equal(await keys(), 'abac');
});

t.test('a pass comes again when it asks to, or after failing, until the queue stops', async (t) => {
  const { queue, passes, keys, clock, failures } = setUp();
  queue.add('a');
  await keys();
  passes[0].resolve(1000);
  await keys();
  clock.advance(999);
  t.equal(await keys(), 'a');
  clock.advance(1);
  t.equal(await keys(), 'aa');
  passes[1].reject(new Error('refused'));
  await keys();
  clock.advance(50);
  t.same([await keys(), failures], ['aaa', [1]]);
  passes[2].resolve(0);
  await queue.stop();
  clock.advance(1000);
  t.equal(await keys(), 'aaa');
});
