// To add a runner, describe it as ruby.ts does and list it here. kit's `Tool` explains the fields.
import type { Tool } from '@prebrief/kit/edits';
import { isOnPath } from '@prebrief/kit/packages';
import { wordsIn } from '@prebrief/kit/shell';
import { readReports } from '../reports/files.js';
import { cargo } from './cargo.js';
import { ctest } from './ctest.js';
import { withProofOfEnd } from './ending.js';
import { go } from './go.js';
import { javascript } from './javascript.js';
import { gradle, maven } from './jvm.js';
import { just, make } from './make.js';
import { packageScript } from './package-script.js';
import { phpunit } from './phpunit.js';
import { pytest } from './pytest.js';
import { python } from './python.js';
import { minitest, rspec } from './ruby.js';

/** Any runner may print TAP or JUnit XML, or write it to a file. */
const anyRunner: Tool = {
  name: 'TAP and JUnit XML',
  isFallback: true,
  read: ({ output, written }) => readReports([output]) ?? readReports(written('**/*.{xml,tap}')),
};

/** The same runner, whose commands say so if their first word is a program that is not there. */
const noticingMissingProgram = (runner: Tool): Tool => ({
  ...runner,
  find: (folder) =>
    [runner.find?.(folder) || []].flat().map((command) => {
      const [program = ''] = wordsIn(command.line);
      const env = { ...folder.env, ...command.env };
      if (program.includes('/') ? folder.has(program) : isOnPath(program, env)) return command;
      const fix = `Install it, or set testRunner's "command".`;
      const lacks = { code: 'tests-runner-missing', message: `${program} was not found.`, fix };
      return { ...command, lacks };
    }),
});

/** Every runner, and every program that starts one. */
export const RUNNERS: readonly Tool[] = [
  // A package's script comes first, because a Makefile beside it usually only calls it.
  packageScript,
  javascript,
  // These two stand in for the runners below, which they start.
  make,
  just,
  python,
  pytest,
  go,
  cargo,
  minitest,
  rspec,
  maven,
  gradle,
  phpunit,
  ctest,
  anyRunner,
]
  // The probe sees for itself what would have followed a JavaScript runner.
  .map((runner) => (runner === javascript ? runner : withProofOfEnd(runner)))
  .map(noticingMissingProgram);
