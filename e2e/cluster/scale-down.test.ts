// TIDEGATE_E2E_ROUNDS=20 makes the test of the busy pod the full one.
import { once } from 'node:events';
import { get } from 'node:http';
import t from 'tap';
import { WebSocket } from 'ws';
import { app, call, install, isReady, startLoad, until } from '../support/index.ts';
import { urlOf } from '../support/namespace.ts';
import { long, untilMore } from '../support/observe.ts';

const ROUNDS = Number(process.env.TIDEGATE_E2E_ROUNDS ?? 3);
const { apps } = await install(t, 'down');
const exactly = (count) => ({ 'min-scale': count, 'max-scale': count });
const livePods = async (name) =>
  (await apps.pods(name)).filter(({ metadata }) => !metadata.deletionTimestamp);

/** Waits until new connections reach every one of `count` pods. */
async function untilAllServe(url, count) {
  const pods = new Set();
  await until('every pod to serve', async () => pods.add((await call(url)).body).size === count, {
    everyMs: 20,
  });
}

t.test('under keep-alive load, 10 to 2 and a rollout lose nothing', long(), async (t) => {
  await apps.apply(app('web', { settings: exactly(10) }));
  await apps.untilPods('web', 10);
  const url = await apps.untilServing('web');
  await untilAllServe(url, 10);
  const load = startLoad(`${url}/?ms=100`, { clients: 20, method: 'POST' });
  t.teardown(load.stop);
  await untilMore(load, 100);

  await apps.annotate('web', exactly(2));
  const old = (await apps.untilPods('web', 2)).map(({ metadata }) => metadata.name);
  await apps.kubectl('rollout', 'restart', 'deployment/web');
  await until(
    'the old pods to go',
    async () => !(await apps.pods('web')).some(({ metadata }) => old.includes(metadata.name)),
  );
  await untilMore(load, 100);
  t.same((await load.stop()).failures, []);

  // Timed by the kubelet's own record, since a busy node may take longer to clear the pod away.
  const [{ metadata }] = await apps.untilPods('web', 2);
  await apps.kubectl('patch', 'pod', metadata.name, '-p', '{"metadata":{"finalizers":["example.com/keep"]}}');
  await apps.kubectl('delete', 'pod', metadata.name, '--wait=false');
  const stopped = await until('the idle pod to stop', async () => {
    const pod = await apps.get('pod', metadata.name);
    return pod.status.containerStatuses.every(({ state }) => state.terminated) && pod;
  });
  await apps.kubectl('patch', 'pod', metadata.name, '-p', '{"metadata":{"finalizers":null}}');
  const askedAtMs =
    Date.parse(stopped.metadata.deletionTimestamp) - stopped.metadata.deletionGracePeriodSeconds * 1000;
  const endedAtMs = Math.max(
    ...stopped.status.containerStatuses.map(({ state }) => Date.parse(state.terminated.finishedAt)),
  );
  t.ok(endedAtMs - askedAtMs <= 10_000, `an idle pod stops after ${endedAtMs - askedAtMs} ms`);
  await apps.kubectl('delete', 'deployment,service', 'web', '--wait=false');
});

t.test('five pods with limit 1 take five requests at once', long(), async (t) => {
  await apps.apply(
    app('five', { settings: { ...exactly(5), 'container-concurrency': 1, 'drain-quiet-period': '1s' } }),
  );
  const pods = await apps.untilPods('five', 5);
  const url = await apps.untilServing('five');
  await untilAllServe(url, 5);
  const startMs = performance.now();
  const answers = await Promise.all([1, 2, 3, 4, 5].map((id) => call(`${url}/?ms=10000&id=${id}`)));
  const tookMs = performance.now() - startMs;
  t.equal(
    new Set(answers.filter(({ status }) => status === 200).map(({ body }) => body)).size,
    5,
    `in ${Math.round(tookMs)} ms`,
  );
  t.ok(tookMs < 20_000, 'none waited for another');

  const stats = await Promise.all(
    pods.map(async ({ status }) => JSON.parse((await call(`${urlOf(status.podIP, 8080)}/stats`)).body)),
  );
  t.same(
    stats.map(({ peak }) => peak),
    [1, 1, 1, 1, 1],
  );
  t.same(stats.flatMap(({ ids }): string[] => ids).sort(), ['1', '2', '3', '4', '5']);
  t.same(
    pods.filter(({ metadata }) => metadata.annotations?.['controller.kubernetes.io/pod-deletion-cost']),
    [],
  );
});

/** Each opens something long, and returns the pod that holds it. */
const holders = {
  async 'an event stream'(url) {
    const request = get(`${url}/events`, { agent: false });
    const [response] = await once(request, 'response');
    return { pod: response.headers['x-pod'], close: () => response.on('error', () => {}).destroy() };
  },
  async 'a WebSocket'(url) {
    const socket = new WebSocket(url.replace('http', 'ws'));
    return { pod: String((await once(socket, 'message'))[0]), close: () => socket.close() };
  },
  async 'a long request'(url) {
    const id = `long-${performance.now()}`;
    const request = get(`${url}/?ms=600000&id=${id}`, { agent: false }).on('error', () => {});
    const pod = await until('the request to arrive', async () => {
      for (const { status, metadata } of await livePods('five')) {
        if ((await call(`${urlOf(status.podIP, 8080)}/stats`)).body.includes(id)) return metadata.name;
      }
    });
    return { pod, close: () => request.destroy() };
  },
};

t.test('of five pods, the busy one survives', { timeout: 60_000 * ROUNDS + 60_000 }, async (t) => {
  await apps.annotate('five', { 'container-concurrency': null });
  const url = await apps.url('five');
  for (let round = 0; round < ROUNDS; round++) {
    const [what, hold] = Object.entries(holders)[round % 3]!;
    await apps.annotate('five', exactly(5));
    await until('five ready pods', async () => (await livePods('five')).filter(isReady).length === 5);
    await untilAllServe(url, 5);
    const { pod, close } = await hold(url);
    await apps.annotate('five', exactly(1));
    const left = await until('one pod', async () => {
      const pods = await livePods('five');
      return pods.length === 1 && pods;
    });
    t.equal(left[0].metadata.name, pod, what);
    close();
  }
});

t.test('a busy pod that must go finishes its work', long(), async (t) => {
  const [{ metadata, status }] = await apps.untilPods('five', 1);
  const answer = call(`${await apps.url('five')}/?ms=6000&id=last`);
  await until(
    'the request to arrive',
    async () => (await call(`${urlOf(status.podIP, 8080)}/stats`)).body.includes('last'),
    { everyMs: 50 },
  );
  await apps.kubectl('delete', 'pod', metadata.name, '--wait=false');
  t.match(await answer, { status: 200, body: metadata.name });
});
