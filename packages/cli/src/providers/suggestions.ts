// Looks through a project for the things that each provider is suggested for.
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import type { JsonObject } from '@prebrief/core';
import { readManifest } from '@prebrief/kit/packages';
import { runCommand } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import { type Environment, folderNames } from '@prebrief/runtime';
import { dependenciesOf } from '../package-manager.js';
import type { Clue, Listing } from './listings.js';

const MANIFESTS = [
  'package.json',
  'Cargo.toml',
  'go.mod',
  'pyproject.toml',
  'setup.py',
  'requirements.txt',
  'manage.py',
  'Gemfile',
  'pom.xml',
  'build.gradle',
  'build.gradle.kts',
  'composer.json',
  'CMakeLists.txt',
];
const MOST = { levels: 4, folders: 5000 };

/** What these folders hold is not the project's own code, whatever manifests lie there. */
export const NOT_OWN =
  /^(\..*|node_modules|venv|vendor|third[_-]party|target|dist|_*fixtures?_*|testdata|examples?|samples?|templates?)$/;

/**
 * The project's own folders, with the top one as `.`, and those of them that a manifest marks as
 * packages.
 */
function foldersIn(
  dir: string,
  ignored: ReadonlySet<string>,
): { folders: string[]; packages: string[] } {
  const folders = ['.'];
  const packages = ['.'];
  for (const folder of folders) {
    const entries = entriesOf(join(dir, folder));
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    if (folder !== '.' && has('.git')) continue;
    if (folder !== '.' && MANIFESTS.some(has)) packages.push(folder);
    if (folder.split('/').length >= MOST.levels || folders.length >= MOST.folders) continue;
    const below = entries.filter((entry) => entry.isDirectory() && !NOT_OWN.test(entry.name));
    folders.push(
      ...below
        .map(({ name }) => posix.join(folder, name))
        .filter((path) => !ignored.has(`${path}/`)),
    );
  }
  return { folders, packages };
}

function entriesOf(dir: string) {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** A pattern, in which only `*` is special, as a regular expression. */
const sourceOf = (text: string): string => text.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*');
const fits = (pattern: string, name: string): boolean =>
  new RegExp(`^${sourceOf(pattern)}$`).test(name);

/** A test script that tests nothing, such as the one that `npm init` writes. */
const PLACEHOLDER = /^(echo\b[^&;|]*(&& *exit \d)?|exit 0|true)$/;

/** The first path under `dir` that fits the steps of a pattern. */
function firstAt(dir: string, [step, ...rest]: readonly string[]): string | undefined {
  if (step === undefined) return '';
  for (const name of folderNames(dir).filter((each) => fits(step, each))) {
    const below = firstAt(join(dir, name), rest);
    if (below !== undefined) return posix.join(name, below);
  }
  return undefined;
}

/** The file of a package that shows what a clue looks for. */
function fileFor(clue: Clue, dir: string): string | undefined {
  const needed = dependenciesOf(dir);
  const script = (readManifest(dir).scripts.test ?? '').replace(PLACEHOLDER, '');
  const isInManifest =
    clue.dependencies?.some((name) => Object.hasOwn(needed, name)) ||
    (clue.testScript && new RegExp(`(?<!\\w)${sourceOf(clue.testScript)}\\b`).test(script));
  return (
    clue.files?.map((path) => firstAt(dir, path.split('/'))).find(Boolean) ??
    Object.entries(clue.contents ?? {}).find(([file, text]) =>
      readText(join(dir, file)).includes(text),
    )?.[0] ??
    (isInManifest ? 'package.json' : undefined)
  );
}

/** What a project has of the things that a provider is suggested for. */
export interface Suggestion {
  /** Each with the files that show it, nearest first. Some, such as a remote, have none. */
  found: { name: string; files: string[] }[];
  /** What the provider needs to be told of them. */
  options: JsonObject;
  /** It needs no token, or there is a sign of one. */
  isSignedIn: boolean;
}

export type Survey = (listing: Pick<Listing, 'suggest' | 'signedIn'>) => Suggestion;

/** Looks at a project and its workspaces once. */
export async function survey(dir: string, env: Environment): Promise<Survey> {
  const git = (...args: string[]) =>
    runCommand({ file: 'git', args, cwd: dir, env, deadline: Date.now() + 10_000 });
  const [remotes, others] = await Promise.all([
    git('remote', '-v'),
    git('ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'),
  ]);
  const hosts = [
    ...remotes.stdout.toString().matchAll(/\t(?:\w+:\/\/)?(?:[^@/\s]*@)?([\w.-]+)/g),
  ].map(([, host = '']) => host.toLowerCase());
  const { folders, packages } = foldersIn(dir, new Set(others.stdout.toString().split('\0')));
  const hasRemote = (pattern: string): boolean => {
    // A variable may hold a whole address, such as https://example.com/git.
    const wanted = pattern.startsWith('$')
      ? (env[pattern.slice(1)] ?? '').replace(/^\w+:\/\/|[:/].*/g, '')
      : pattern;
    return hosts.some((host) => fits(wanted.toLowerCase(), host));
  };
  const holds = (clue: Clue): boolean =>
    Boolean(
      (clue.git && remotes.exitCode === 0) ||
        clue.remotes?.some(hasRemote) ||
        clue.variables?.some((name) => env[name]),
    );
  const look = ([name, clue]: [string, Clue]) => {
    const places = packages.flatMap((folder) => {
      const file = fileFor(clue, join(dir, folder));
      return file ? { folder, file: posix.join(folder, file) } : [];
    });
    for (const folder of clue.anywhere ? folders : []) {
      const file = clue.anywhere?.find((path) => existsSync(join(dir, folder, path)));
      if (file) places.push({ folder, file: posix.join(folder, file) });
    }
    return places.length > 0 || holds(clue) ? { name, clue, places } : [];
  };
  const hasSign = (sign: string): boolean =>
    Boolean(
      sign.startsWith('~/')
        ? readText(join(env.HOME ?? homedir(), sign.slice(2))).trim()
        : env[sign],
    );

  return ({ suggest = {}, signedIn }) => {
    const all = Object.entries(suggest).flatMap(look);
    const found = all.some(({ clue }) => !clue.fallback && !clue.anywhere)
      ? all.filter(({ clue }) => !clue.fallback)
      : all;
    const options: Record<string, string[]> = {};
    for (const { clue, places } of found) {
      for (const [key, path] of Object.entries(clue.folders ?? {}))
        options[key] = [
          ...(options[key] ?? []),
          ...places.map(({ folder }) => posix.join(folder, path)),
        ];
    }
    return {
      found: found.map(({ name, places }) => ({ name, files: places.map(({ file }) => file) })),
      options: Object.fromEntries(
        Object.entries(options).map(([key, all]) => [key, all.length === 1 ? all[0] : all]),
      ),
      isSignedIn: signedIn?.some(hasSign) ?? true,
    };
  };
}

/** Such as `Vitest (apps/web/package.json and 2 more), Cargo (Cargo.toml)`. */
export const foundText = ({ found }: Suggestion): string =>
  found
    .map(({ name, files: [first, ...more] }) =>
      first ? `${name} (${first}${more.length > 0 ? ` and ${more.length} more` : ''})` : name,
    )
    .join(', ');
