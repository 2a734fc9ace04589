// Who may report load, and who may read it through external.metrics.k8s.io.
import { once } from 'node:events';
import { get } from 'node:https';
import { emptyLoad } from '@tidegate/shared/load';
import t from 'tap';
import WebSocket from 'ws';
import { app, install, kubectl, startLoad, until } from '../support/index.ts';

const release = await install(t, 'trust', { values: { externalMetrics: { enabled: true } } });
const { apps } = release;
const [, bystander] = app('bystander');
await apps.apply([
  ...app('quiet', { settings: { target: 1, 'min-scale': 1 } }),
  ...app('web', { settings: { 'dry-run': true, target: 1 } }),
  bystander,
]);
const [[stranger]] = await Promise.all([
  apps.untilPods('bystander', 1, { sidecar: false }),
  apps.untilPods('quiet', 1),
  apps.untilPods('web', 1),
]);
const leader = await release.leader();
const bound = ['--bound-object-kind=Pod', `--bound-object-name=${stranger.metadata.name}`];
t.jobs = 4;

async function connect(pod, ...tokenFlags): Promise<WebSocket> {
  const token = (await apps.kubectl('create', 'token', 'default', ...tokenFlags)).trim();
  return new WebSocket(`ws://${pod.status.podIP}:8080/report`, {
    headers: { authorization: `Bearer ${token}` },
  });
}

async function refused(reason): Promise<number> {
  return Number(
    new RegExp(`^tidegate_intake_refused_total{reason="${reason}"} (\\d+)`, 'm').exec(
      await release.metrics(leader),
    )?.[1],
  );
}

t.test('a token must be bound to a pod and made for Tidegate', async (t) => {
  await t.rejects(once(await connect(leader, '--audience=tidegate'), 'open'), /401/);
  await t.rejects(once(await connect(leader, ...bound), 'open'), /401/);
});

t.test('a follower names the leader', async (t) => {
  const follower = (await release.pods('autoscaler')).find(
    ({ metadata }) => metadata.uid !== leader.metadata.uid,
  );
  const [message] = await once(await connect(follower), 'message');
  t.match(JSON.parse(message), { type: 'redirect', url: `ws://${leader.status.podIP}:8080` });
});

t.test('a pod cannot report for another Service', async (t) => {
  const replicas = await apps.watchReplicas(t, 'quiet');
  const socket = await connect(leader, '--audience=tidegate', ...bound);
  t.teardown(() => socket.terminate());
  await once(socket, 'open');
  const send = (message) => socket.send(JSON.stringify(message));
  const load = { ...emptyLoad(), concurrency: 50 };
  send({ type: 'hello', version: 1, peerPort: 1 });
  await until(
    'six rounds of reports to be refused',
    async () => {
      const second = Math.floor(Date.now() / 1000) - 1;
      send({ type: 'report', second, loads: { [`${apps.name}/quiet`]: load } });
      send({ type: 'report', second, loads: { 8080: load } });
      send({ type: 'surge', key: '8080', inFlight: 50, waiting: 0 });
      return (await refused('forbidden')) >= 12;
    },
    { everyMs: 1000 },
  );
  t.same(replicas, [1]);
  t.match(await release.api(`/api/v1/services/${apps.name}/quiet`), { desired: 1, concurrency: 0 });
});

t.test('an oversized report ends the connection, and is counted', async (t) => {
  const socket = await connect(leader, '--audience=tidegate', ...bound);
  await once(socket, 'open');
  socket.send('x'.repeat(20_000));
  await once(socket, 'close');
  t.equal(await refused('oversized'), 1);
});

t.test('an HPA scales from the external metrics, which only the API server can read', async (t) => {
  const path = `/apis/external.metrics.k8s.io/v1beta1/namespaces/${apps.name}/tidegate-concurrency?labelSelector=service%3D`;
  const load = startLoad(`${await apps.untilServing('web')}/?ms=500`, { clients: 10 });
  t.teardown(() => load.stop());
  await until(
    'the load to show',
    async () =>
      Number.parseInt(JSON.parse(await kubectl('get', '--raw', `${path}web`)).items[0].value) > 7000,
  );
  const external = {
    metric: { name: 'tidegate-concurrency', selector: { matchLabels: { service: 'web' } } },
    target: { type: 'AverageValue', averageValue: '6' },
  };
  const spec = {
    scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
    maxReplicas: 4,
    metrics: [{ type: 'External', external }],
  };
  const replicas = await apps.watchReplicas(t, 'web');
  await apps.apply([
    { apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler', metadata: { name: 'web' }, spec },
  ]);
  await until('the HPA to scale', () => replicas.length > 1);
  t.same(replicas, [1, 2]);

  await t.rejects(kubectl('get', '--raw', `${path}absent`), /does not manage the Service/);
  const [response] = await once(
    get(`https://${leader.status.podIP}:8444${path}web`, { rejectUnauthorized: false, agent: false }),
    'response',
  );
  t.equal(response.resume().statusCode, 401);
});
