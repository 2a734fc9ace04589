// These need `ps`.
import t from 'tap';
import { Run, serve } from '../../test/support/run.ts';

t.setTimeout(300_000);
t.jobs = 3;

/** The work is done by a child of the replica's own process. */
function worker(t: any, flags: string, script: string) {
  const command = ['sh', '-c', '"$0" -e "$1"; true', process.execPath, script];
  return new Run(t, [...`--admin-port 0 --window 6s ${flags}`.split(' '), '--', ...command]).listening();
}

t.test('busy replicas get company', async (t) => {
  const spin = 'for (const end = Date.now() + 120_000; Date.now() < end; );';
  const run = await worker(t, '--metric cpu --target 2% --max-scale 2', spin);
  const { stable, metric } = await run.until(({ desired }) => desired === 2);
  t.equal(metric, 'cpu');
  t.ok(stable! > 2 && stable! < 250, `${stable}% is in percent of a core`);
});

t.test('memory is that of the whole process tree', async (t) => {
  const hoard = 'const kept = Buffer.alloc(200 * 2 ** 20, 1); setTimeout(() => kept, 300_000);';
  const run = await worker(t, '--metric memory --target 1Gi', hoard);
  const { stable, desired } = await run.until(({ stable }) => stable! > 200);
  t.ok(stable! < 350, `${stable} is in mebibytes`);
  t.equal(desired, 1);
});

t.test('concurrency with CPU reaches zero when idle, and wakes again', async (t) => {
  const run = await serve(t, '--window 6s --extra-metrics cpu=80%');
  await run.until(({ ready, decision }) => ready === 1 && decision?.metrics[1]?.stable !== null);
  await run.until(({ desired, pods }) => desired === 0 && pods.length === 0);
  t.equal((await fetch(run.url)).status, 200);
});
