import { basename, extname } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from './root.js';

const SOURCE = 'packages/autoscaler/dashboard';
const MEDIA_TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

/** The dashboard's files by URL path, as `registerDashboard` takes them, and the sources that went in. */
export async function bundleDashboard() {
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: {
      app: `${SOURCE}/src/main.tsx`,
      index: `${SOURCE}/index.html`,
      icon: `${SOURCE}/icon.svg`,
    },
    loader: { '.html': 'copy', '.svg': 'copy' },
    outdir: 'dist',
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
    logLevel: 'warning',
    legalComments: 'none',
    metafile: true,
    write: false,
  });
  const files = outputFiles.map(({ path, text }) => [
    basename(path) === 'index.html' ? '/' : `/${basename(path)}`,
    { type: MEDIA_TYPES[extname(path)], text },
  ]);
  return { files: Object.fromEntries(files), inputs: Object.keys(metafile.inputs) };
}
