import { join, posix } from 'node:path';
import { checkoutOf } from '@prebrief/kit/paths';
import { isFolder } from '../disk/folders.js';
import { type Runner, statusOf } from '../disk/programs.js';
import { type Call, callOf } from './arguments.js';
import type { Command } from './command.js';
import { deletionBy, REMOVERS, RSYNC_OPTIONS } from './deletions.js';
import { cleanedBy, pathsOf, searchOfFind } from './dry-run.js';
import { locate } from './expansion.js';
import { gitCallOf, restoresFiles } from './git.js';

interface Writer {
  /** Its options that take a value. Default: none. */
  valued?: readonly string[];
  /** The words that name what it changes. A folder stands for all that is in it. */
  files(call: Call, command: Command): string[];
}

const SED_SCRIPTS = ['-e', '--expression', '-f', '--file'];
const PERL_SCRIPTS = ['-e', '-E'];
const INTO = ['-t', '--target-directory'];
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)/gm;

const inPlace = (scripts: readonly string[], others: readonly string[] = []): Writer => ({
  valued: [...scripts, ...others],
  files: ({ operands, has }) =>
    has('-i', '--in-place') ? operands.slice(has(...scripts) ? 0 : 1) : [],
});

function copied({ operands, values }: Call, { shell }: Command): { from: string[]; to: string[] } {
  const [folder] = values(...INTO);
  const from = [...operands];
  const target = folder ?? (from.length > 1 ? from.pop() : undefined) ?? '.';
  const isInto = folder || target.endsWith('/') || locate(target, shell)?.some(isFolder);
  // What a wildcard matches arrives under its own name.
  const names = from
    .flatMap((word) => locate(word, shell) ?? word)
    .map((path) => posix.basename(path));
  return { from, to: isInto ? names.map((name) => `${target}/${name}`) : [target] };
}

const OPERANDS: Writer = { files: ({ operands }) => operands };
const COPY: Writer = { valued: INTO, files: (call, command) => copied(call, command).to };
const MOVE: Writer = {
  valued: INTO,
  files: (call, command) => Object.values(copied(call, command)).flat(),
};
const PATCH: Writer = {
  files: (_, { words, input }) =>
    [...[...words, ...input].join('\n').matchAll(PATCHED_FILE)].map(([, file = '']) => file),
};
const download = (...valued: string[]): Writer => ({
  valued,
  files: ({ values }) => values(...valued),
});

const WRITERS = new Map<string, Writer>(
  Object.entries({
    '>': OPERANDS,
    apply_patch: PATCH,
    applypatch: PATCH,
    cp: COPY,
    curl: download('-o', '--output'),
    dd: { files: ({ operands }) => operands.flatMap((each) => /^of=(.+)/.exec(each)?.[1] ?? []) },
    'git checkout': OPERANDS,
    'git mv': MOVE,
    'git restore': { files: (call) => (restoresFiles(call) ? call.operands : []) },
    'git rm': { files: ({ has, operands }) => (has('--cached') ? [] : operands) },
    ln: COPY,
    mv: MOVE,
    perl: inPlace(PERL_SCRIPTS, ['-I', '-M']),
    rsync: { ...COPY, valued: RSYNC_OPTIONS },
    sed: inPlace(SED_SCRIPTS),
    tee: OPERANDS,
    touch: { ...OPERANDS, valued: ['-r', '--reference', '-d', '--date', '-t'] },
    truncate: { ...OPERANDS, valued: ['-r', '--reference', '-s', '--size'] },
    wget: download('-O', '--output-document'),
  } satisfies Record<string, Writer>),
);

export const isWriter = (program: string): boolean =>
  WRITERS.has(program) || REMOVERS.includes(program);

/**
 * The absolute paths that a command writes or deletes. A folder among `trees` is changed with all
 * that is in it.
 */
export async function writtenBy(
  command: Command,
  run: Runner,
): Promise<{ files?: string[]; trees?: string[] }> {
  const { program } = command;
  const deletion = await deletionBy(command, run);
  const deleted = deletion?.paths ?? [];
  if (program === 'find') {
    const roots = deletion?.unknown ? searchOfFind(command).roots : [];
    return { files: deleted, trees: roots.flatMap((root) => locate(root, command.shell) ?? []) };
  }
  const gitCall = program === 'git' ? gitCallOf(command) : undefined;
  if (gitCall?.subcommand === 'clean') return { trees: await cleanedBy(gitCall, run) };
  const writer = WRITERS.get(gitCall ? `git ${gitCall.subcommand}` : program);
  if (!writer) return { trees: deleted };
  const located = { ...command, shell: gitCall?.shell ?? command.shell };
  const call = gitCall ?? callOf(command, writer.valued);
  const words = writer.files(call, located);
  const { dir = '' } = located.shell;
  // `git checkout .` writes only the files that have changed, and not every guarded one below it.
  const undoesAll =
    /^(checkout|restore)$/.test(gitCall?.subcommand ?? '') &&
    words.join() === '.' &&
    !call.has('-s', '--source');
  const top = undoesAll && dir && checkoutOf(dir);
  if (top)
    return { files: (await statusOf(run, dir, '-uno', '.')).map(({ path }) => join(top, path)) };
  const paths = await Promise.all(words.map((word) => pathsOf(word, located, run)));
  return { trees: [...deleted, ...paths.flatMap((each) => each ?? [])] };
}
