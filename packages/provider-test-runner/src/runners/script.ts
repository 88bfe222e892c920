/** A runner's call in a script of package.json. */
export interface Invocation {
  runner: 'vitest' | 'jest' | 'node';
  args: string[];
  env: Record<string, string>;
}

/** The runner that the `test` script calls, directly or through other scripts. Nothing of it is executed. */
export function findInvocation(scripts: Readonly<Record<string, string>>): Invocation | undefined {
  const names = new Set(['test', 'test:unit']);
  for (const name of names) {
    for (const words of commandsIn(Object.hasOwn(scripts, name) ? (scripts[name] ?? '') : '')) {
      const invocation = invocationIn(words);
      if (invocation) return invocation;
      if (!/^(?:p?npm|yarn|bun|run-[sp]|npm-run-all)$/.test(words[0] ?? '')) continue;
      for (const word of words.slice(1)) names.add(word);
    }
  }
  return undefined;
}

function commandsIn(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of script.matchAll(/[;&|]+|\d?>&?|(?:[^\s;&|>"']|"[^"]*"|'[^']*')+/g)) {
    if (/^(?:[;&|]|\d?>)/.test(token)) commands.push([]);
    else commands.at(-1)?.push(token.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
  }
  return commands;
}

function invocationIn(words: readonly string[]): Invocation | undefined {
  const named = words.findIndex((word) => /^(?:.*\/)?(?:vitest|jest)(?:\.m?js)?$/.test(word));
  const node = words.findIndex((word) => word === 'node' || word === 'tsx');
  const isNodeTest = node >= 0 && words.includes('--test');
  const at = isNodeTest ? node : named;
  if (at < 0) return undefined;
  const env: Record<string, string> = {};
  for (const word of words.slice(0, at)) {
    const [, name, value = ''] = /^(\w+)=(.*)$/.exec(word) ?? [];
    if (name && !value.includes('$')) env[name] = value;
  }
  const args = words.slice(at + 1).filter((word) => !word.includes('$'));
  if (isNodeTest) return { runner: 'node', args: words[at] === 'tsx' ? ['--import', 'tsx', ...args] : args, env };
  const nodeFlags = node < 0 ? [] : words.slice(node + 1, at).filter((word) => /^--(?:experimental|no)-/.test(word));
  if (nodeFlags.length > 0) env.NODE_OPTIONS = [env.NODE_OPTIONS ?? [], nodeFlags].flat().join(' ');
  return { runner: /vitest[^/]*$/.test(words[at] ?? '') ? 'vitest' : 'jest', args, env };
}

/** Groups each flag with its value, for the flags that `takesValue` matches. */
export function groupArguments(args: readonly string[], takesValue: RegExp): string[][] {
  const groups: string[][] = [];
  for (const word of args) {
    const last = groups.at(-1);
    if (last?.length === 1 && takesValue.test(last[0] ?? '')) last.push(word);
    else groups.push([word]);
  }
  return groups;
}
