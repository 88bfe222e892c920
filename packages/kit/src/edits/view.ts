import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { relativePath } from '../paths/index.js';
import type { Account } from './account.js';
import { type Contents, linkStamp } from './contents.js';
import type { Copies, Copy, Limits } from './copy.js';
import { plainFiles } from './snapshot.js';

const READS_AT_ONCE = 4;

/** A file that was written, created or deleted. A rename is two edits. */
export interface Edit {
  /** Its real, absolute path. */
  file: string;
  /** Differs whenever it is written again. */
  stamp: string;
  /** Who changed it: `MAIN_AGENT`, and the ids of subagents. */
  agents: ReadonlySet<string>;
  /** What it held, the user's uncommitted work included; nothing for a new file. Rejects if that is not known. */
  before(): Promise<Buffer | undefined>;
}

/** One working tree, and what the turn has changed in it so far. */
export interface EditedTree {
  /** The real path of the checkout, or of the project where there is none. */
  root: string;
  /** The project's folder in it. For a repository inside the project, its root. */
  projectDir: string;
  /** For a linked worktree, the root of the checkout that it was made from. */
  mainRoot?: string;
  /** Sorted by path. An edit that was undone is none. */
  edits: readonly Edit[];
  /** Differs whenever the earlier content is another: in a new turn, and after a checkout or pull. */
  earlierStamp: string;
  /** The absolute paths of its files that are not ignored. */
  files(): Promise<string[]>;
  /** Gives `use` a copy outside the tree, with the edits undone or in place. Rejects, with the reason, if it can't. */
  withCopy<T>(content: 'earlier' | 'current', limits: Limits, use: (copy: Copy) => Promise<T>): Promise<T>;
}

/** Committed content is read once, however often it is asked for. */
const reads = new WeakMap<object, Contents>();

export async function viewOf(account: Account, projectDir: string, turn: number, copies: Copies): Promise<EditedTree> {
  const { root, repository } = account;
  const claims = [...(await account.edits())];
  const earlier = async ([file, { source }]: (typeof claims)[number]): Promise<Exclude<Contents, 'unknown'>> => {
    const contents = reads.get(source) ?? (await account.read(source, file));
    if (contents === 'unknown') throw new Error(`the earlier content of ${relativePath(root, file)} is not known`);
    reads.set(source, contents);
    return contents;
  };
  const isLinked = repository && repository.gitDir !== repository.commonDir;
  return {
    root,
    projectDir,
    mainRoot: isLinked ? join(repository.commonDir, '..') : undefined,
    earlierStamp: `${turn} ${account.arrivals}`,
    edits: claims.map((claim) => ({
      file: claim[0],
      stamp: linkStamp(claim[0]),
      agents: claim[1].agents,
      before: () => earlier(claim).then((contents) => (contents === 'absent' ? undefined : contents.bytes)),
    })),
    async files() {
      if (!account.repository) return plainFiles(root);
      const listing = ['-z', '--cached', '--others', '--exclude-standard', '--exclude=node_modules/'];
      const names = (await account.repository.read('ls-files', ...listing)).split('\0');
      return [...new Set(names)]
        .flatMap((name) => (name && !name.endsWith('/') ? join(root, name) : []))
        .filter(existsSync);
    },
    async withCopy(content, limits, use) {
      const undone = new Map<string, Exclude<Contents, 'unknown'>>();
      const waiting = (content === 'earlier' ? claims : []).values();
      const reader = async (): Promise<void> => {
        for (const claim of waiting) undone.set(claim[0], await earlier(claim));
      };
      await Promise.all(Array.from({ length: READS_AT_ONCE }, reader));
      const times = claims.map(([file]) => lstatSync(file, { throwIfNoEntry: false })?.mtimeMs ?? account.openedAt);
      const since = times.reduce((first, time) => Math.min(first, time), account.openedAt);
      return copies.use({ root, repository: account.repository, content, undone, since }, limits, use);
    },
  };
}
