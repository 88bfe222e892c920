import { dirname, join } from 'node:path';
import { type TranslatedLocator, translatedLocator, valueAt } from '@prebrief/host-kit';
import { isInside, realPath } from '@prebrief/kit/paths';
import type { Environment } from '@prebrief/runtime';

export const userFile = (env: Environment): string =>
  join(env.GEMINI_CLI_HOME || env.HOME || '/', '.gemini/settings.json');

/** Of the rules that cover the folder, the longest decides. */
function isTrusted(dir: string, env: Environment): boolean {
  const {
    GEMINI_CLI_TRUST_WORKSPACE: told,
    GEMINI_RESTRICTED_MODE,
    GEMINI_CLI_TRUSTED_FOLDERS_PATH,
  } = env;
  if (GEMINI_RESTRICTED_MODE === 'true' || told === 'false') return false;
  if (told === 'true' || valueAt(userFile(env), 'security', 'folderTrust', 'enabled') === false)
    return true;
  const rules = valueAt(
    GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(dirname(userFile(env)), 'trustedFolders.json'),
  );
  const [longest] = Object.entries(rules ?? {})
    .filter(([path, level]) =>
      isInside(realPath(level === 'TRUST_PARENT' ? dirname(path) : path), dir),
    )
    .sort(([a], [b]) => b.length - a.length);
  return ['TRUST_FOLDER', 'TRUST_PARENT'].includes(longest?.[1]);
}

export const locator: TranslatedLocator = translatedLocator({
  name: 'gemini',
  file: '.gemini/settings.json',
  startVariable: 'GEMINI_PROJECT_DIR',
  isTrusted,
});
