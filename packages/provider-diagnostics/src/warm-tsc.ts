// A quick pass: the project's own TypeScript stays loaded in a child process, started as the probe saw tsc start.
import { type ChildProcess, spawn } from 'node:child_process';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { type AfterWholeRun, findingsIn, type Tool } from '@prebrief/kit/edits';
import { realPath } from '@prebrief/kit/paths';
import { serve } from './compiler.js';
import { type Sighting, sightingsOf } from './probe.js';
import { stepsOf } from './steps.js';

/** Each takes about as much memory as an editor does for its project. */
const MOST_WARM = 3;

class Compiler {
  readonly #child: ChildProcess;
  readonly #answers: AsyncIterator<string>;

  constructor({ script, args, cwd, nodeOptions }: Sighting, { env, wrapper }: AfterWholeRun) {
    const typeScript = join(dirname(realPath(script)), '../lib/typescript.js');
    const program = `(${serve})(require, ...${JSON.stringify([typeScript, args])})`;
    const [file = '', ...words] = [...wrapper, process.execPath, '-e', program];
    const child = spawn(file, words, {
      cwd,
      env: { ...env, NODE_OPTIONS: nodeOptions },
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    // A compiler that has died gives no answer, and the whole command then runs.
    for (const source of [child, child.stdin]) source.on('error', () => {});
    this.#child = child;
    this.#answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  }

  /** What tsc would print for the files as they are now. */
  async check(): Promise<string | undefined> {
    this.#child.stdin?.write('\n');
    const { value, done } = await this.#answers.next();
    return done ? undefined : (JSON.parse(value) ?? undefined);
  }

  close(): void {
    this.#child.stdin?.end();
    this.#child.kill();
  }
}

const isSighting = (memo: unknown): memo is Sighting => typeof memo === 'object' && memo !== null && 'script' in memo;

async function compilerFor(after: AfterWholeRun): Promise<Compiler | undefined> {
  const { memo, keep } = after;
  if (!isSighting(memo)) return undefined;
  const closeAll = (all: Map<string, Compiler>): void => {
    for (const compiler of all.values()) compiler.close();
  };
  const warm = await keep('compilers', () => new Map<string, Compiler>(), closeAll);
  const key = JSON.stringify(memo);
  if (!warm.has(key) && warm.size < MOST_WARM) {
    const compiler = new Compiler(memo, after);
    warm.set(key, compiler);
    void compiler.check();
  }
  return warm.get(key);
}

export const warmTsc: Tool = {
  name: 'tsc',
  read(run) {
    // Another step might generate code or find errors of its own, and a build follows rules of its own.
    const [step = '', ...more] = stepsOf(run.command.line, run.command.dir);
    const [seen] = sightingsOf(run);
    const isPlain =
      /^tsc(?: |$)/.test(step) && more.length === 0 && !seen?.args.some((arg) => /^(?:-b|--build)$/.test(arg));
    if (!seen || !isPlain) return undefined;
    // The probes are gone with the run.
    const nodeOptions = seen.nodeOptions.replace(/--require "[^"]*[/\\](?:checkers|clean-up)\.cjs"/g, '');
    return { memo: { ...seen, nodeOptions, exitCode: 0 } };
  },
  warmUp: (after) => void compilerFor(after),
  async quick(after) {
    const { signal, deadline, command, files } = after;
    // A change of packages or settings is for the real command to judge.
    if (!files.every((file) => /\.[cm]?[jt]sx?$/.test(file))) return undefined;
    const givenUp = new Promise<undefined>((resolve) => {
      const limit = AbortSignal.any([signal, AbortSignal.timeout(Math.max(0, deadline - Date.now()))]);
      limit.addEventListener('abort', () => resolve(undefined));
    });
    const output = await Promise.race([(await compilerFor(after))?.check(), givenUp]);
    return output === undefined ? undefined : { failures: findingsIn(output, command.dir) };
  },
};
