import { UserError } from '@tidegate/shared/errors';
import { Command, CommanderError } from 'commander';
import manifest from '../../../../package.json' with { type: 'json' };
import { commands } from './commands/index.ts';

const program = new Command('tidegate')
  .description(manifest.description)
  .version(manifest.version)
  .enablePositionalOptions()
  .exitOverride();
for (const register of commands) register(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else if (error instanceof UserError) {
    process.stderr.write(`tidegate: ${error.message}\n`);
    process.exitCode = error.exitCode;
  } else {
    throw error;
  }
}
