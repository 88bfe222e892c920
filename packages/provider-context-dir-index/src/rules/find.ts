// Rules are looked for only in the folders above a path. So the size of the repository costs
// nothing, and a rule can't apply outside its own folder.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CheckContext } from '@prebrief/core';
import { ancestors, checkoutOf, isInside, realPath, repositoryOf } from '@prebrief/kit/paths';
import type { Document } from '../documents/document.js';
import type { Shelf } from '../documents/library.js';
import { rootAt, scan } from '../documents/scan.js';
import { type Activation, FORMATS, formatOf } from './formats.js';

export interface Rule extends Activation {
  document: Document;
  /** It applies to nothing outside this folder. A document of `dir` has none. */
  folder?: string;
  /** The `place` of its format. */
  place?: string;
}

/**
 * The checkouts whose rules count: the project's, and the one that the agent is in if that is a
 * worktree of the same repository. A home folder that is kept in git is no project's checkout.
 */
export function checkoutsOf({ projectDir, cwd, env }: CheckContext): string[] {
  const own = checkoutOf(projectDir);
  if (!own || own === env.HOME) return [projectDir];
  const current = checkoutOf(cwd) ?? own;
  return repositoryOf(current) === repositoryOf(own) ? [own, current] : [own];
}

/** The folders whose rules hold in `dir`, outermost first. A dependency's rules don't. */
export function foldersOver(dir: string, checkouts: readonly string[]): string[] {
  const isOwn = (folder: string): boolean =>
    checkouts.some((top) => isInside(top, folder) && !folder.includes('node_modules', top.length));
  return ancestors(dir).filter(isOwn).reverse();
}

export async function rulesIn(
  folders: readonly string[],
  shelf: Shelf,
  projectDir: string,
  checkouts: readonly string[],
): Promise<Rule[]> {
  const rules: Rule[] = [];
  for (const folder of folders) {
    // Each place is scanned apart, because one tool's folder may be a link to another's.
    for (const { place, activationOf } of FORMATS) {
      const path = join(folder, place);
      if (!existsSync(path)) continue;
      const found = await scan([rootAt(path, projectDir)], checkouts.map(realPath));
      for (const file of shelf.take(found)) {
        const document = formatOf(file.path) && shelf.open(file);
        if (!document) continue;
        const activation = activationOf(document.frontMatter(), file.path);
        if (activation && !document.fault) rules.push({ ...activation, document, folder, place });
      }
    }
  }
  return rules;
}

/** The documents of `dir` that say in their front matter when they apply. */
export const rulesAmong = (documents: readonly Document[]): Rule[] =>
  documents.flatMap((document) => {
    const { alwaysApply, globs } = document.head();
    return alwaysApply || globs.length > 0 ? { document, isAlways: alwaysApply, globs } : [];
  });
