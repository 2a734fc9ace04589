import { readFileSync } from 'node:fs';
import t from 'tap';
import { NORMAL_REASONS, noticeOf, WARNING_CODES } from '../../../src/kubernetes/controller/reasons.ts';

const tabled = (page) =>
  [
    ...readFileSync(new URL(`../../../../../docs/${page}`, import.meta.url), 'utf8').matchAll(
      /^\| `([A-Z]\w+)` +\|/gm,
    ),
  ].map(([, reason]) => reason);

const warnings = WARNING_CODES.map((code) => noticeOf({ code, message: '' }).reason);
t.same(tabled('kubernetes.md').sort(), NORMAL_REASONS.toSorted(), 'the manual lists the normal Events');
t.same(
  warnings.filter((reason) => !tabled('operations.md').includes(reason)),
  [],
  'and says what to do about each warning',
);
