import { once } from 'node:events';
import { setImmediate as turn } from 'node:timers/promises';
import t from 'tap';
import WebSocket from 'ws';
import { createReportServer } from '../../src/intake/report-server.ts';
import { createWorld, load, pod, spec, START } from '../engine/world.ts';

async function start(t, leader?) {
  const world = createWorld();
  const authenticate = async (token) => {
    if (token === 'unreachable') throw new Error('no API server');
    return token === 'good' ? { role: 'sidecar', id: 'a' } : null;
  };
  const server = await createReportServer({ ...world, authenticate, leader });
  const url = `${(await server.listen({ host: '127.0.0.1', port: 0 })).replace('http', 'ws')}/report`;
  t.teardown(() => server.close());
  world.engine.declare(spec([pod('a')]));
  const dial = (token) => new WebSocket(url, { headers: token ? { authorization: `Bearer ${token}` } : {} });

  async function join() {
    const socket = dial('good');
    await once(socket, 'open');
    socket.send(JSON.stringify({ type: 'hello', version: 1, peerPort: 9000 }));
    // Messages are handled in order, so the answer shows that all before it were.
    const settle = async () => {
      socket.send(JSON.stringify({ type: 'time', sentAtMs: 1.5 }));
      for (;;) {
        const message = JSON.parse((await once(socket, 'message'))[0]);
        if (message.type === 'time') return message;
      }
    };
    await settle();
    world.clock.advance(0);
    await once(socket, 'message');
    return { socket, settle };
  }

  async function refused() {
    const { values } = await world.registry.getSingleMetric('tidegate_intake_refused_total').get();
    return Object.fromEntries(
      values.filter(({ value }) => value > 0).map(({ labels, value }) => [labels.reason, value]),
    );
  }
  return { ...world, dial, join, refused };
}

t.test('a connection needs a valid token', async (t) => {
  const { dial, refused } = await start(t);
  for (const [token, status] of [
    [undefined, 401],
    ['bad', 401],
    ['unreachable', 503],
  ]) {
    t.match((await once(dial(token), 'error'))[0].message, `${status}`);
  }
  t.same(await refused(), { unauthenticated: 2, 'check-failed': 1 });
});

t.test('bad messages are refused and counted, and good ones after them still count', async (t) => {
  const { join, refused, seconds, lastSecond, engine, clock } = await start(t);
  const { socket, settle } = await join();
  seconds(1);
  const report = (one) => JSON.stringify({ type: 'report', second: lastSecond(), loads: { 8080: one } });
  const malformed = ['{', 'null', '[]', report(load(-1)), report(load('1')), report(load(NaN)), report({})];
  for (const text of [...malformed, report(load(77)).replace('77', '1e999')]) socket.send(text);
  socket.send(JSON.stringify({ type: 'wake', service: 'shop/web' }));
  socket.send(JSON.stringify({ type: 'from-a-later-release' }));
  socket.send(report(load(3, { laterField: true })));
  t.same(await settle(), { type: 'time', sentAtMs: 1.5, nowMs: clock.now(), resendFromSecond: START });
  t.same(await refused(), { malformed: 8, forbidden: 1, 'unknown-type': 1 });
  t.equal(engine.summaries()[0].concurrency, 3);
});

for (const [reason, misbehave] of Object.entries({
  oversized: (socket) => socket.send('x'.repeat(20_000)),
  'too-fast': (socket) => Array.from({ length: 600 }, () => socket.send('{"type":"time","sentAtMs":0}')),
  silent: (_socket, clock) => clock.advance(7000),
})) {
  t.test(`a connection is dropped when ${reason}`, async (t) => {
    const { join, refused, clock } = await start(t);
    const { socket } = await join();
    socket.on('error', () => {});
    misbehave(socket, clock);
    await new Promise((resolve) => socket.once('close', resolve));
    await turn();
    t.same(await refused(), { [reason]: 1 });
  });
}

t.test('a follower names the leader, or refuses while there is none', async (t) => {
  let leader = null;
  const { dial } = await start(t, () => leader);
  t.match((await once(dial('good'), 'error'))[0].message, '503');
  leader = { url: 'ws://10.0.0.2:8080' };
  t.same(JSON.parse((await once(dial('good'), 'message'))[0]), { type: 'redirect', url: leader.url });
});
