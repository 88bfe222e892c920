import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { runCommand } from '@prebrief/kit/process';
import { decodeText } from '@prebrief/kit/text';
import { type Environment, folderNames, manifestOf, objectOr } from '@prebrief/runtime';
import type { Clue, Listing } from './listings.js';

/** A pattern, in which only `*` is special, as a regular expression. */
const sourceOf = (text: string): string => text.replace(/[^\w*]/g, '\\$&').replaceAll('*', '.*');
const fits = (pattern: string, name: string): boolean => new RegExp(`^${sourceOf(pattern)}$`).test(name);

function textIn(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch {
    return '';
  }
}

/** Looks at a project once, and then tells what it has of the things that a provider is suggested for. */
export async function survey(dir: string, env: Environment): Promise<(listing: Pick<Listing, 'suggest'>) => string[]> {
  const git = await runCommand({ file: 'git', args: ['remote', '-v'], cwd: dir, env, deadline: Date.now() + 10_000 });
  const hosts = [...git.stdout.toString().matchAll(/\t(?:\w+:\/\/)?(?:[^@/\s]*@)?([\w.-]+)/g)].map(([, host = '']) =>
    host.toLowerCase(),
  );
  const manifest = manifestOf(dir) ?? {};
  const needed = { ...objectOr(manifest.dependencies), ...objectOr(manifest.devDependencies) };
  const hasFile = (path: string): boolean =>
    folderNames(join(dir, dirname(path))).some((name) => fits(basename(path), name));
  const hasRemote = (pattern: string): boolean => {
    const wanted = pattern.startsWith('$') ? (env[pattern.slice(1)] ?? '') : pattern;
    return hosts.some((host) => fits(wanted.toLowerCase(), host));
  };
  const testsWith = (word: string): boolean =>
    new RegExp(`(?<!\\w)${sourceOf(word)}\\b`).test(String(objectOr(manifest.scripts).test ?? ''));
  const has = (clue: Clue): unknown =>
    (clue.git && git.exitCode === 0) ||
    clue.files?.some(hasFile) ||
    Object.entries(clue.contents ?? {}).some(([file, text]) => textIn(join(dir, file)).includes(text)) ||
    clue.dependencies?.some((name) => Object.hasOwn(needed, name)) ||
    (clue.testScript && testsWith(clue.testScript)) ||
    clue.remotes?.some(hasRemote) ||
    clue.variables?.some((name) => env[name]);
  return ({ suggest = {} }) => Object.entries(suggest).flatMap(([name, clue]) => (has(clue) ? name : []));
}
