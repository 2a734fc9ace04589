import type { Command } from 'commander';

export function registerExplain(program: Command): void {
  program.command('explain').summary('Say why a Service has the pods that it has');
}
