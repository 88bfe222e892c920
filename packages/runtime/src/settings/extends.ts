import { existsSync } from 'node:fs';
import { dirname, posix } from 'node:path';
import type { JsonObject } from '@prebrief/core';
import { isInside, realPath, relativePath, stampOf } from '@prebrief/kit/paths';
import { isPath } from '../discovery/names.js';
import { findShared } from '../discovery/shared-file.js';
import { objectOr } from '../json.js';
import { type KnownProblem, problemOf } from '../problems/problem.js';
import { type SettingsFile, wrongValue } from './declarations.js';
import { MEANWHILE, readRegular, readSettings } from './file.js';
import { rebased } from './rebase.js';
import { BUILT_IN } from './recommended.js';
import { unknownContent } from './salvage.js';
import { SETTINGS_KEY } from './schema.js';

/** An option may name a folder. Only whether that exists counts, and not what it holds. */
const stampAt = (path: string): string => stampOf(path) || (existsSync(path) ? 'folder' : '');

/**
 * One file in a chain of `extends`. A built-in or missing one has a made-up path, and no folder.
 */
interface Link {
  path: string;
  label: string;
  value: JsonObject;
  dir?: string;
  /** Its label is a name within a package. */
  isPackaged?: boolean;
}

/** What is gathered while one settings file's `extends` are followed. */
interface Walk {
  root: SettingsFile;
  projectDir?: string;
  seen: Set<string>;
  problems: KnownProblem[];
}

/**
 * The files that settings extend. It keeps the last good content of each, for while it is broken or
 * missing.
 */
export class SharedFiles {
  /** Its key is the path of the file that extends, together with the name in `extends`. */
  readonly #lastGood = new Map<string, Link>();
  readonly #stamps = new Map<string, string>();

  /** Every path on which the last `expand` depended, also those where nothing was. */
  get paths(): string[] {
    return [...this.#stamps.keys()];
  }

  get hasChanged(): boolean {
    return [...this.#stamps].some(([path, stamp]) => stampAt(path) !== stamp);
  }

  /** Gives each file those that it extends, in the order in which they add up. */
  expand(files: readonly SettingsFile[]): SettingsFile[] {
    this.#stamps.clear();
    const seen = new Set<string>();
    return files.map((root) => {
      const section = objectOr(root.value[SETTINGS_KEY]);
      if (section.extends === undefined) return root;
      const projectDir = root.projectDir && realPath(root.projectDir);
      // What an administrator extends stays fixed, whoever else extends it.
      const walk: Walk = { root, projectDir, seen: root.isFixed ? new Set() : seen, problems: [] };
      const dir = root.path ? dirname(root.path) : projectDir;
      const link = {
        path: root.path ? realPath(root.path) : '',
        label: root.file,
        value: section,
        dir,
      };
      return { ...root, extended: this.#extendedBy(link, [], walk), problems: walk.problems };
    });
  }

  readonly #probe = (path: string): boolean => {
    const stamp = this.#stamps.get(path) ?? stampAt(path);
    this.#stamps.set(path, stamp);
    return stamp !== '';
  };

  /** The files that `link` extends, directly or not. `above` are those that led to it. */
  #extendedBy(link: Link, above: readonly Link[], walk: Walk): SettingsFile[] {
    const chain = [...above, link];
    const key = above.length === 0 ? `${SETTINGS_KEY}.extends` : 'extends';
    return [link.value.extends ?? []].flat().flatMap((name, index) => {
      if (typeof name !== 'string' || name.trim() === '') {
        walk.problems.push(
          wrongValue(link.label, `${key}[${index}]`, 'must be a path or the name of a package.'),
        );
        return [];
      }
      const next = this.#open(name.trim(), link, above.length === 0, walk);
      const start = chain.findIndex(({ path }) => path === next.path);
      if (start >= 0) {
        const circle = [...chain.slice(start), next].map(({ label }) => label).join(' → ');
        walk.problems.push(problemOf('extends-circle', { circle, name, file: link.label }));
      }
      if (start >= 0 || walk.seen.has(next.path)) return [];
      walk.seen.add(next.path);
      return [...this.#extendedBy(next, chain, walk), this.#fileOf(next, chain, walk)];
    });
  }

  #open(name: string, from: Link, isRoot: boolean, { root, projectDir, problems }: Walk): Link {
    const builtIn = BUILT_IN.get(name);
    if (builtIn) return { path: name, label: name, value: builtIn };
    const key = JSON.stringify([from.path, name]);
    const last = this.#lastGood.get(key);
    // All other paths in a project's settings start at the project.
    const also = isRoot && root.scope !== 'user' && projectDir ? [projectDir] : [];
    const found = name.startsWith('prebrief:')
      ? { why: 'Prebrief has no such set', fix: `Write "${[...BUILT_IN.keys()].join('" or "')}".` }
      : findShared(name, [from.dir ?? '', ...also], this.#probe);
    if ('why' in found) {
      const file = from.label;
      const meanwhile = last ? MEANWHILE.kept : MEANWHILE.unknown;
      const values = { ...found, name, file, meanwhile };
      problems.push(problemOf('extends-missing', values, { detail: { file, name } }));
      const value = unknownContent(`${file} extends "${name}", which was not found. ${found.fix}`);
      return last ?? { path: key, label: name, value };
    }
    const path = realPath(found.path);
    const sibling = from.isPackaged && name.startsWith('.');
    const packaged = sibling
      ? posix.join(from.label, '..', relativePath(from.dir ?? '', path))
      : found.inPackage;
    const label =
      packaged ??
      (projectDir && isInside(projectDir, path) ? relativePath(projectDir, path) : path);
    const { value, good, problem } = readSettings(
      label,
      () => readRegular(path),
      last?.value,
      'extends-unreadable',
    );
    if (problem) problems.push(problem);
    const link = { path, label, value, dir: dirname(path), isPackaged: packaged !== undefined };
    if (good) this.#lastGood.set(key, { ...link, value: good });
    return link;
  }

  #fileOf(
    { path, label, value, dir }: Link,
    chain: readonly Link[],
    { root, projectDir }: Walk,
  ): SettingsFile {
    const isInProject = (file: string): boolean =>
      Boolean(projectDir && isPath(file) && isInside(projectDir, file));
    const [isRootInProject, ...others] = [...chain.map((each) => each.path), path].map(isInProject);
    // A file in the project, or one that such a file names, may have come with a cloned repository.
    // So it never gets the trust of the user's scope.
    const comesWithProject = !isRootInProject && others.includes(true);
    const scope = root.scope === 'user' && comesWithProject ? 'project' : root.scope;
    const base = dir && {
      dir,
      projectDir: root.scope === 'user' ? undefined : projectDir,
      probe: this.#probe,
    };
    const shared = { via: chain.map((each) => each.label), dir, path: dir && path };
    return {
      scope,
      file: label,
      value,
      shared,
      rebase: base ? (fields) => rebased(fields, base) : undefined,
    };
  }
}
