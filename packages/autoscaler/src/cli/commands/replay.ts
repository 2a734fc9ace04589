import type { Command } from 'commander';

export function registerReplay(program: Command): void {
  program.command('replay').summary('Recompute recorded decisions');
}
