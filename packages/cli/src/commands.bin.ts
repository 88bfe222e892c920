// Loads the commands through the code cache. It is a file of its own, so that no hook pays for it.
import { join } from 'node:path';
import { requireBundle } from '@prebrief/runtime/code-cache';

const bundle = join(__dirname, 'commands.bundle.cjs');
const commands = requireBundle<typeof import('./commands.bundle.js')>(bundle, {
  savesAtExit: true,
});
void commands.runProgram();
