import { Agent } from 'node:http';
import t from 'tap';
import { call, startApp } from '../harness/app.ts';
import { Peer, until } from '../harness/peer.ts';
import { startPod, startSidecar } from '../harness/proxies.ts';

t.jobs = 8;

async function readySidecar(t, args) {
  const app = await startApp(t);
  const sidecar = await startSidecar(t, app.port, typeof args === 'function' ? args(app) : args);
  await sidecar.reaches('ready', 1);
  return { ...sidecar, app };
}

t.test('a drain accepts until callers are quiet, closes politely, and finishes what is open', async (t) => {
  const peer = await Peer.start(t);
  const pod = await startPod(t, peer, 'pod', { drainQuietPeriodMs: 2000 });
  const agent = new Agent({ keepAlive: true });
  t.teardown(() => agent.destroy());
  await call(pod.port, '/', { agent });
  const long = call(pod.port, '/hold');
  await until(() => pod.app.held.size === 1);

  const drained = pod.proxy.drain();
  let hookAnswer;
  const hook = call(pod.adminPort, '/wait-for-drain?container=app').then((answer) => (hookAnswer = answer));
  t.match(await call(pod.port, '/', { agent }), { status: 200, headers: { connection: 'close' } });
  t.match(await call(pod.adminPort, '/readyz'), { status: 503 });
  t.match(await peer.ask('pod'), { draining: true });
  const startMs = performance.now();
  let count = 3;
  await until(async () => {
    if ((await call(pod.port)).status !== 200) throw new Error('A request was lost');
    count++;
    return performance.now() - startMs > 2500;
  });
  t.notOk(hookAnswer, 'the hook still waits');

  pod.app.finishAll();
  t.match(await long, { status: 200 });
  await drained;
  t.match(await hook, { status: 200, body: 'drained\n' });
  t.equal(peer.total('pod', 'completions'), count, 'the last report was sent');
});

t.test('health checks do not extend the quiet period', async (t) => {
  const sidecar = await readySidecar(t, [
    '--drain-quiet-period',
    '300ms',
    '--health-check-paths',
    '/healthz',
  ]);
  let isDrained = false;
  sidecar.proxy.drain().then(() => (isDrained = true));
  t.ok(await until(async () => (await call(sidecar.port, '/healthz')) && isDrained));
});

t.test('at the drain timeout, waiting requests are answered and running ones cut', async (t) => {
  const sidecar = await readySidecar(
    t,
    '--drain-timeout 1s --drain-quiet-period 0s --container-concurrency 1'.split(' '),
  );
  const running = call(sidecar.port, '/hold');
  await until(() => sidecar.app.held.size === 1);
  const waiting = call(sidecar.port);
  await sidecar.reaches('requests_waiting', 1);
  await sidecar.proxy.drain();
  t.match(await waiting, { status: 503, body: /shutting-down/ });
  t.ok((await running).error);
});

const hooks = ({ port }) => [
  '--drain-quiet-period=0s',
  '--pre-stop={"container":"app","sleep":{"seconds":1}}',
  `--pre-stop={"container":"other","httpGet":{"port":${port},"path":"/quit"}}`,
];

t.test('without SIGTERM the hook returns by itself, and starts nothing', async (t) => {
  const sidecar = await readySidecar(t, hooks);
  t.match(await call(sidecar.adminPort, '/wait-for-drain?container=other'), {
    status: 200,
    body: 'not draining\n',
  });
  t.match(await call(sidecar.adminPort, '/readyz'), { status: 200 });
  t.same(sidecar.app.seen, []);
  t.match(
    await call(sidecar.port, '/wait-for-drain'),
    { body: '/wait-for-drain' },
    "on the app's port it is the app's",
  );
});

t.test("the app's own hooks are carried out: the sleep alongside, the httpGet last", async (t) => {
  const sidecar = await readySidecar(t, hooks);
  const hook = call(sidecar.adminPort, '/wait-for-drain?container=app');
  const startMs = performance.now();
  const drained = sidecar.proxy.drain();
  t.match(await call(sidecar.port, '/late'), { status: 200 });
  t.match(await hook, { body: 'drained\n' });
  t.ok(performance.now() - startMs >= 1000);
  t.same(
    sidecar.app.seen.map(({ url }) => url),
    ['/late', '/quit'],
  );
  await drained;
});
