import { parseTap } from '../reports/tap.js';
import { without } from '../script/commands.js';
import type { ScriptRunner } from './script-runner.js';

export const ava: ScriptRunner = {
  name: 'AVA',
  package: 'ava',
  writes: true,
  isCalledBy: (program) => program === 'ava',
  argumentsFor: ({ args }) => [
    ...without(args, /^(?:-[tuvw]|--(?:tap|update-snapshots|verbose|watch|fail-fast))$/).map(({ text }) => text),
    '--tap',
  ],
  read: ({ stdout }) => [parseTap(stdout) ?? []].flat(),
};
