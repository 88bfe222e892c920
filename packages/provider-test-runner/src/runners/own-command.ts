import type { Tool } from '@prebrief/kit/edits';
import { projectEnv } from '@prebrief/kit/packages';
import type { Options } from '../options.js';
import { readReports } from '../reports/files.js';
import { withProofOfEnd } from './ending.js';

/** The entry's own `command`, which runs in the project's folder. */
export function ownCommand({ command, report }: Options): Tool {
  const line = command.replace(/"\{files\}"|'\{files\}'|\{files\}/g, () => '"$@"');
  return withProofOfEnd({
    name: 'command',
    // `CI` keeps runners out of their watch modes.
    find: ({ dir, root, env, isProject }) =>
      isProject && { line, env: { ...projectEnv(dir, root, env), CI: 'true' } },
    read: ({ written }) => (report ? readReports(written(report)) : undefined),
  });
}
