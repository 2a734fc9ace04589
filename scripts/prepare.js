// npm runs this in its own clone when it installs Tidegate from a git URL. It knows nothing of the pnpm
// workspace, so the pinned pnpm installs the locked dependencies here, and the bundles are built from them.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './root.js';

// pnpm runs this too, after every install, and so does npm for a second time.
const isInstalledByPnpm = existsSync(join(ROOT, 'node_modules', '.pnpm'));

if (!isInstalledByPnpm) {
  const { packageManager } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  // CI lets pnpm replace npm's node_modules without asking.
  const options = { cwd: ROOT, stdio: 'inherit', env: { ...process.env, CI: 'true' } };
  execSync(`npx --yes --global=false ${packageManager} install --frozen-lockfile --ignore-scripts`, options);
  await import('./build.js');
}
