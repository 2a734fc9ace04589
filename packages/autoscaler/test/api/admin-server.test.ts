import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { requireSettings } from '@tidegate/shared/settings';
import t from 'tap';
import { createAdminServer } from '../../src/api/admin-server.ts';
import { createWorld, pod, spec, START } from '../engine/world.ts';

const WEB = '/api/v1/services/shop/web';

async function start(t, { writable = false } = {}) {
  const world = createWorld();
  const { engine } = world;
  engine.declare(spec([pod('a')]));
  const a = world.connect('a');
  world.seconds(3, () => a.report(15));
  const updateSettings = (_key, values) =>
    engine.declare({ ...spec([pod('a')]), ...requireSettings([{ origin: 'API', values }]) });
  const server = await createAdminServer({ ...world, updateSettings: writable ? updateSettings : undefined });
  const base = await server.listen({ host: '127.0.0.1', port: 0 });
  t.teardown(() => server.close());
  const call = async (path, { body, ...options } = {}) => {
    const [response] = await once(request(base + path, options).end(body), 'response');
    const answer = await text(response);
    const isJson = response.headers['content-type']?.includes('json');
    return { status: response.statusCode, body: isJson ? JSON.parse(answer) : answer };
  };
  const patch = (values, headers = {}) =>
    call(`${WEB}/settings`, {
      method: 'PATCH',
      body: JSON.stringify(values),
      headers: { 'content-type': 'application/json', ...headers },
    });
  return { call, patch, base };
}

t.test('Services, their decisions and their history', async (t) => {
  const { call } = await start(t);
  t.match((await call('/api/v1/services')).body, [
    {
      name: 'web',
      namespace: 'shop',
      mode: 'stable',
      desired: 2,
      ready: 1,
      stable: 15,
      panic: 15,
      target: 10,
      fresh: false,
    },
  ]);
  const { body: detail } = await call(WEB);
  t.match(detail, {
    decision: { rule: 'stable-window', pods: { ready: 1 } },
    pods: [{ name: 'a', concurrency: 15 }],
  });
  t.same(
    detail.settings.find(({ name }) => name === 'target'),
    { name: 'target', value: '10', origin: 'annotation' },
  );
  t.match((await call(`${WEB}/timeline?since=${START + 2}`)).body, {
    second: { length: 1 },
    concurrency: [15],
    desired: [2],
  });
  t.match(await call('/api/v1/services/shop/nope'), { status: 404, body: { error: /shop\/nope/ } });
  t.match(
    (await call('/metrics')).body,
    'tidegate_service_stable_average{namespace="shop",service="web"} 15',
  );
});

t.test('the OpenAPI document describes the routes', async (t) => {
  const { paths } = (await (await start(t)).call('/openapi.json')).body;
  t.hasProps(paths, [
    '/api/v1/services',
    '/api/v1/services/{namespace}/{name}/settings',
    '/metrics',
    '/healthz',
  ]);
  t.hasProp(
    paths['/api/v1/services'].get.responses[200].content['application/json'].schema.items.properties,
    'fresh',
  );
});

t.test('settings change only where that is allowed, and only to good values', async (t) => {
  t.match(await (await start(t)).patch({ target: 5 }), { status: 403, body: { error: /annotation/ } });
  const { patch } = await start(t, { writable: true });
  t.match(await patch({ paused: true }), { status: 200, body: { paused: true } });
  t.match(await patch({ target: -1 }), { status: 400, body: { error: /target is "-1"/ } });
  t.equal((await patch({ target: { value: 1 } })).status, 400);
  t.equal((await patch([])).status, 400);
});

t.test('another web page can neither read nor change anything', async (t) => {
  const { call, patch, base } = await start(t, { writable: true });
  const statusWith = async (headers) => (await call('/api/v1/services', { headers })).status;
  t.equal(await statusWith({ host: 'rebound.example:80' }), 403);
  t.equal(await statusWith({ origin: 'http://localhost:1' }), 403);
  t.equal(await statusWith({ origin: 'null' }), 403);
  t.equal(await statusWith({ 'sec-fetch-site': 'same-site', 'sec-fetch-mode': 'no-cors' }), 403);
  t.equal((await patch({ paused: true }, { origin: 'https://other.example' })).status, 403);
  t.equal((await patch({ paused: true }, { 'content-type': 'text/plain' })).status, 415);

  t.equal(await statusWith({ host: 'localhost:1234' }), 200, 'a forwarded port');
  t.equal(await statusWith({ origin: base, 'sec-fetch-site': 'same-origin' }), 200, 'the dashboard');
  t.equal(
    await statusWith({
      'sec-fetch-site': 'cross-site',
      'sec-fetch-mode': 'navigate',
      'sec-fetch-dest': 'document',
    }),
    200,
    'a link',
  );
});
