// What deleting some paths would lose.
import { existsSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import {
  ancestors,
  checkoutOf,
  relativePath,
  repositoryOf,
  slashed,
  statsOf,
} from '@prebrief/kit/paths';
import { filesIn, isFolder, isWithin, TOOL_FOLDER } from '../disk/folders.js';
import { linkFollower } from '../disk/links.js';
import { isUnstaged, type Runner, statusOf } from '../disk/programs.js';
import { once } from '../once.js';
import { describeFiles } from './wording.js';

// Which files a build or an install makes again. Any file that is not known here counts as work.

const REGENERABLE = /^dist\/|\.(py[co]|o|class|tsbuildinfo|DS_Store|eslintcache|coverage)$/;
/** These are also names for sources, so they count only where git ignores the file. */
const REGENERABLE_IF_IGNORED =
  /(^|\/)(dist|coverage|htmlcov|_?build|out|\.?output|target|obj|generated|te?mp|logs?|Pods|test-results|[\w-]+-(report|static))\/|\.(log|map|tmp|pid|swp|so|a|dll|exe|jar|tgz|whl|lock|out)$/;
/** These count only where git ignores the whole folder. */
const REGENERABLE_IF_IGNORED_WHOLE = /(^|\/)(lib|bin|gen|vendor|deps|site|public)\/$/;
const DATA = /(^|\/)\.env(\.[^/]*)?$|\.(db|sqlite3?)$/;

const isInToolFolder = (path: string): boolean =>
  path.split('/').some((step) => TOOL_FOLDER.test(step));

/** `path` is relative to its checkout. `ignored` is the ignored path that holds it. */
function isRegenerable(path: string, ignored?: string): boolean {
  if (isInToolFolder(path)) return true;
  if (DATA.test(path)) return false;
  return (
    REGENERABLE.test(path) ||
    (ignored !== undefined &&
      (REGENERABLE_IF_IGNORED.test(path) || REGENERABLE_IF_IGNORED_WHOLE.test(ignored)))
  );
}

export interface Surroundings {
  projectDir: string;
  home: string;
  /** The folder that `TMPDIR` names. */
  temporary: string;
  run: Runner;
}

/**
 * What would be lost with these paths. Unless it `recurses`, a program deletes no folder that holds
 * anything.
 */
export type Judge = (paths: readonly string[], recurses: boolean) => Promise<string | undefined>;

export function judgeOf(surroundings: Surroundings): Judge {
  const follow = linkFollower();
  const project = follow(surroundings.projectDir);
  const home = follow(surroundings.home);
  const temporaries = [surroundings.temporary, '/tmp', '/var/tmp'].map(follow);
  const statsAt = once(statsOf);
  const isRealFolder = (path: string): boolean => statsAt(path)?.isDirectory() ?? false;
  const checkoutAt = once((dir) => checkoutOf(dir) ?? '');
  const top = checkoutAt(project) || project;
  const changesIn = once((checkout) =>
    statusOf(surroundings.run, checkout, '-uall', '--ignored=matching'),
  );
  const isWorktree = once(
    (checkout) => checkout !== '' && repositoryOf(checkout) === repositoryOf(top),
  );

  /** A link is deleted itself, unless a `/` after it leads into its folder. */
  const targetOf = (path: string): string =>
    /\/\.{0,2}$/.test(path) ? follow(path) : join(follow(dirname(path)), basename(path));

  const checkoutFor = (path: string): string =>
    checkoutAt(isRealFolder(path) ? path : dirname(path));
  const isOurs = (path: string): boolean => isWithin(top, path) || isWorktree(checkoutFor(path));

  /** The project and the user's home are not temporary, even within a temporary folder. */
  function isTemporary(path: string): boolean {
    const nearest = ancestors(dirname(path)).find(
      (dir) => dir === home || temporaries.includes(dir),
    );
    return (
      nearest !== undefined && nearest !== home && !isWithin(path, top) && !isWithin(path, home)
    );
  }

  /**
   * The files among `targets` of which git has no copy. `git status` names them, but it gives only
   * one line for an ignored folder, so the files in that are listed here.
   */
  async function lostIn(checkout: string, targets: ReadonlySet<string>): Promise<string[]> {
    const isRepository = existsSync(join(checkout, '.git'));
    // Without a repository, nothing has a copy, as if all were ignored.
    const changes = isRepository ? await changesIn(checkout) : [{ code: '!!', path: '' }];
    return changes.filter(isUnstaged).flatMap(({ code, path }) => {
      const changed = join(checkout, path, '.');
      const isHit = ancestors(changed, checkout).some((each) => targets.has(each));
      const isFile = /[^/]$/.test(path);
      if (isFile && !isHit) return [];
      const hit = isHit ? [changed] : [...targets].filter((target) => isWithin(changed, target));
      if (code !== '!!' && code !== '??') return isHit ? path : [];
      const isWork = (file: string): boolean =>
        !isRegenerable(file, code === '!!' ? path : undefined);
      return hit.flatMap((each) => {
        const name = relativePath(checkout, each);
        if (isInToolFolder(name)) return [];
        const files = isRealFolder(each)
          ? filesIn(each).map((file) => posix.join(name, file))
          : [name];
        return files.filter(isWork);
      });
    });
  }

  return async (paths, recurses) => {
    const targets = paths
      .map(targetOf)
      .filter((path) => recurses || statsAt(path)?.isDirectory() === false);
    const foreign = targets.find((each) => !isOurs(each) && !isTemporary(each));
    if (foreign)
      return `${foreign}, which ${isWithin(foreign, top) ? 'holds' : 'is outside'} the project`;
    const byCheckout = new Map<string, Set<string>>();
    for (const path of targets.filter((each) => statsAt(each) && isOurs(each))) {
      const checkout = checkoutFor(path) || top;
      const inside = slashed(path.slice(checkout.length + 1));
      if (isWithin(top, checkout) && isInToolFolder(slashed(checkout.slice(top.length)))) continue;
      // A `.lock` file in `.git` is no history: a git that crashed has left it behind.
      const takesHistory =
        inside === '' ? isFolder(`${path}/.git`) : /^\.git(\/(?!.*\.lock$)|$)/.test(inside);
      if (takesHistory) return `the repository's history in ${join(checkout, '.git')}`;
      byCheckout.set(checkout, (byCheckout.get(checkout) ?? new Set<string>()).add(path));
    }
    const lost = await Promise.all(
      [...byCheckout].map(([checkout, each]) => lostIn(checkout, each)),
    );
    return describeFiles(lost.flat());
  };
}
