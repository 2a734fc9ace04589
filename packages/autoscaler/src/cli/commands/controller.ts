import type { Command } from 'commander';

export function registerController(program: Command): void {
  program.command('controller').summary('Run the autoscaler in a cluster');
}
