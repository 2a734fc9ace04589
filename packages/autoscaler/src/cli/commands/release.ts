import type { Command } from 'commander';

export function registerRelease(program: Command): void {
  program.command('release').summary('Restore every Service that Tidegate changed');
}
