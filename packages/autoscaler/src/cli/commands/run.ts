import type { Command } from 'commander';

export function registerRun(program: Command): void {
  program.command('run').summary('Autoscale a command on this machine');
}
