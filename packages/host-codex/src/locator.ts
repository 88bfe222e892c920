// The hook client's part, which reads the user's configuration to see what Codex trusts.
import { dirname, join, resolve } from 'node:path';
import { type TranslatedLocator, textAt, translatedLocator } from '@prebrief/host-kit';
import { checkoutOf, realPath } from '@prebrief/kit/paths';
import type { Environment } from '@prebrief/runtime';
import { parse } from 'smol-toml';

export const homeOf = (env: Environment): string =>
  env.CODEX_HOME || join(env.HOME ?? '/', '.codex');

export const configFileOf = (env: Environment): string => join(homeOf(env), 'config.toml');

/** Gives the value under these keys in the user's configuration, if the file can be parsed. */
export function configured(env: Environment, ...keys: string[]): unknown {
  try {
    const config = parse(textAt(configFileOf(env)).replace(/^\ufeff/, ''));
    return keys.reduce<unknown>((table, key) => Object(table)[key], config);
  } catch {
    return undefined;
  }
}

/**
 * The checkout that a worktree belongs to. Any folder can claim one, so the checkout must name the
 * worktree too.
 */
export function mainCheckoutOf(root: string): string | undefined {
  const gitDir = realPath(resolve(root, textAt(join(root, '.git')).replace('gitdir:', '').trim()));
  const main = dirname(dirname(dirname(gitDir)));
  const isListed =
    realPath(resolve(gitDir, textAt(join(gitDir, 'gitdir')).trim())) === join(root, '.git');
  return isListed && dirname(gitDir) === join(main, '.git/worktrees') ? main : undefined;
}

/** Codex trusts a folder or its repository, and not what lies below a trusted folder. */
function isTrusted(dir: string, env: Environment): boolean {
  const root = checkoutOf(dir) ?? dir;
  const folders = [dir, root, mainCheckoutOf(root) ?? root];
  const levels = folders.map((folder) => configured(env, 'projects', folder, 'trust_level'));
  return levels.find(Boolean) === 'trusted';
}

/** The project is found from the hook's folder, because the model chooses a payload's `cwd`. */
export const locator: TranslatedLocator = translatedLocator({
  name: 'codex',
  file: '.codex/hooks.json',
  isTrusted,
});
