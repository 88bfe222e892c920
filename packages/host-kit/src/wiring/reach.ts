// Where a hook finds Prebrief.
import { spawnSync } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { throughShell } from '@prebrief/kit/process';
import type { Owner, ProjectDraft } from '@prebrief/runtime';
import { HOOK_SCRIPT } from '../script/hook-script.js';

/** Gives the plugin's folder, in a process that comes from its mod, its hooks or its command. */
export const pluginRoot = (): string | undefined => process.env.PREBRIEF_PLUGIN || undefined;

/**
 * Gives the folders of a hook's PATH. It lacks those that npx and Yarn add for this command, and
 * the `bin` of a `plugin` that is named, which the host adds only for the Bash tool.
 */
export const hookPath = (plugin?: string): string[] =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => !/(node_modules[\\/]\.bin|[\\/]xfs-\w+)$/.test(folder))
    .filter((folder) => dirname(folder) !== plugin);

/** Asks hook.sh itself whether the wiring will find a `prebrief`, and a Node to run it. */
export function isReachable({ dir }: ProjectDraft, owner: Owner): boolean {
  const env = {
    ...process.env,
    PATH: hookPath(pluginRoot()).join(delimiter),
    CLAUDE_PROJECT_DIR: dir,
    PREBRIEF_DISABLE: '0',
    // With this mark the script looks only on PATH, because the user's hooks serve every project.
    PREBRIEF_HOST: owner === 'user' ? ':user' : '',
  };
  const { file, args } = throughShell(HOOK_SCRIPT, ['runs']);
  return spawnSync(file, args, { env }).status === 0;
}
