import t from 'tap';
import { app, hasSidecar, install, startLoad, until } from '../support/index.ts';

const release = await install(t, 'leader');
const { apps, system } = release;
const deployment = `deployment/${release.name}-autoscaler`;
const stableLoad = async () => (await release.api('/api/v1/services'))[0].stable;

const manifests = app('web', { settings: { target: 4, 'min-scale': 3, window: '6s' }, replicas: 3 });
await apps.apply(manifests);
await apps.untilPods('web', 3);
const load = startLoad(`${await apps.untilServing('web')}/?ms=2000`, { clients: 11, maxMs: 800_000 });
t.teardown(() => load.stop());
await until('the load to be known', async () => (await stableLoad()) > 10);
await apps.annotate('web', { 'min-scale': 1 });
const replicas = await apps.watchReplicas(t, 'web');

t.test('an upgrade and a rollout keep the webhook working', async (t) => {
  const trial = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'trial', labels: { app: 'web' } },
    spec: manifests[1].spec.template.spec,
  };
  // The next case needs this: a container's first process cannot be frozen from inside.
  const sharing = JSON.stringify({ spec: { template: { spec: { shareProcessNamespace: true } } } });
  let isDone = false;
  const changes = release
    .upgrade({ activator: { podDisruptionBudget: false } })
    .then(() => system.kubectl('patch', deployment, '--patch', sharing))
    .then(() => system.kubectl('rollout', 'status', deployment))
    .then(() => until('the old replicas to go', async () => (await release.pods('autoscaler')).length === 2))
    .finally(() => (isDone = true));
  const outcomes = new Set();
  while (!isDone)
    outcomes.add(
      hasSidecar(
        JSON.parse((await apps.apply([trial], '--dry-run=server', '--validate=false', '-o', 'json')).stdout),
      ),
    );
  await changes;
  t.same([...outcomes], [true]);
});

/** Ends the leader, and waits until the other replica has heard from the sidecars and made a decision. */
async function replaceLeader(t, end: (name: string) => Promise<unknown>): Promise<void> {
  await system.kubectl('rollout', 'status', deployment);
  const { name } = (await release.leader()).metadata;
  const follower = (await release.pods('autoscaler')).find(
    ({ metadata }) => metadata.name !== name && !metadata.deletionTimestamp,
  );
  const startMs = performance.now();
  await end(name);
  await until(
    'decisions to resume',
    async () => {
      const { length } =
        (await release.metrics(follower)).match(
          /^tidegate_(connected_sources\{role="sidecar"} 3|decision_delay_seconds_count [1-9])/gm,
        ) ?? [];
      return length === 2;
    },
    { everyMs: 100 },
  );
  t.comment(`decisions resumed after ${Math.round(performance.now() - startMs)} ms`);
  await until('the new leader to know the load', async () => (await stableLoad()) > 10);
  t.same(replicas, [3]);
  t.same(load.failures, []);
}

t.test('a killed leader is replaced with no dip and no failed request', (t) =>
  replaceLeader(t, async (name) => {
    // Frozen first, so that it cannot free the Lease.
    const freeze =
      'for p in /proc/[0-9]*; do grep -qs "tidegate[.]js" $p/cmdline && kill -STOP ${p#/proc/}; done; true';
    await system.kubectl('exec', name, '--', 'sh', '-c', freeze);
    await system.kubectl('delete', 'pod', name, '--grace-period=1', '--wait=false');
  }),
);

t.test('so is one that stops cleanly', (t) =>
  replaceLeader(t, (name) => system.kubectl('delete', 'pod', name, '--wait=false')),
);

t.test('without an autoscaler, requests are served and pods and Services can be made', async (t) => {
  await system.kubectl('scale', deployment, '--replicas=0');
  await system.kubectl('delete', 'pods', '-l', 'app.kubernetes.io/component=autoscaler', '--grace-period=1');
  await apps.apply(app('late', { settings: { target: 1 } }));
  await t.resolves(apps.untilPods('late', 1, { sidecar: false }));
  t.same((await load.stop()).failures, []);
});
