import { CommanderError } from 'commander';
import { EXIT, refusedInput, report, reportAsJson } from './failure.js';
import { program } from './program.js';

// A reader such as head may leave early, which must not stop a file half applied.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const json = process.argv.includes('--json');
try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) process.exitCode = report(error, json);
  else if (error.exitCode !== 0) {
    if (json) reportAsJson(refusedInput(error.message.replace(/^error: /, '')));
    process.exitCode = EXIT.refused;
  }
}
