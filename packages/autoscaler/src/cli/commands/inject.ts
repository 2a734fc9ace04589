import type { Command } from 'commander';

export function registerInject(program: Command): void {
  program.command('inject').summary('Print a manifest as the webhook would change it');
}
