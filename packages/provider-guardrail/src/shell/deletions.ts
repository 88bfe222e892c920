// Which files a command deletes.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Runner } from '../disk/programs.js';
import { callFrom, callOf, readArguments } from './arguments.js';
import { type Command, SUPPLIED } from './command.js';
import { foundBy, pathsOf, searchOfFind } from './dry-run.js';
import { expand, substitute, withoutBraces } from './expansion.js';

export interface Deletion {
  /** Absolute paths. */
  paths: string[];
  /** Whether a folder among them goes with all that is in it. */
  recurses?: boolean;
  /** A word whose paths can't be known before the command runs. */
  unknown?: string | undefined;
}

/** The programs that delete their operands. */
export const REMOVERS = ['rm', 'unlink', 'shred', 'rimraf', 'Remove-Item'];

export async function deletionBy(command: Command, run: Runner): Promise<Deletion | undefined> {
  const { program } = command;
  if (program === 'rsync' || (program === 'find' && searchOfFind(command).deletes)) {
    const paths = await (program === 'find' ? foundBy : deletedByRsync)(command, run);
    return { paths: paths ?? [], unknown: paths ? undefined : SUPPLIED };
  }
  if (!REMOVERS.includes(program)) return undefined;
  const { operands, has } = callOf(command);
  if (has('--cached', '--help', '--version', '-WhatIf')) return undefined;
  const paths = await Promise.all(operands.map((word) => pathsOf(word, command, run)));
  return {
    paths: paths.flatMap((each) => each ?? []),
    recurses: program === 'rimraf' || has('-r', '-R', '--recursive'),
    unknown: operands[paths.indexOf(undefined)],
  };
}

const FILTERS = '-f --filter --exclude --include --exclude-from --include-from'.split(' ');
/** rsync's options that take a value. */
export const RSYNC_OPTIONS = [...FILTERS, ...'-e --rsh --chmod --chown --log-file'.split(' ')];
/** The options without a value that choose files. */
const CHOOSES_FILES = /^(-[ardRCLK]|--(archive|recursive|dirs|relative|delete-excluded))$/;

const isRemote = (word: string): boolean => /^[^/]{2,}:/.test(word);

/**
 * Asks rsync itself for the absolute paths that its `--delete` would remove on this machine. It is
 * `undefined` if they can't be known. The dry run gets only local paths and the options that choose
 * files, so it can neither write nor reach another machine.
 */
async function deletedByRsync(
  { words, shell }: Command,
  run: Runner,
): Promise<string[] | undefined> {
  const read = readArguments(words.slice(1), RSYNC_OPTIONS);
  const { operands, has } = callFrom(read);
  const target = operands.pop() ?? '';
  const deletes = words.some((word) => /^--del(ete|$)/.test(word)) && !has('-n', '--dry-run');
  if (!deletes || isRemote(target)) return [];
  const { dir = '' } = shell;
  const into = expand(target, shell)?.at(-1);
  if (!into || !dir) return undefined;

  const options = read.flatMap((each) => {
    if ('operand' in each) return [];
    const { option, value = '' } = each;
    if (!FILTERS.includes(option)) return CHOOSES_FILES.test(option) ? option : [];
    return withoutBraces(substitute(value, shell)).flatMap((pattern) => [option, pattern]);
  });
  async function dryRun(sources: string[], folder: string, ...first: string[]): Promise<string[]> {
    if (sources.length === 0 || !existsSync(folder)) return [];
    const args = ['-nv8', '--delete', ...first, ...options, '--', ...sources, folder];
    const { stdout } = await run('rsync', args, dir);
    return stdout.match(/(?<=^deleting ).*/gm)?.map((path) => join(folder, path)) ?? [];
  }

  const sources = operands.flatMap((word) => expand(word, shell) ?? word);
  const isHere = (source: string): boolean => !isRemote(source) && existsSync(resolve(dir, source));
  const paths = await dryRun(sources.filter(isHere), resolve(dir, into));
  // A source that is remote, or that the line has yet to make, may turn out to be empty. So its
  // copy is compared with itself, with a filter that hides every file on the sending side.
  for (const source of sources.filter((each) => !isHere(each))) {
    const copy = resolve(dir, into, source.replace(/.*[/:]/s, ''));
    paths.push(...(await dryRun([`${copy}/`], copy, '--filter=H *')));
  }
  return paths;
}
