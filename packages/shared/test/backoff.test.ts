import t from 'tap';
import { backoffMs } from '../src/backoff.ts';

const backoff = { firstMs: 100, maxMs: 1000 };
const waits = (random) => [0, 1, 2, 3, 4, 5000].map((attempt) => backoffMs(backoff, attempt, () => random));

t.same(waits(1), [100, 200, 400, 800, 1000, 1000], 'doubles up to the limit');
t.same(waits(0), [50, 100, 200, 400, 500, 500], 'jitter takes off half at most');
