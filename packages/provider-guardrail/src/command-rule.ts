import { existsSync } from 'node:fs';
import { isAbsolute, posix } from 'node:path';
import { type Argument, programOf, readArguments } from './shell/arguments.js';

/** Options that take a value. Git's are listed, since so many rules are about it and its messages are free text. */
const GIT_OPTIONS = ['-C', '-c', '--git-dir', '--work-tree', '--namespace', '--config-env', '--attr-source'];
const MESSAGE = ['-m', '--message', '-F', '--file'];
const GIT_SUBCOMMAND_OPTIONS = new Map([
  ['checkout', ['-b', '-B']],
  ['clean', ['-e', '--exclude']],
  ['commit', [...MESSAGE, '-C', '-c', '-t', '--author', '--trailer']],
  ['merge', [...MESSAGE, '-s', '-X']],
  ['push', ['-o', '--push-option', '--repo']],
  ['stash', ['-m', '--message']],
  ['switch', ['-c', '-C']],
  ['tag', [...MESSAGE, '-u']],
]);

/** These take a value only within their own word, as in `git commit -uno`. */
const GIT_ATTACHED = /^-[uS](?=[^=])/;
const SCRIPT_RUNNERS = ['npm', 'pnpm', 'yarn'];

/** A path is in quotes where the shell needs that. */
const wordsOf = (rule: string): string[] =>
  (rule.match(/(?:\\'|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/'([^']*)'|\\(')/g, '$1$2'));

/**
 * A file that a rule names in full, as those of shared settings do, is also meant by the end of its path: the agent
 * may be in any folder or worktree.
 */
function isSame(wanted: string | undefined, given: string | undefined): boolean {
  if (wanted === undefined || !given) return wanted === given;
  const [rule, word] = [wanted, given].map((path) => posix.normalize(`${path}/`));
  if (rule === word) return true;
  const isEnd = isAbsolute(wanted) && rule?.endsWith(`/${word?.replace(/^(\.\.\/|\$[^/]+\/)+/, '')}`);
  return Boolean(isEnd) && existsSync(wanted) && !existsSync(`${wanted}/.`);
}

/** Whether a command's `words` are the `rule`, such as `git push`, with all of its own flags and one of `flags`. */
export function isCommand(words: readonly string[], rule: string, flags?: readonly string[]): boolean {
  const [name, ...wanted] = wordsOf(rule);
  const program = programOf(name);
  if (programOf(words[0]) !== program) return false;
  const operands = wanted.filter((word) => !word.startsWith('-'));
  const valued = [...wanted, ...(flags ?? [])].flatMap((flag) => /^(-[^=]+)=/.exec(flag)?.[1] ?? []);
  const read =
    program === 'git' ? gitArguments(words.slice(1), operands.length > 0) : readArguments(words.slice(1), valued);
  const has = (flag: string): boolean => hasFlag(read, flag);
  return (
    startsWith(read, operands, program) &&
    wanted.filter((word) => word.startsWith('-')).every(has) &&
    (flags?.some(has) ?? true)
  );
}

/** The options before git's subcommand are git's own: `git -C x branch` is no `git branch -C`. */
function gitArguments(words: readonly string[], isAboutSubcommand: boolean): Argument[] {
  const all = readArguments(words, GIT_OPTIONS);
  const subcommand = all.find((argument) => 'operand' in argument);
  if (!subcommand) return all;
  const own = isAboutSubcommand ? [] : all.filter(({ at }) => at < subcommand.at);
  const rest = words
    .slice(subcommand.at)
    .map((word) => (subcommand.operand === 'commit' ? word.replace(GIT_ATTACHED, '$&=') : word));
  return [...own, ...readArguments(rest, GIT_SUBCOMMAND_OPTIONS.get(subcommand.operand))];
}

/** Where a program's options are not known, a word after one may be its value, as in `kubectl -n prod delete`. */
function startsWith(read: readonly Argument[], operands: readonly string[], program: string): boolean {
  let found = 0;
  for (const [index, argument] of read.entries()) {
    if (found === operands.length) break;
    if ('option' in argument) continue;
    const before = read[index - 1];
    const isKnown = program === 'git' || (SCRIPT_RUNNERS.includes(program) && argument.operand === 'run');
    const mayBeValue = !isKnown && before && 'option' in before && before.value === undefined;
    if (isSame(operands[found], argument.operand)) found++;
    // `+` names a toolchain, as in `cargo +nightly publish`.
    else if (!mayBeValue && !argument.operand.startsWith('+')) return false;
  }
  return found === operands.length;
}

function hasFlag(read: readonly Argument[], flag: string): boolean {
  const [name, value] = flag.split(/=(.*)/s);
  const isThere = read.some((argument, index) => {
    if (!('option' in argument) || argument.option !== name) return false;
    const next = read[index + 1];
    return (
      value === undefined || isSame(value, argument.value ?? (next && 'operand' in next ? next.operand : undefined))
    );
  });
  // A longer one is a word with one dash, such as find's `-delete`.
  const letters = /^-([a-z]{2,3})$/i.exec(flag)?.[1];
  return isThere || (letters !== undefined && [...letters].every((letter) => hasFlag(read, `-${letter}`)));
}
