import t from 'tap';
import { initialReplicas, mergeOverrides, resolveLocalSettings } from '../../src/local/config/settings.ts';

function resolve(values: Record<string, string>, definition: object = {}, overrides = {}) {
  const service = { name: 'app', port: 80, portSetting: '--port', app: { command: ['app'] } };
  return resolveLocalSettings(
    { ...service, layers: [{ origin: 'flag', values }], ...definition },
    [],
    overrides,
  );
}

t.test('max-scale has a default that never undercuts what was asked for', async (t) => {
  t.match(resolve({}), { settings: { maxScale: 20 }, origins: { 'max-scale': 'run default' } });
  for (const name of ['min-scale', 'initial-scale', 'activation-scale']) {
    t.equal(resolve({ [name]: '30' }).settings.maxScale, 30, name);
  }
  t.equal(resolve({ 'max-scale': '0' }).settings.maxScale, 0);
  t.throws(() => resolve({ 'min-scale': '3', 'max-scale': '2' }), /at most max-scale/);
  t.throws(() => resolve({ 'min-scale': '1001' }), /at most 1000 on one machine/);
});

t.test('one replica starts unless initial-scale says otherwise', async (t) => {
  const flags: Record<string, string>[] = [
    {},
    { 'initial-scale': '0' },
    { 'initial-scale': '9', 'max-scale': '4' },
  ];
  t.same(
    flags.map((values) => initialReplicas(resolve(values).settings)),
    [1, 0, 4],
  );
});

t.test('overrides win until they are taken back', async (t) => {
  const overrides = mergeOverrides({ target: '1' }, { window: '10s', target: null });
  t.match(resolve({ target: '7', window: '20s' }, {}, overrides), {
    settings: { target: { value: 7 }, windowMs: 10_000 },
    origins: { target: 'flag', window: 'PATCH' },
  });
  t.throws(() => mergeOverrides({}, { windw: null }), /did you mean window/);
});

t.test('settings that cannot work here are refused', async (t) => {
  const worker = { port: undefined };
  const cpu = { metric: 'cpu', target: '80%' };
  t.throws(() => resolve({ 'skip-ports': '1' }), /only on Kubernetes/);
  t.throws(() => resolve({ ...cpu, 'extra-metrics': 'rps=5' }, worker), /--port is missing.* rps /);
  t.throws(() => resolve(cpu, { ...worker, app: { command: ['a', '{port}'] } }), /uses \{port\}/);
});
