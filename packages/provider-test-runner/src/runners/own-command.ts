import { delimiter, join } from 'node:path';
import type { Tool } from '@prebrief/kit/edits';
import type { Options } from '../options.js';
import { readReports } from './formats.js';

/** The entry's own `command`, which runs in the project's folder. */
export function ownCommand({ command, report }: Options): Tool {
  const line = command.replace(/"\{files\}"|'\{files\}'|\{files\}/g, () => '"$@"');
  return {
    name: 'command',
    find: ({ dir, env, isProject }) =>
      isProject && {
        line,
        // CI keeps runners out of their watch modes.
        env: { CI: 'true', PATH: [join(dir, 'node_modules/.bin'), env.PATH].join(delimiter) },
      },
    read: ({ written }) => (report ? readReports(written(report)) : undefined),
  };
}
