import { readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { ancestors, checkoutOf, realPath } from '@prebrief/kit/paths';

/** The root of the repository's main checkout, also from one of its worktrees. */
export function mainCheckout(dir: string): string | undefined {
  const root = checkoutOf(dir);
  if (!root) return undefined;
  try {
    const gitDir = resolve(
      root,
      readFileSync(join(root, '.git'), 'utf8').replace('gitdir:', '').trim(),
    );
    const common = resolve(gitDir, readFileSync(join(gitDir, 'commondir'), 'utf8').trim());
    return realPath(basename(common) === '.git' ? dirname(common) : common);
  } catch {
    return root;
  }
}

const known = new Map<string, string[]>();

/**
 * The folders whose installed packages serve `dir`: itself and those above it, and in a worktree
 * also those of the main checkout.
 */
export function installFolders(dir: string): string[] {
  const folders = known.get(dir) ?? [...new Set([...ancestors(dir), ...inMainCheckout(dir)])];
  known.set(dir, folders);
  return folders;
}

function inMainCheckout(dir: string): string[] {
  const root = checkoutOf(dir);
  const main = mainCheckout(dir);
  return root && main ? ancestors(join(main, relative(root, dir)), main) : [];
}
