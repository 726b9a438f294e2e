import { CommanderError } from 'commander';
import { problemOf } from '../../shared/problem.ts';
import { createProgram } from './program.ts';
import { EXIT, printProblem } from './terminal.ts';

// Electron's Node would treat a user's .asar file as a folder.
Object.assign(process, { noAsar: true });
// A reader that left (`| head`, a tray that quit) is no reason to fail.
for (const output of [process.stdout, process.stderr]) output.on('error', () => {});

try {
  await createProgram().parseAsync(process.argv, { from: 'node' });
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT.badInput;
  } else {
    const problem = problemOf(error);
    printProblem(problem);
    process.exitCode = problem.badInput ? EXIT.badInput : EXIT.failed;
  }
}
