import { join, resolve } from 'node:path';
import { isInside, relativePath } from '@prebrief/kit/paths';
import picomatch from 'picomatch/posix.js';
import { followLinks, namesOf } from './links.js';
import { projectFolderFor } from './worktrees.js';

export interface PathSetting {
  projectDir: string;
  home: string;
  ignoreCase: boolean;
}

/** Whether a write to `file` falls under the globs. As in .gitignore, the last that matches decides, and `!` takes out. */
export function isGuarded(file: string, globs: readonly string[], setting: PathSetting): boolean {
  return namesOf(file).some((name) => {
    const folder = projectFolderFor(name, setting.projectDir);
    const last = globs.findLast((glob) =>
      covers(glob.replace(/^!/, '').replace(/(?<=.)\/$/, ''), name, folder, setting),
    );
    return last !== undefined && !last.startsWith('!');
  });
}

/** Each reading of a glob, as a folder and a glob within it. */
function readingsOf(glob: string, folder: string, home: string): [string, string][] {
  if (glob.startsWith('~/')) return [[home, glob.slice(2)]];
  const [root] = /^([a-z]:)?\//i.exec(glob) ?? [];
  if (root) return [folder, resolve(root)].map((from) => [from, glob.slice(root.length)]);
  return [
    [folder, glob.includes('/') ? glob : `**/${glob}`],
    [folder, glob],
  ];
}

function covers(glob: string, file: string, folder: string, { home, ignoreCase }: PathSetting): boolean {
  const nocase = ignoreCase || process.platform === 'darwin' || process.platform === 'win32';
  return readingsOf(glob, folder, home).some(([from, pattern]) => {
    const steps = pattern.split('/');
    const wild = steps.findIndex((step) => /[*?[{\\]|[+@!]\(/.test(step));
    const base = join(from, ...(wild < 0 ? steps : steps.slice(0, wild)));
    // Parentheses without an extglob's sign before them are a folder's name, such as `app/(shop)`.
    const rest =
      wild < 0
        ? '**'
        : steps
            .slice(wild)
            .join('/')
            .replace(/(?<![?*+@!\\])\(([^()|]*)\)/g, '\\($1\\)');
    const isMatch = picomatch(rest.endsWith('*') ? rest : [rest, `${rest}/**`], { dot: true, nocase });
    const fold = (path: string): string => (nocase ? path.toLowerCase() : path);
    // The guarded folder may itself be a link.
    return [base, followLinks(base)].some(
      (dir) => isInside(fold(dir), fold(file)) && (wild < 0 || isMatch(relativePath(fold(dir), fold(file)))),
    );
  });
}
