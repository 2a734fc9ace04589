// pnpm bench:soak [--cycles 100] [--services 10]. It needs the cluster and images of e2e/README.md.
import { readCounts, withInstall } from './scope.ts';
import { soak } from './soak.ts';

const DEFAULT_QUIET_MS = 5000;

const counts = readCounts({ cycles: 100, services: 10 });
await withInstall('soak', async (scope, namespace) => {
  const result = await soak(scope, namespace, { ...counts, quietMs: DEFAULT_QUIET_MS });
  console.log(JSON.stringify(result, null, 2));
  return result.failures.length + result.duplicates.length === 0;
});
