import { once } from 'node:events';
import { createServer } from 'node:net';
import t from 'tap';
import { APP, fixture, Run } from './support/run.ts';

t.jobs = 2;

const busy = createServer().listen(0, '127.0.0.1');
await once(busy, 'listening');
t.teardown(() => busy.close());
const { port } = busy.address() as { port: number };

const FREE = '--port 0 --admin-port 0';
const cases: [name: string, flags: string, command: string[], code: number, message: RegExp][] = [
  ['no such command', FREE, ['no-such-program'], 127, /cannot start "no-such-program": command not found\n/],
  ['a whole command in quotes', FREE, ['node app.js'], 127, /not found\. No shell is used/],
  ['a file that cannot be executed', FREE, [fixture('app.js')], 126, /app\.js": it is not an executable/],
  [
    'a command that exits',
    `${FREE} --initial-scale 2`,
    ['sh', '-c', 'exit 3'],
    1,
    /code 3 before it listened/,
  ],
  [
    'a command that never listens',
    `${FREE} --start-timeout 1s`,
    ['sleep', '60'],
    1,
    /"sleep 60" did not listen on 127\.0\.0\.1:\d+ within 1s.*PORT.*\{port\}.*--start-timeout/,
  ],
  ['a busy port', `--port ${port}`, APP, 1, RegExp(`:${port} \\(--port\\): the port is already in use`)],
  ['a busy admin port', `--port 0 --admin-port ${port}`, APP, 1, /\(--admin-port\): the port is already in/],
  ['a bad port', '--port 80a', APP, 2, /--port is "80a", but must be a whole number from 0 to 65535/],
  ['a bad setting', `${FREE} --window 2s`, APP, 2, /--window is "2s", but must be .* from 6s to 1h/],
  ['no port', '--target 10', APP, 2, /--port is missing/],
  ['no command', FREE, [], 2, /the command is missing/],
];

for (const [name, flags, command, code, message] of cases) {
  t.test(`${name} gets one message`, async (t) => {
    const run = new Run(t, [...flags.split(' '), '--', ...command]);
    t.match(await run.exited, { code });
    t.match(run.stderr, message);
    t.match(run.stderr, /^tidegate: .*\n$/, 'on one line');
    t.same([...run.all({ level: 'warn' }), ...run.all({ level: 'error' })], []);
  });
}

t.test('a mistyped flag gets a suggestion', async (t) => {
  const run = new Run(t, ['--port', '0', '--max-scael', '3', '--', ...APP]);
  t.match(await run.exited, { code: 2 });
  t.match(run.stderr, /did you mean --max-scale\?/i);
});
