import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { type AfterWholeRun, makeScratch, type Report, removeFolder } from '@prebrief/kit/edits';
import { runCommand } from '@prebrief/kit/process';
import { type Launch, probeIn, variablesWithProbe } from './probe.js';

const LIFE_MS = 60 * 60_000;
const GRACE_MS = 5000;

/** A process that keeps a project's Vitest loaded. The other side is probe/warm-vitest.cjs. */
export class WarmVitest {
  isAlive = true;
  readonly #stop = new AbortController();
  readonly #requests: string;
  readonly #ended: Promise<undefined>;
  #id = 0;
  #onAnswer?: (report?: Report) => void;

  constructor(dir: string, launch: Launch, wrapper: readonly string[]) {
    const scratch = makeScratch();
    mkdirSync(join(scratch, 'requests'));
    this.#requests = join(scratch, 'requests/last.json');
    this.prepare();
    const { home = '', flags = [], args = [] } = launch.vitest ?? {};
    const decoder = new StringDecoder();
    let unfinished = '';
    const onOutput = (chunk: Buffer, stream: string): void => {
      const lines = (unfinished + (stream === 'stdout' ? decoder.write(chunk) : '')).split('\n');
      unfinished = lines.pop() ?? '';
      const mark = `${this.#requests} ${this.#id} `;
      const answer = lines.find((line) => line.startsWith(mark));
      if (answer) this.#onAnswer?.(JSON.parse(answer.slice(mark.length)) ?? undefined);
    };
    this.#ended = runCommand({
      file: launch.node,
      args: [...flags, join(probeIn(scratch), 'warm-vitest.cjs'), this.#requests, home, ...args],
      cwd: dir,
      env: variablesWithProbe(scratch, dir, launch.env),
      wrapper,
      deadline: Date.now() + LIFE_MS,
      signal: this.#stop.signal,
      graceMs: GRACE_MS,
      onOutput,
    }).then(async () => {
      this.isAlive = false;
      await removeFolder(scratch);
      return undefined;
    });
  }

  /** Has it compile what the tests import, and run none. */
  prepare(): void {
    this.#request([], 0);
  }

  /** Runs the tests that are related to the edits, unless they are in more than `most` files. */
  async run({ files, signal, deadline }: AfterWholeRun, most: number): Promise<Report | undefined> {
    if (!this.isAlive || signal.aborted) return undefined;
    const close = (): void => this.#stop.abort();
    const timer = setTimeout(close, deadline - Date.now());
    signal.addEventListener('abort', close);
    const answer = new Promise<Report | undefined>((resolve) => {
      this.#onAnswer = resolve;
    });
    this.#request(files, most);
    const report = await Promise.race([answer, this.#ended]);
    clearTimeout(timer);
    signal.removeEventListener('abort', close);
    // Tests that were interrupted have failed for no fault of the edits.
    return this.#stop.signal.aborted ? this.#ended : report;
  }

  close(): Promise<undefined> {
    this.#stop.abort();
    return this.#ended;
  }

  #request(files: readonly string[], most: number): void {
    this.#id += 1;
    writeFileSync(`${this.#requests}.new`, JSON.stringify({ id: this.#id, files, most }));
    renameSync(`${this.#requests}.new`, this.#requests);
  }
}
