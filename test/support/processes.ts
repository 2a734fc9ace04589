import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const isLinux = process.platform === 'linux';

function readProc(pid: number, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function outputOf(command: string, ...args: string[]) {
  return spawnSync(command, args, { encoding: 'utf8' }).stdout;
}

export function descendantsOf(pid: number): number[] {
  const list = isLinux ? readProc(pid, `task/${pid}/children`) : outputOf('pgrep', '-P', `${pid}`);
  const children = list.split(/\s+/).filter(Boolean).map(Number);
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

export function commandLineOf(pid: number) {
  return isLinux
    ? readProc(pid, 'cmdline').replaceAll('\0', ' ')
    : outputOf('ps', '-o', 'args=', '-p', `${pid}`);
}

/** A zombie is not. */
export function isAlive(pid: number) {
  if (isLinux) return /^State:\s+[^Z\s]/m.test(readProc(pid, 'status'));
  return /^\s*[^Z\s]/.test(outputOf('ps', '-o', 'stat=', '-p', `${pid}`));
}
