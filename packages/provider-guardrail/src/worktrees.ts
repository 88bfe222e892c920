import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { ancestors, realPath } from '@prebrief/kit/paths';

function lineOf(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8').trim();
  } catch {
    return undefined;
  }
}

/** The git folder that all worktrees of a checkout share. It is read from disk, so a guard never waits for git. */
function repositoryOf(checkout: string): string {
  const gitDir = resolve(checkout, lineOf(join(checkout, '.git'))?.replace(/^gitdir: /, '') ?? '.git');
  return realPath(resolve(gitDir, lineOf(join(gitDir, 'commondir')) ?? '.'));
}

const checkoutsAround = (dir: string): string[] => ancestors(dir).filter((each) => existsSync(join(each, '.git')));

/** The project's folder in the worktree that holds `file`; `projectDir` if that is no worktree of its repository. */
export function projectFolderFor(file: string, projectDir: string): string {
  const [own] = checkoutsAround(projectDir);
  if (!own) return projectDir;
  const repository = repositoryOf(own);
  const worktree = checkoutsAround(dirname(file)).find((checkout) => repositoryOf(checkout) === repository);
  return worktree ? join(worktree, relative(own, projectDir)) : projectDir;
}
