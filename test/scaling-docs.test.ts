import { readFileSync } from 'node:fs';
import t from 'tap';
import { RULES } from '../packages/autoscaler/src/scaling/types.ts';
import { settingsPage } from '../scripts/docs/settings-page.ts';
import { exampleDecisions } from '../scripts/docs/worked-example.ts';

function page(name: string): string {
  return readFileSync(new URL(`../docs/${name}`, import.meta.url), 'utf8');
}

/** The cells of the first table under a heading of scaling.md. */
function tableUnder(heading: string): string[][] {
  const [table = ''] = /(^\|.*\n)+/m.exec(page('scaling.md').split(`# ${heading}\n`)[1] ?? '') ?? [];
  const rows = table.trim().split('\n').slice(2);
  return rows.map((row) =>
    row
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
}

t.test('the settings reference is current (run `pnpm docs:generate`)', async (t) => {
  t.equal(page('settings.md'), await settingsPage());
});

t.test('the manual lists exactly the rules that exist', async (t) => {
  t.same(
    tableUnder('Rules')
      .map(([rule]) => rule)
      .sort(),
    RULES.map((rule) => `\`${rule}\``).sort(),
  );
});

t.test('the worked example is what the scaler decides', async (t) => {
  const decisions = exampleDecisions();
  const rows = tableUnder('A worked example').map((row) => row.slice(0, -1));
  const decided = rows.map(([second]) => {
    const { pods, stable, panic, mode, desired } = decisions[Number(second)]!;
    return [second, pods.ready, stable?.toFixed(1), panic?.toFixed(1), mode, desired].map(String);
  });
  t.ok(rows.length > 0);
  t.same(rows, decided);
});
