import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { type Command, forEachChild, parse, type SyntaxNode } from 'unbash';
import { innerOf } from './wrappers.js';
import { filesWrittenBy } from './writes.js';

/** What a command line can do, as far as its text shows. */
export interface Effects {
  /** Each command as its unquoted words. A wrapper and what it wraps are both there. */
  commands: (readonly string[])[];
  /** The absolute paths that redirections and programs such as `tee` and `rm` change, with `..` still in them. */
  written: string[];
}

/** One shell's state. `dir` is unknown after a `cd` to somewhere that the text doesn't show. */
interface Shell {
  dir: string | undefined;
  depth: number;
}

const MAX_DEPTH = 100;
const TOO_DEEP = 'The command is nested too deeply to be read. Split it into simpler ones.';
const SUBSHELLS: readonly SyntaxNode['type'][] = ['Subshell', 'CommandExpansion', 'ProcessSubstitution', 'Function'];

const wordsOf = ({ name, args }: Command): string[] =>
  name ? [name.value, ...args.map((word) => (word.type === 'Word' ? word.value : word.text))] : [];

const hereTextOf = ({ redirects }: Command): string[] =>
  redirects.flatMap((each) =>
    each.type === 'HereDoc' ? each.body.text : each.type === 'HereString' ? (each.target?.value ?? []) : [],
  );

/** What a command is known to pass down a pipe. */
function outputOf(node: SyntaxNode | undefined): string[] {
  if (node?.type !== 'Command') return [];
  const [name = '', ...words] = wordsOf(node);
  if (name === 'echo') return [words.filter((word) => !/^-[neE]+$/.test(word)).join(' ')];
  if (name === 'printf') return words.map((word) => word.replaceAll('\\n', '\n'));
  return name === 'cat' ? hereTextOf(node) : [];
}

export function effectsOf(line: string, cwd: string, home: string): Effects {
  const effects: Effects = { commands: [], written: [] };

  function locate(word: string, { dir }: Shell): string | undefined {
    const path = word.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => home).replace(/^\$(PWD|\{PWD\})(?=\/|$)/, '.');
    if (isAbsolute(path)) return path;
    return dir === undefined || /^([$`]|-$)/.test(path) ? undefined : `${dir}/${path}`;
  }

  function write(word: string, shell: Shell): void {
    const path = locate(word, shell);
    if (path) effects.written.push(path);
  }

  function run(words: readonly string[], input: readonly string[], shell: Shell): void {
    if (shell.depth > MAX_DEPTH) throw new Error(TOO_DEEP);
    effects.commands.push(words);
    const isFolder = (word: string): boolean => existsSync(`${locate(word, shell)}/.`);
    for (const file of filesWrittenBy(words, input, isFolder)) write(file, shell);
    if (words[0] === 'cd' || words[0] === 'pushd') shell.dir = locate(words.slice(1).at(-1) ?? '~', shell);
    if (words[0] === 'popd') shell.dir = undefined;
    for (const inner of innerOf(words)) {
      const child = { ...shell, depth: shell.depth + 1 };
      if (inner !== 'input' && 'words' in inner) run(inner.words, input, child);
      else for (const code of inner === 'input' ? input : [inner.code]) visit(parse(code), child);
    }
  }

  function visit(node: SyntaxNode, outer: Shell, piped: readonly string[] = []): void {
    // The parser leaves out what is past its own limit.
    if (node.type === 'Script' && node.errors?.some(({ message }) => /nesting/.test(message)))
      throw new Error(TOO_DEEP);
    const shell = SUBSHELLS.includes(node.type) ? { ...outer } : outer;
    if (node.type === 'Pipeline' && node.commands.length > 1) {
      for (const [at, each] of node.commands.entries()) visit(each, { ...shell }, outputOf(node.commands[at - 1]));
      return;
    }
    forEachChild(node, (child) => visit(child, shell));
    if (node.type === 'Command') run(wordsOf(node), [...piped, ...hereTextOf(node)], shell);
    if (node.type === 'Redirect' && node.target && node.operator.includes('>')) {
      const copiesDescriptor = node.operator === '>&' && /^\d*-?$/.test(node.target.value);
      if (!copiesDescriptor) write(node.target.value, shell);
    }
  }

  visit(parse(line), { dir: cwd, depth: 0 });
  return effects;
}
