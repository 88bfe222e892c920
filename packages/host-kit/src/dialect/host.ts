import type { Environment } from '@prebrief/runtime';
import { lintEntries } from './matchers.js';
import { outputFormat } from './output.js';

/** What is the same in every host, because entries are written for Claude Code in all of them. */
export const IN_EVERY_HOST = {
  toolAliases: { Agent: 'Task', Task: 'Agent' },
  filesFolder: '.claude/prebrief-files',
  outputFormat,
  lint: lintEntries,
};

/**
 * Leaves out the variables that a hook's line has set. If a script starts another agent, its hooks
 * would otherwise inherit them and pass for this host's.
 */
export const withoutHookMarks = ({
  PREBRIEF_HOST: _host,
  PREBRIEF_HOOK_PARENT: _parent,
  PREBRIEF_WIRING: _wiring,
  PREBRIEF_OUTPUT: _output,
  ...env
}: Environment): Environment => env;
