import { messageOf } from '@prebrief/runtime';
import { leaveGitHook } from './check/changes.js';
import { program } from './program.js';
import { isInteractive, remark, startSpinner } from './terminal/output.js';

/** Runs the command that this process was started with. */
export async function runProgram(): Promise<void> {
  // A closed pipe, as in `prebrief log | head`, is no error.
  process.stdout.on('error', () => process.exit());
  leaveGitHook();
  startSpinner();
  try {
    if (process.argv.length > 2) await program.parseAsync();
    else if (isInteractive()) await (await import('./wizard/wizard.js')).wizard();
    else await program.parseAsync(['list'], { from: 'user' });
  } catch (error) {
    remark(`prebrief: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}
