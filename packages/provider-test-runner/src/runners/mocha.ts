import { parseMocha } from '../reports/mocha.js';
import { without } from '../script/commands.js';
import type { ScriptRunner } from './script-runner.js';

export const mocha: ScriptRunner = {
  name: 'Mocha',
  package: 'mocha',
  isCalledBy: (program) => /^_?mocha(?:\.js)?$/.test(program),
  argumentsFor: ({ args }) => [
    ...['--reporter', 'json'],
    ...without(args, /^(?:-[bw]|--(?:bail|watch))$/, /^(?:-[RO]|--reporter(?:-options?)?)$/).map(({ text }) => text),
  ],
  read: ({ stdout }) => parseMocha(stdout),
};
