import t from 'tap';
import { isAlive } from '../../test/support/processes.ts';
import { serve } from '../../test/support/run.ts';

t.test("Python's file server wakes from zero and scales with no failed request", async (t) => {
  const folder = t.testdir({ 'hello.txt': 'hello' });
  const python = ['python3', '-m', 'http.server', '{port}', '--bind', '127.0.0.1', '--directory', folder];
  const run = await serve(t, '--initial-scale 0 --container-concurrency 1 --max-scale 3', python);

  const answers = new Set<string>();
  let isLoaded = true;
  const callers = Array.from({ length: 12 }, async () => {
    while (isLoaded) {
      const response = await fetch(`${run.url}/hello.txt`);
      answers.add(`${response.status} ${await response.text()}`);
    }
  });
  // It logs each request on standard error.
  await run.logged({ event: 'output', stream: 'stderr', replica: 'app-3' });
  isLoaded = false;
  await Promise.all(callers);
  t.same([...answers], ['200 hello']);

  const family = run.processes();
  run.child.kill('SIGINT');
  t.match(await run.exited, { code: 0 });
  t.same(family.filter(isAlive), []);
});
