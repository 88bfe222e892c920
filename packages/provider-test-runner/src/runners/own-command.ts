import { delimiter, join } from 'node:path';
import type { Tool } from '@prebrief/kit/edits';
import { pythonEnvironment } from '@prebrief/kit/packages';
import type { Options } from '../options.js';
import { readReports } from './formats.js';
import { hasLaterSteps } from './make.js';

/** The entry's own `command`, which runs in the project's folder. */
export function ownCommand({ command, report }: Options): Tool {
  const line = command.replace(/"\{files\}"|'\{files\}'|\{files\}/g, () => '"$@"');
  return {
    name: 'command',
    find({ dir, root, env, isProject }) {
      if (!isProject) return undefined;
      const activated = pythonEnvironment(dir, root, env).env;
      const PATH = [join(dir, 'node_modules/.bin'), activated.PATH ?? env.PATH].join(delimiter);
      // CI keeps runners out of their watch modes.
      return { line, env: { ...activated, CI: 'true', PATH } };
    },
    read({ written }) {
      const found = report ? readReports(written(report)) : undefined;
      return hasLaterSteps(line) ? { ...found, cutShort: true } : found;
    },
  };
}
