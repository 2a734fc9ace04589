// A short form of `pnpm bench:soak`.
import t from 'tap';
import { soak } from '../../bench/src/soak/soak.ts';
import { install } from '../support/index.ts';

const { apps } = await install(t, 'soak');
const { cycles, posts, failures, duplicates } = await soak(t, apps, {
  cycles: 8,
  services: 4,
  quietMs: 3000,
});
t.same(failures, [], `no failure among ${posts} POSTs in ${cycles} cycles`);
t.same(duplicates, [], 'no duplicate');
