import { posix } from 'node:path';
import { programOf, readArguments } from './arguments.js';

interface Call {
  operands: string[];
  has(...options: string[]): boolean;
  values(...options: string[]): string[];
  isFolder(path: string): boolean;
}

interface Writer {
  /** Its options that take a value. Default: none. */
  valued?: readonly string[];
  files(call: Call): string[];
}

const SED_SCRIPTS = ['-e', '--expression', '-f', '--file'];
const PERL_SCRIPTS = ['-e', '-E'];
const INTO = ['-t', '--target-directory'];
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)/gm;

/** A glob such as `vendor/**` covers a folder only by what is in it. */
const withContents = (paths: readonly string[], { isFolder }: Call): string[] =>
  paths.flatMap((path) => (isFolder(path) ? [path, `${path}/*`] : path));

const inPlace = (scripts: readonly string[], others: readonly string[] = []): Writer => ({
  valued: [...scripts, ...others],
  files: ({ operands, has }) => (has('-i', '--in-place') ? operands.slice(has(...scripts) ? 0 : 1) : []),
});

function copied({ operands, values, isFolder }: Call): { from: string[]; to: string[] } {
  const [folder] = values(...INTO);
  const [from, target = '.'] =
    folder || operands.length < 2 ? [operands, folder] : [operands.slice(0, -1), operands.at(-1)];
  const isInto = folder || target.endsWith('/') || isFolder(target);
  return { from, to: isInto ? from.map((path) => `${target}/${posix.basename(path)}`) : [target] };
}

const COPY: Writer = { valued: INTO, files: (call) => withContents(copied(call).to, call) };
const MOVE: Writer = { valued: INTO, files: (call) => withContents(Object.values(copied(call)).flat(), call) };
const REMOVE: Writer = { files: (call) => (call.has('--cached') ? [] : withContents(call.operands, call)) };
const download = (...valued: string[]): Writer => ({ valued, files: ({ values }) => values(...valued) });

const WRITERS = new Map<string, Writer>(
  Object.entries({
    cp: COPY,
    curl: download('-o', '--output'),
    dd: { files: ({ operands }) => operands.flatMap((each) => /^of=(.+)/.exec(each)?.[1] ?? []) },
    'git mv': MOVE,
    'git rm': REMOVE,
    ln: COPY,
    mv: MOVE,
    perl: inPlace(PERL_SCRIPTS, ['-I', '-M']),
    rm: REMOVE,
    sed: inPlace(SED_SCRIPTS),
    tee: { files: ({ operands }) => operands },
    touch: { valued: ['-r', '--reference', '-d', '--date', '-t'], files: ({ operands }) => operands },
    truncate: { valued: ['-r', '--reference', '-s', '--size'], files: ({ operands }) => operands },
    wget: download('-O', '--output-document'),
  }),
);

/** The files that a command writes or deletes, as it names them. */
export function filesWrittenBy(
  [name, ...words]: readonly string[],
  input: readonly string[],
  isFolder: Call['isFolder'],
): string[] {
  const program = programOf(name);
  if (program === 'apply_patch' || program === 'applypatch')
    return [...[...words, ...input].join('\n').matchAll(PATCHED_FILE)].map(([, file = '']) => file);
  const writer = WRITERS.get(program === 'git' ? `git ${words.shift()}` : program);
  if (!writer) return [];
  const read = readArguments(words, writer.valued);
  const given = (options: string[]) =>
    read.flatMap((each) => ('option' in each && options.includes(each.option) ? each : []));
  return writer.files({
    operands: read.flatMap((each) => ('operand' in each && each.operand) || []),
    has: (...options) => given(options).length > 0,
    values: (...options) => given(options).flatMap(({ value }) => value || []),
    isFolder,
  });
}
