import type { Command } from 'commander';

export function registerSimulate(program: Command): void {
  program.command('simulate').summary('Run a policy on a trace');
}
