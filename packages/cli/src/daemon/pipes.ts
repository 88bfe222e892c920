// The named pipes through which hook.sh reaches this process. They are made ahead of time, because
// a script that ran `mkfifo` itself would be slower, and could not notice that the process has
// died.
import { execFile } from 'node:child_process';
import {
  closeSync,
  constants,
  openSync,
  renameSync,
  rmSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { Socket } from 'node:net';
import { basename, join } from 'node:path';
import { pipesFolderOf, startFolderOf } from '@prebrief/host-kit';
import { makePrivate } from '@prebrief/kit/paths';
import { type Environment, folderNames } from '@prebrief/runtime';
import { digestOf } from '@prebrief/runtime/digest';
import type { Caller } from './caller.js';
import { openPipeReader } from './pipe-reader.js';
import { type Handle, serveRequest } from './requests.js';

/** A script that finds no free pair runs `prebrief hook`, which is slower but answers alike. */
const PAIRS_AT_ONCE = 32;

const remove = (path: string): void => rmSync(path, { recursive: true, force: true });

/** Where something fails here, hooks go on starting Node, and the next event tries again. */
function attempt(work: () => void): void {
  try {
    work();
  } catch {}
}

/** This process's folder of pipes, which also has a link to each folder that a host started in. */
export class Pipes {
  readonly #parent = pipesFolderOf(process.env);
  readonly #name: string;
  readonly #folder: string;
  /** One caller for each pair that no script has written to yet. */
  readonly #unused = new Set<Caller>();
  #pairsMade = 0;
  #isMaking = false;
  #isClosed = process.platform === 'win32';

  constructor(
    address: string,
    private readonly handle: Handle,
  ) {
    this.#name = basename(address);
    this.#folder = join(this.#parent, `${this.#name}@${process.pid}`);
  }

  /** Lets the next hook with this environment find the process, and a free pair of pipes. */
  restock(env: Environment): void {
    if (this.#isClosed) return;
    attempt(() => {
      if (!makePrivate(this.#parent)) return;
      // The folder is read each time, because a cleaner of temporary files may have emptied it.
      const names = folderNames(this.#folder);
      if (this.#pairsMade === 0) this.#removePredecessors();
      if (names.length === 0) makePrivate(this.#folder);
      this.#removeStrayClaims(names);
      // A script that is killed just after it took a pair leaves that pair taken for ever.
      const freePairs = names.filter(
        (name) => name.endsWith('.in') && !names.includes(name.replace(/in$/, 'taken')),
      );
      if (freePairs.length < PAIRS_AT_ONCE / 2 && !this.#isMaking) this.#makePairs();
      const start = startFolderOf(env) ?? '';
      const link = `${digestOf(start)}.start`;
      if (!names.includes(link)) symlinkSync(start, join(this.#folder, link));
    });
  }

  close(): void {
    this.#isClosed = true;
    // A script may have taken a pair just now, and must not think that its event was begun.
    for (const caller of this.#unused) caller.reply('declined');
    attempt(() => remove(this.#folder));
  }

  #removePredecessors(): void {
    for (const name of folderNames(this.#parent))
      if (name.startsWith(this.#name)) remove(join(this.#parent, name));
  }

  /** A script that loses the race for a pair may create its `.taken` file after the pair has gone. */
  #removeStrayClaims(names: readonly string[]): void {
    for (const name of names) {
      const isStray = name.endsWith('.taken') && !names.includes(name.replace(/taken$/, 'in'));
      if (isStray) remove(join(this.#folder, name));
    }
  }

  #makePairs(): void {
    const pairs = Array.from({ length: PAIRS_AT_ONCE }, () =>
      join(this.#folder, String(this.#pairsMade++)),
    );
    const paths = pairs.flatMap((pair) => [`${pair}.new`, `${pair}.out`]);
    const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
    execFile('mkfifo', paths, { env, cwd: '/' }, () => {
      this.#isMaking = false;
      for (const pair of pairs) attempt(() => this.#offer(pair));
    });
    this.#isMaking = true;
  }

  #offer(pair: string): void {
    const { O_RDONLY, O_WRONLY, O_NONBLOCK } = constants;
    const input = openPipeReader(`${pair}.new`);
    // A pipe can be opened for writing only while it has a reader.
    const reader = openSync(`${pair}.out`, O_RDONLY | O_NONBLOCK);
    const output = new Socket({ fd: openSync(`${pair}.out`, O_WRONLY), readable: false });
    closeSync(reader);
    const caller = serveRequest(input, output, this.handle);
    this.#unused.add(caller);
    input.once('data', () => this.#unused.delete(caller));
    input.on('close', () => {
      this.#unused.delete(caller);
      // The `.taken` file goes last, or another script could take the pair again.
      for (const end of ['in', 'out', 'taken']) attempt(() => unlinkSync(`${pair}.${end}`));
    });
    // Scripts look for this name, so they find only pairs that are open.
    renameSync(`${pair}.new`, `${pair}.in`);
  }
}
