// Bundles the two programs into dist/. They need nothing but Node to run.
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundleDashboard } from './bundle-dashboard.js';
import { collectLicenses } from './licenses.js';
import { ROOT } from './root.js';

const DIST = join(ROOT, 'dist');

async function bundleProgram(name, entry, options) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    format: 'esm',
    logLevel: 'warning',
    legalComments: 'none',
    metafile: true,
    write: false,
    // Node's own module of this name prints a deprecation warning.
    alias: { punycode: 'punycode/punycode.js' },
    // Bundled CommonJS libraries still call require() for Node's own modules.
    banner: {
      js: "#!/usr/bin/env node\nimport { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
    },
    ...options,
  });
  await publish(name, outputFiles[0].contents, 0o755);
  return Object.keys(metafile.inputs);
}

async function bundleAutoscaler() {
  const dashboard = await bundleDashboard();
  const inputs = await bundleProgram('tidegate.js', 'packages/autoscaler/src/cli/main.ts', {
    define: { BUNDLED_DASHBOARD: JSON.stringify(dashboard.files) },
  });
  return [...inputs, ...dashboard.inputs];
}

/** By renaming, so that a replica that starts during a build never reads half a file. */
async function publish(name, contents, mode = 0o644) {
  const draft = join(DIST, `.${name}.${process.pid}`);
  await writeFile(draft, contents, { mode });
  await rename(draft, join(DIST, name));
}

await mkdir(DIST, { recursive: true });

const inputs = await Promise.all([
  bundleAutoscaler(),
  // Every pod keeps this source in memory, and one non-ASCII comment would double its size there.
  bundleProgram('queue-proxy.js', 'packages/queue-proxy/src/main.ts', {
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
  }),
]);
await publish('THIRD-PARTY-LICENSES.txt', await collectLicenses(inputs.flat()));
