import t from 'tap';
import { readOptions } from '../src/proxy/options.ts';
import { alternate, quantile, spreadOf } from '../src/proxy/spread.ts';

t.test('a spread is the median and the range', async (t) => {
  t.strictSame(spreadOf([10, 9, 100]), { median: 10, min: 9, max: 100 });
  t.equal(quantile([4, 1, 3, 2], 0.5), 2.5);
});

t.test('each round begins with another subject', async (t) => {
  let turn = 0;
  const results = await alternate(['a', 'b', 'c'], 3, async () => turn++);
  t.strictSame(Object.fromEntries(results), { a: [0, 5, 7], b: [1, 3, 8], c: [2, 4, 6] });
});

t.test('bad flags are named', async (t) => {
  t.throws(() => readOptions(['--cases', 'small,tiny']), /"tiny", but takes only small, post/);
  t.throws(() => readOptions(['--rounds', 'many']), /--rounds is "many", but must be a number from 1 to 100/);
  t.throws(() => readOptions(['--proxy', 'caddy run']), /must be NAME=COMMAND/);
});
