import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { CheckContext } from '@prebrief/core';
import { openRepository } from '@prebrief/kit/git';
import { ancestors, isInside, realPath } from '@prebrief/kit/paths';

export interface Territory {
  /** The highest folder in which a runner is looked for. */
  top: string;
  /** The project's folder, or its twin in a worktree. */
  home: string;
}

const checkoutOf = (dir: string): string | undefined => ancestors(dir).find((each) => existsSync(join(each, '.git')));

/** Where `dir` belongs. Nothing outside the project and its worktrees: running tests runs a folder's code. */
export async function territoryOf(dir: string, context: CheckContext): Promise<Territory | undefined> {
  const project = realPath(context.projectDir);
  const [top, projectTop] = [checkoutOf(dir), checkoutOf(project)];
  if (top && top === projectTop) return { top, home: project };
  if (top && projectTop) {
    const open = (cwd: string) => openRepository({ ...context, cwd }).catch(() => undefined);
    const [theirs, ours] = await Promise.all([open(top), open(projectTop)]);
    if (ours && theirs?.commonDir === ours.commonDir) return { top, home: join(top, relative(projectTop, project)) };
  }
  return isInside(project, dir) ? { top: top ?? project, home: project } : undefined;
}
