// The lines between the parts, as rules about what each folder may import.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import t from 'tap';

const packages = fileURLToPath(new URL('../..', import.meta.url));
const IMPORT = /(?:^|\n)(?:import|export)\s[^;]*?['"]([^'"\n]+)['"][^;]*;|\bimport\('([^']+)'\)/g;

/** Each source file with its text and its imports. Relative imports become paths from `packages`. */
const files = ['shared', 'queue-proxy', 'autoscaler'].flatMap((name) =>
  readdirSync(`${packages}/${name}/src`, { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => {
      const path = `${name}/src/${file.replaceAll('\\', '/')}`;
      const text = readFileSync(`${packages}/${path}`, 'utf8');
      const imports = [...text.matchAll(IMPORT)]
        .filter(([statement]) => /\bfrom ['"]|\bimport\(|import ['"]/.test(statement))
        .map(([, fixed, lazy]) => fixed ?? lazy)
        .map((target) => (target.startsWith('.') ? posix.join(posix.dirname(path), target) : target));
      return { path, text, imports };
    }),
);

function forbid(rule, from, isForbidden) {
  const governed = files.filter(({ path }) => from.test(path));
  const breaches = governed.flatMap(({ path, imports }) =>
    imports.filter(isForbidden).map((target) => `${path}: ${target}`),
  );
  t.same({ governed: governed.length > 0, breaches }, { governed: true, breaches: [] }, rule);
}
const matching = (pattern) => (target) => pattern.test(target);
const except = (pattern) => (target) => !pattern.test(target);

t.ok(files.find(({ path }) => path === 'shared/src/log.ts').imports.includes('pino'), 'imports are found');

forbid('shared imports neither program', /^shared/, matching(/^(@tidegate\/)?(autoscaler|queue-proxy)/));
forbid(
  'the data plane does not import the autoscaler',
  /^queue-proxy/,
  matching(/^(@tidegate\/)?autoscaler/),
);
forbid(
  'the autoscaler does not import the data plane',
  /^autoscaler/,
  matching(/^(@tidegate\/)?queue-proxy/),
);
forbid(
  'Fastify and Kubernetes stay in the autoscaler',
  /^(shared|queue-proxy)/,
  matching(/fastify|@kubernetes/),
);
forbid(
  'policies import no I/O and no clock',
  /^autoscaler\/src\/scaling\//,
  except(/^(autoscaler\/src\/scaling\/|@tidegate\/shared\/(load|settings|errors)|node:util$|croner$)/),
);
forbid(
  'the engine knows no back end and no server',
  /^autoscaler\/src\/engine\//,
  matching(/^autoscaler\/src\/(kubernetes|local|intake|cli)\/|fastify|@kubernetes|^ws$/),
);
forbid(
  'the local back end does not import the Kubernetes one',
  /^autoscaler\/src\/local\//,
  matching(/kubernetes/),
);
forbid('nor the other way round', /^autoscaler\/src\/kubernetes\//, matching(/^autoscaler\/src\/local\//));
forbid('one module imports prom-client', /^(?!shared\/src\/metrics\.ts)/, matching(/^prom-client/));

t.same(
  files
    .filter(({ path }) => /^autoscaler\/src\/(scaling|engine)\//.test(path))
    .filter(({ text }) =>
      /Date\.now\(|new Date\(\)|performance\.now\(|set(Timeout|Interval)\(|Math\.random/.test(text),
    )
    .map(({ path }) => path),
  [],
  'decisions take time from their arguments or the injected clock',
);
