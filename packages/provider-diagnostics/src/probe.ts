// Sees the checkers that run on Node start and end, whatever script has started them.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FinishedRun, StartingRun } from '@prebrief/kit/edits';
import { readText } from '@prebrief/kit/text';

/** A checker that has run. */
export interface Sighting {
  script: string;
  args: string[];
  cwd: string;
  exitCode: number;
  /** The version of the TypeScript that it has loaded, if any. */
  typescript?: string;
  /** Yarn's Plug'n'Play works through these. */
  nodeOptions: string;
}

export const isBuild = ({ args }: Sighting): boolean =>
  args.includes('-b') || args.includes('--build');

/**
 * This runs in every Node process of the command, from its text, so it can use nothing else of this
 * module.
 */
function probe(load: NodeJS.Require, log: string): void {
  const fs: typeof import('node:fs') = load('node:fs');
  const { argv, env } = process;
  const [, script = '', ...args] = argv;
  const name =
    /[/\\](tsc|vue-tsc|tsgo|eslint|biome|oxlint|prettier|stylelint|next|turbo)(?:\.c?js)?$/.exec(
      script,
    )?.[1];
  if (name === 'turbo') {
    const isRun =
      /lint|type|check|tsc/.test(args.join()) && !args.some((arg) => /^--(?:continue|$)/.test(arg));
    if (isRun) argv.push('--continue');
  } else if (name) {
    // Biome shows twenty findings and counts the rest.
    const isCapped = name === 'biome' && /^(?:lint|check|ci|format)$/.test(args[0] ?? '');
    if (isCapped && !args.join().includes('--max-diagnostics'))
      argv.splice(3, 0, '--max-diagnostics=5000');
    const seen = { script, args, cwd: process.cwd(), nodeOptions: env.NODE_OPTIONS };
    process.on('exit', (exitCode) => {
      try {
        const home = /^.*\/typescript(?=\/lib\/)/m.exec(Object.keys(load.cache).join('\n'))?.[0];
        const typescript = home && load(`${home}/package.json`).version;
        fs.appendFileSync(log, `${JSON.stringify({ ...seen, exitCode, typescript })}\n`);
      } catch {
        // A checker that goes unseen only makes the verdict more careful.
      }
    });
  }
}

export function watch({ scratch, env }: StartingRun): StartingRun['env'] {
  const file = join(scratch, 'checkers.cjs');
  writeFileSync(file, `(${probe})(require, ${JSON.stringify(join(scratch, 'checkers.log'))});`);
  return {
    NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(file)}`,
    // With `pretty = true`, mypy breaks a message into lines of this width.
    MYPY_FORCE_TERMINAL_WIDTH: '10000',
  };
}

export function sightingsOf({ scratch }: FinishedRun): Sighting[] {
  const lines = readText(join(scratch, 'checkers.log')).match(/^\{.*\}$/gm) ?? [];
  return lines.map((line) => JSON.parse(line));
}
