import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import t from 'tap';
import { getJson } from './support/requests.ts';
import { APP, fixture, Run, serve } from './support/run.ts';

t.jobs = 2;

t.test('a replica gets its port, its arguments as given, and no secret', async (t) => {
  const run = await serve(t, '', [...APP, '--listen=:{port}', '$HOME; *'], {
    env: { TIDEGATE_PROMETHEUS_CREDENTIALS: 'user:made-up' },
  });
  const { env, args } = await getJson(`${run.url}/process`);
  t.same(args, [`--listen=:${env.PORT}`, '$HOME; *']);
  t.same(
    Object.keys(env).filter((name) => name.startsWith('TIDEGATE') && !(name in process.env)),
    ['TIDEGATE_REPLICA'],
  );
  for (const stream of ['stdout', 'stderr']) {
    t.match(await run.logged({ event: 'output', stream }), { replica: 'app-1', msg: `hello on ${stream}` });
  }
  t.match([run.url, run.adminUrl], [/^http:\/\/127\.0\.0\.1:/, /^http:\/\/127\.0\.0\.1:/]);
});

t.test('PATCH changes all of its settings or none, and null takes a change back', async (t) => {
  const run = await serve(t, '--target 10');
  t.match(await run.patch({ target: 4, 'min-scale': 2 }), { status: 200 });
  await run.until(({ ready, target }) => ready === 2 && target === 4);
  t.equal(await run.setting('target'), '4 from PATCH');

  for (const [bad, error] of [
    [{ window: 'soon' }, /window is "soon", but must be a duration/],
    [{ 'max-scale': 1 }, /min-scale is 2, but must be at most max-scale/],
    [{ windw: '10s' }, /did you mean window/],
    [{ metric: 'prometheus', query: 'up' }, /--prometheus-url/],
  ] as const) {
    t.match(await run.patch({ target: 99, ...bad }), { status: 400, body: { error } });
  }
  t.equal(await run.setting('target'), '4 from PATCH');

  await run.patch({ target: null });
  t.equal(await run.setting('target'), '10 from flag');
  t.equal(await run.setting('min-scale'), '2 from PATCH');
  t.equal(await run.setting('max-scale'), '20 from run default');
});

t.test('--config runs several services, and flags outrank the file', async (t) => {
  const folder = t.testdir({
    'tidegate.yaml': `
settings: { window: 20s, target: 3 }
services:
  web:
    port: 0
    command: ${JSON.stringify(APP)}
    env: { GREETING: hello }
    settings: { min-scale: 2, target: 7 }
  broken:
    port: 0
    command: no-such-program
    settings: { initial-scale: 0, wake-timeout: 1s }
`,
  });
  const run = new Run(t, ['--config', `${folder}/tidegate.yaml`, '--admin-port', '0', '--window', '30s']);
  await run.listening();
  const [web, broken] = run.all({ event: 'listening' });
  await run.until(({ ready }) => ready === 2, 'web');
  t.match(await run.service('broken'), { replicas: 0, target: 3 });
  t.equal(await run.setting('target', 'web'), '7 from config file');
  t.equal(await run.setting('window', 'web'), '30s from flag');

  t.equal((await fetch(broken.url)).status, 504);
  await run.logged({ event: 'restart', service: 'local/broken' });
  t.match(
    await getJson(`${web.url}/process`),
    { cwd: realpathSync(folder), env: { GREETING: 'hello' } },
    'a service that fails later leaves the others running',
  );
});

t.test('a bad setting in the file is named with its line', async (t) => {
  const text = 'services:\n  web:\n    port: 0\n    command: app\n    settings:\n      target: ten\n';
  const run = new Run(t, ['--config', `${t.testdir({ 'bad.yaml': text })}/bad.yaml`]);
  t.match(await run.exited, { code: 2 });
  t.match(run.stderr, /bad\.yaml, service web: target \(line 6\) is "ten", but must be/);
});

t.test('a worker has no port or sidecar, follows its signal, and may finish its task', async (t) => {
  // Only the answer's format matters here. e2e/host asks a real Prometheus.
  let value = 0;
  const source = createServer((_request, response) => {
    const result = [{ metric: {}, value: [Date.now() / 1000, String(value)] }];
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ status: 'success', data: { resultType: 'vector', result } }));
  }).listen(0, '127.0.0.1');
  await once(source, 'listening');
  t.teardown(() => source.close().closeAllConnections());
  const url = `http://127.0.0.1:${(source.address() as { port: number }).port}`;

  const flags = `--admin-port 0 --prometheus-url ${url} --metric prometheus --query backlog --target 100 --window 6s --initial-scale 0 --max-scale 2`;
  const run = await new Run(t, [
    ...flags.split(' '),
    '--',
    process.execPath,
    fixture('worker.js'),
  ]).listening();
  value = 200;
  await run.logged({ msg: `working with PORT=${process.env.PORT}` }, 2);
  t.same(run.processes(/queue-proxy/), []);

  value = 0;
  await run.logged({ event: 'replica-stopped' }, 2);
  t.equal(run.all({ msg: 'task finished' }).length, 2);
  t.match(await run.service(), { replicas: 0, pods: { length: 0 } });
});

t.test('a worker that fails at once ends the run', async (t) => {
  const run = new Run(t, [
    '--admin-port',
    '0',
    '--metric',
    'cpu',
    '--target',
    '80%',
    '--',
    'sh',
    '-c',
    'exit 4',
  ]);
  t.match(await run.exited, { code: 1 });
  t.equal(run.stderr, 'tidegate: "sh -c exit 4" exited with code 4 as soon as it started\n');
});
