import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import t from 'tap';

const folder = new URL('../../.github/workflows/', import.meta.url);

function actionlint(input, name) {
  const { error, status, stdout, stderr } = spawnSync('actionlint', ['-stdin-filename', name, '-'], {
    cwd: new URL('../..', import.meta.url),
    input,
    encoding: 'utf8',
  });
  if (error) throw new Error('actionlint must be on PATH', { cause: error });
  return { status, findings: stdout + stderr };
}

for (const file of readdirSync(folder)) {
  t.test(file, async (t) => {
    const workflow = readFileSync(new URL(file, folder), 'utf8');
    const name = `.github/workflows/${file}`;
    t.same(actionlint(workflow, name), { status: 0, findings: '' }, 'actionlint finds nothing');
    t.equal(actionlint(workflow.replace('${{ ', '${{ no.'), name).status, 1, 'but does find a planted fault');
  });
}
