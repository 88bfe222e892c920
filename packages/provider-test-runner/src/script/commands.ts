import { type Command as Parsed, parse, type SyntaxNode } from 'unbash';

export interface Word {
  /** As it was written. */
  text: string;
  /** Without its quotes. */
  value: string;
}

/** One simple command of a shell line. */
export interface Command {
  /** The `NAME=value` words before it. */
  assignments: Word[];
  words: Word[];
  /** Where its words stand in the line. */
  start: number;
  end: number;
  /** Its output goes somewhere else, or it runs in the background. */
  isEntangled: boolean;
}

/** Whether the shell would do more with a word than take its quotes off. */
export const isDynamic = ({ text }: Word): boolean =>
  /[$`]/.test(text.replace(/'[^']*'/g, '')) || /[*?[{~]/.test(text.replace(/'[^']*'|"[^"]*"/g, ''));

/** The simple commands of a line, in order. A construct that is not looked into stands as a command with no words. */
export const commandsIn = (line: string): Command[] => commandsOf(parse(line), false);

function commandsOf(node: SyntaxNode, isEntangled: boolean): Command[] {
  switch (node.type) {
    case 'Command':
      return [simpleCommand(node, isEntangled)];
    case 'Statement':
      return commandsOf(node.command, isEntangled || node.background === true);
    case 'Subshell':
    case 'BraceGroup':
      return commandsOf(node.body, isEntangled);
    case 'Script':
    case 'CompoundList':
    case 'AndOr':
    case 'Pipeline':
      return node.commands.flatMap((each) => commandsOf(each, isEntangled || node.type === 'Pipeline'));
    default:
      return [{ assignments: [], words: [], start: 0, end: 0, isEntangled: true }];
  }
}

function simpleCommand({ name, args, prefix, redirects }: Parsed, isEntangled: boolean): Command {
  const words = name ? [name, ...args.filter((arg) => arg.type === 'Word')] : [];
  const [start = 0, end = 0] = [words[0]?.pos, words.at(-1)?.end];
  // Its words are replaced as one stretch, so nothing else may stand between them.
  const isWhole = words.length === args.length + 1 && redirects.every(({ pos }) => pos < start || pos >= end);
  return {
    assignments: prefix.flatMap((each) =>
      each.type === 'Assignment'
        ? { text: each.text, value: `${each.name}=${'value' in each.value ? each.value.value : ''}` }
        : [],
    ),
    words: isWhole ? words.map(({ text, value }) => ({ text, value })) : [],
    start,
    end,
    isEntangled: isEntangled || redirects.length > 0,
  };
}

/** `args` without the flags that `alone` matches, and those that `withValue` matches with their values. */
export function without(args: readonly Word[], alone: RegExp, withValue?: RegExp): Word[] {
  const nameOf = (word?: Word): string => word?.value.replace(/=.*/s, '') ?? '';
  const flagOf = (index: number): string =>
    args.slice(0, index).findLast(({ value }) => value.startsWith('-'))?.value ?? '';
  return args.filter((word, index) => {
    const before = args[index - 1]?.value ?? '';
    if (word.value.startsWith('-') && word.value !== '-')
      return !alone.test(nameOf(word)) && !withValue?.test(nameOf(word));
    // Jest's --reporters takes all the words that follow it.
    const isListed = flagOf(index) === '--reporters' && withValue?.test('--reporters');
    return !(isListed || withValue?.test(before) || (alone.test(before) && /^(?:true|false|\d+)$/.test(word.value)));
  });
}
