// What all hosts' rules on shell commands have in common.
import type { Permit } from '@prebrief/core';
import { parseShell, type ShellNode } from '@prebrief/kit/shell';

/**
 * Hosts look past these words at the start of a command: variables, programs that only run another,
 * and the shell's keywords, which remain in text that was not parsed.
 */
const PRELUDE = /^(\w+=.*|env|exec|time|nice|nohup|timeout|[!{]|if|then|else|do)$/s;

function withoutPrelude(words: readonly string[]): string[] {
  const isProgram = (word: string, index: number): boolean =>
    !PRELUDE.test(word) && words[index - 1] !== 'timeout';
  // If all the words are such, the last is the program, as in `A=1 env`.
  return words.slice(words.findIndex(isProgram));
}

/** Cuts text wherever a command could end, also inside quotes, and gives each piece's words. */
const piecesOf = (text: string): string[][] =>
  text
    .replace(/\d?>&\d/g, '')
    .split(/[;&|()`\n]/)
    .map((piece) => piece.replace(/\s+/g, ' ').match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [])
    .map((words) => withoutPrelude(words).map((word) => word.replace(/["'\\]/g, '')))
    .filter((words) => words.length > 0);

/** Gives the words of each command that the shell finds in a line. */
export function commandsIn(line: string): string[][] {
  function visit(node: ShellNode): string[][] {
    const inner = node.children.flatMap(visit);
    if (node.kind === 'unreadable') return [...piecesOf(line), ...inner];
    if (node.kind !== 'command') return inner;
    return [withoutPrelude([...node.assignments, ...node.words]), ...inner];
  }
  return visit(parseShell(line));
}

/**
 * Gives all that a deny rule is tried on. Quoted text may be code for another program, as in
 * `sh -c 'make; npm test'`, and no parser can tell. So its pieces count as commands too.
 */
export function suspectsIn(line: string): string[][] {
  const suspects = [...commandsIn(line), ...piecesOf(line)].filter((words) => words.length > 0);
  return [...new Map(suspects.map((words) => [JSON.stringify(words), words])).values()];
}

/** `*` stands for any text. At the end, `:*` and ` *` stand for any further words, or none. */
export function fitsPattern(pattern: string, command: string): boolean {
  const stem = pattern.replace(/[: ]\*$/, '');
  const source = stem.replace(/["'\\]/g, '').replace(/[.+?^${}()|[\]]/g, '\\$&');
  const rest = stem === pattern ? '' : '( .*)?';
  return new RegExp(`^${source.replaceAll('*', '.*')}${rest}$`, 's').test(command);
}

/**
 * Whether a rule such as `Bash` or `Bash(npm test:*)` covers any command of the line. `suffix`
 * widens its pattern.
 */
export function ruleCovers(rule: string, tool: string, line: string, suffix = ''): boolean {
  const [, name, pattern = '*'] = /^([^(]+)(?:\((.*)\))?$/s.exec(rule.trim()) ?? [];
  if (name !== tool && name !== '*') return false;
  const commands = suspectsIn(line).map((words) => words.join(' '));
  return [line, ...commands].some((command) => fitsPattern(pattern + suffix, command));
}

/** `where` names the rule and its place. */
export function refusedByRule(command: string, decision: 'deny' | 'ask', where: string): Permit {
  const message = `your settings ${decision === 'deny' ? 'deny' : 'ask before'} "${command}"`;
  return {
    refusal: { message, fix: `Remove ${where}, or declare a command that it doesn't cover.` },
  };
}

/** Prebrief can't enter this host's sandbox, and a check has no right that the agent lacks. */
export function refusedBySandbox(title: string, command: string, fix: string): Permit {
  const message = `${title}'s sandbox is on, and Prebrief could run "${command}" only outside it`;
  return { refusal: { message, fix: `The agent can run it in the sandbox. ${fix}` } };
}
