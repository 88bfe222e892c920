import type { Runner } from '../disk/programs.js';
import { type Argument, type Call, callFrom, readArguments } from './arguments.js';
import { type Command, type Shell, SUPPLIED } from './command.js';
import { expand, locate } from './expansion.js';

/**
 * The options that take a value, here and in the table below. They are listed for git because many
 * rules are about it, and a commit message must not be taken for a flag.
 */
const OWN_OPTIONS = [
  '-C',
  '-c',
  '--git-dir',
  '--work-tree',
  '--namespace',
  '--config-env',
  '--attr-source',
];
const MESSAGE = ['-m', '--message', '-F', '--file'];
const SUBCOMMAND_OPTIONS = new Map([
  ['checkout', ['-b', '-B', '--orphan']],
  ['clean', ['-e', '--exclude']],
  ['commit', [...MESSAGE, '-C', '-c', '-t', '--author', '--trailer']],
  ['merge', [...MESSAGE, '-s', '-X']],
  ['push', ['-o', '--push-option', '--repo']],
  ['restore', ['-s', '--source']],
  ['stash', ['-m', '--message']],
  ['switch', ['-c', '-C', '--create', '--force-create']],
  ['tag', [...MESSAGE, '-u']],
]);

/** These take a value only within their own word, as in `git commit -uno`. */
const ATTACHED = /^-[uS](?=[^=])/;

/** The options before git's subcommand are git's own: `git -C x branch` is no `git branch -C`. */
export function gitArguments(words: readonly string[]): { own: Argument[]; rest: Argument[] } {
  const all = readArguments(words.slice(1), OWN_OPTIONS);
  const subcommand = all.find((argument) => 'operand' in argument);
  if (!subcommand) return { own: all, rest: [] };
  const rest = words
    .slice(subcommand.at + 1)
    .map((word) => (subcommand.operand === 'commit' ? word.replace(ATTACHED, '$&=') : word));
  return {
    own: all.filter(({ at }) => at < subcommand.at),
    rest: readArguments(rest, SUBCOMMAND_OPTIONS.get(subcommand.operand)),
  };
}

export interface GitCall extends Call {
  subcommand: string;
  /** Whether `--` comes before the operands, so that none of them is a commit. */
  hasOnlyPaths: boolean;
  /**
   * The shell as git sees it, after any `-C`. Its folder is unknown if git is pointed at another
   * repository.
   */
  shell: Shell;
}

export function gitCallOf({ words, shell }: Command): GitCall {
  const { own, rest } = gitArguments(words);
  const global = callFrom(own);
  let { dir } = shell;
  for (const folder of global.values('-C')) dir = locate(folder, { ...shell, dir })?.at(-1);
  if (
    global.has('--git-dir', '--work-tree') ||
    shell.assigned.GIT_DIR ||
    shell.assigned.GIT_WORK_TREE
  )
    dir = undefined;
  const call = callFrom(rest);
  const subcommand = call.operands.shift() ?? '';
  const hasOnlyPaths =
    words.includes('--') && words.length - words.indexOf('--') > call.operands.length;
  return { ...call, subcommand, hasOnlyPaths, shell: { ...shell, dir } };
}

/** Paths as git would get them, after `--`. One that is unknown may be the whole checkout. */
export const pathspecsOf = (words: readonly string[], shell: Shell): string[] => [
  '--',
  ...words.flatMap((word) => (!word.includes(SUPPLIED) && expand(word, shell)) || ':/'),
];

export const restoresFiles = ({ has }: Call): boolean =>
  !has('-S', '--staged') || has('-W', '--worktree');

/** Whether a `git stash` puts all changes to tracked files aside. */
export const stashesAll = ({ operands, has }: Call): boolean =>
  /^(push|save.*)?$/s.test(operands.join()) &&
  !has('-k', '--keep-index', '-p', '--patch', '-S', '--staged');

// Git takes any unambiguous start of a long option, such as `--har`. Git itself is asked for the
// full names.

/** What git has printed for some arguments. It is the same for as long as this process lives. */
const answers = new Map<string, string>();

async function ask(run: Runner, ...args: string[]): Promise<string> {
  const key = args.join();
  if (!answers.has(key)) {
    const { stdout, stderr } = await run('git', args, '/');
    answers.set(key, stdout + stderr);
  }
  return answers.get(key) ?? '';
}

async function optionsOf(subcommand: string, run: Runner): Promise<string[]> {
  // Only built-in commands are asked for their usage, since `-h` would run an alias or an
  // extension.
  const builtIn = await ask(run, '--list-cmds=parseopt');
  if (!builtIn.split(/\s/).includes(subcommand)) return [];
  const usage = await ask(run, subcommand, '-h');
  // `--[no-]verify` stands for two options.
  const bothForms = usage.replace(/--\[no-\]([\w-]+)/g, '--$1 --no-$1');
  return [...new Set(bothForms.match(/--\w[\w-]*/g))];
}

/** The same command, with any shortened option of git's written out. */
export async function withFullOptions(command: Command, run: Runner): Promise<Command> {
  if (command.program !== 'git' || !command.words.some((word) => /^--\w/.test(word)))
    return command;
  const { subcommand } = gitCallOf(command);
  // Where git can't be started, the command can't either.
  const options = await optionsOf(subcommand, run).catch(() => []);
  const fullName = (given: string): string => {
    const [only = given, ...others] = options.filter((option) => option.startsWith(given));
    return others.length > 0 ? given : only;
  };
  const start = command.words.indexOf(subcommand);
  const words = command.words.map((word, at) =>
    at > start ? word.replace(/^--[\w-]+/, fullName) : word,
  );
  return { ...command, words };
}
