import { type ChildProcess, spawn } from 'node:child_process';
import type { Logger } from '@tidegate/shared/log';

// Each line of input lists the groups to end. The input closes when Tidegate dies, however that happens.
// A shell waits for that in about a megabyte, where a Node process would take forty.
const SCRIPT = `
while read -r line; do groups=$line; done
[ -n "$groups" ] || exit 0
tree() { echo "-$1"; for child in $(cat /proc/$1/task/*/children); do tree "$child"; done; }
targets=$(for group in $groups; do tree "$group"; done)
kill -s TERM -- $targets
sleep 1
kill -s KILL -- $targets
`;

/** A process that ends our children if we are killed before we can. */
export class Watchdog {
  readonly #log: Logger;
  readonly #groups = new Set<number>();
  #shell: ChildProcess | undefined;

  constructor(log: Logger) {
    this.#log = log;
  }

  start(): void {
    const shell = spawn('/bin/sh', ['-c', SCRIPT, 'tidegate-watchdog'], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    shell.on('error', (error) => this.#log.warn(`The watchdog cannot start: ${error.message}`));
    shell.on('exit', (_code, signal) => {
      if (signal && this.#shell === shell) this.start();
    });
    shell.stdin.on('error', () => {}); // It has died, and its successor gets the whole list.
    this.#shell = shell;
    this.#send();
  }

  watch(group: number): void {
    this.#groups.add(group);
    this.#send();
  }

  forget(group: number): void {
    this.#groups.delete(group);
    this.#send();
  }

  /** Node then stays until the shell has exited. */
  stop(): void {
    this.#shell?.stdin?.end();
    this.#shell = undefined;
  }

  #send(): void {
    this.#shell?.stdin?.write(`${[...this.#groups].join(' ')}\n`);
  }
}
