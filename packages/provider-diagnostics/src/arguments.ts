import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isInside, relativePath } from '@prebrief/kit/paths';
import picomatch from 'picomatch';

/** What must be known of a tool's command line. Every other flag is kept as it is. */
export interface Syntax {
  /** Flags whose value is the next word. Only those need listing whose value may look like a path, or is dropped. */
  valued: RegExp;
  /** Flags that write, watch or choose the reporter. */
  dropped: RegExp;
}

export interface Arguments {
  flags: string[];
  /** The files, folders and globs to check. */
  targets: string[];
}

export const isGlob = (word: string): boolean => /[*?{]/.test(word);

export function splitArguments(words: readonly string[], cwd: string, { valued, dropped }: Syntax): Arguments {
  const split: Arguments = { flags: [], targets: [] };
  const waiting = [...words];
  for (let word = waiting.shift(); word !== undefined; word = waiting.shift()) {
    const [flag = ''] = word.split('=');
    if (!word.startsWith('-')) {
      const mayBeValue = split.flags.at(-1)?.startsWith('-') && !isGlob(word) && !existsSync(resolve(cwd, word));
      split[mayBeValue ? 'flags' : 'targets'].push(word);
      continue;
    }
    const value = flag === word && valued.test(flag) && !waiting[0]?.startsWith('-') ? waiting.splice(0, 1) : [];
    if (!dropped.test(flag)) split.flags.push(word, ...value);
  }
  return split;
}

/** The values of a flag, however they are written. */
export const valuesOf = (flags: readonly string[], name: RegExp): string[] =>
  flags.flatMap((word, index) => {
    const [flag = '', value] = word.split(/=(.*)/s);
    return name.test(flag) ? (value ?? flags[index + 1] ?? []) : [];
  });

export const covers = (target: string, cwd: string, file: string): boolean =>
  isGlob(target)
    ? picomatch.isMatch(relativePath(cwd, file), [target, `${target}/**`])
    : isInside(resolve(cwd, target), file);
