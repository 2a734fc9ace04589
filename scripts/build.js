// Bundles the two programs into dist/. They need nothing but Node to run.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  format: 'esm',
  logLevel: 'warning',
  // Bundled CommonJS libraries still call require() for Node's own modules.
  banner: {
    js: "#!/usr/bin/env node\nimport { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
  },
};

const programs = {
  'dist/tidegate.js': 'packages/autoscaler/src/cli/main.ts',
  'dist/queue-proxy.js': 'packages/queue-proxy/src/main.ts',
};

await Promise.all(
  Object.entries(programs)
    .filter(([, entry]) => existsSync(`${root}/${entry}`))
    .map(([outfile, entry]) => build({ ...common, entryPoints: [entry], outfile })),
);
