import {
  constants,
  copyFileSync,
  type Dirent,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { ancestors, isInside, slashed } from '../paths/index.js';
import { type Contents, isLink, linkStamp } from './contents.js';
import { isInstalled } from './snapshot.js';

const MOST_BYTES = 2 * 1024 ** 3;
/** An ignored folder beyond these is data or a cache, and is left out. */
const MOST_IGNORED = { files: 5000, bytes: 256 * 1024 ** 2 };
const LONG_AGO = new Date('2000-01-01');
/** The one common generator that writes among the installed packages, and so would write through a link. */
const GENERATED = /\/node_modules\/(?:\.prisma|@prisma\/client|\.pnpm\/@prisma\+client[^/]*)(?:\/|$)/;
const CACHE_IN_MODULES = /^\.(?:cache|vite.*|tmp)$/;

export interface Plan {
  /** What to write in place of a file. */
  undone: ReadonlyMap<string, Exclude<Contents, 'unknown'>>;
  /** The topmost ignored paths. */
  ignored: ReadonlySet<string>;
  /** Throws when it is time to give up. */
  checkTime(): void;
}

/**
 * Keeps a folder the likeness of a working tree. Files are copied, so that nothing run in it can write to the user's.
 * Installed packages are linked, each by itself, so that the links between a workspace's packages stay in the copy.
 */
export class Mirror {
  /** For each file written: what it was made from, and its own stamp then. */
  readonly #made = new Map<string, { from: unknown; stamp: string }>();

  /** When each ignored file of the tree was written, as of the last update. */
  readonly ignoredTimes: Map<string, number> = new Map();

  constructor(
    private readonly source: string,
    readonly root: string,
  ) {}

  /** Writes only what differs, and removes what earlier runs left. */
  update({ undone, ignored, checkTime }: Plan): void {
    const onTheWay = new Map<string, Set<string>>();
    for (const path of [...undone.keys()].flatMap((file) => ancestors(file, this.source).slice(0, -1))) {
      onTheWay.set(dirname(path), (onTheWay.get(dirname(path)) ?? new Set<string>()).add(basename(path)));
    }
    let bytes = 0;
    this.ignoredTimes.clear();
    const visit = (dir: string, inIgnored: boolean): void => {
      checkTime();
      const target = this.pathOf(dir);
      if (!lstatSync(target, { throwIfNoEntry: false })?.isDirectory()) {
        rmSync(target, { force: true });
        mkdirSync(target, { recursive: true });
      }
      const entries = new Map(entriesOf(dir).map((entry) => [entry.name, entry]));
      const kept = new Set(dir === this.source ? ['.git'] : []);
      for (const name of new Set([...entries.keys(), ...(onTheWay.get(dir) ?? [])])) {
        const [path, entry] = [join(dir, name), entries.get(name)];
        const earlier = undone.get(path);
        const way = onTheWay.has(path)
          ? 'copy'
          : entry?.isDirectory()
            ? wayOf(dir, name, ignored.has(path))
            : undefined;
        if (earlier && earlier !== 'absent') this.#write(path, earlier);
        else if (way === 'copy') visit(path, inIgnored || ignored.has(path));
        else if (earlier || name === '.git' || way === 'leave') continue;
        else if (way === 'link') this.#link(path, path);
        else if (entry?.isSymbolicLink()) this.#link(path, this.#follow(path, readlinkSync(path)));
        else if (entry?.isFile()) bytes += this.#copy(path, inIgnored || ignored.has(path));
        kept.add(name);
        if (bytes > MOST_BYTES) throw new Error('the working tree is over 2 GiB, too large to copy');
      }
      // A folder that only held new files was not there either.
      const left = readdirSync(target).filter(
        (name) => kept.has(name) || rmSync(join(target, name), { recursive: true, force: true }),
      );
      if (left.length === 0 && onTheWay.has(dir) && dir !== this.source) rmSync(target, { recursive: true });
    };
    visit(this.source, false);
  }

  pathOf(path: string): string {
    return isInside(this.source, path) ? join(this.root, relative(this.source, path)) : path;
  }

  #follow(link: string, target: string): string {
    return this.pathOf(resolve(dirname(link), target));
  }

  #make(path: string, from: unknown, write: (target: string) => void): void {
    const target = this.pathOf(path);
    const made = this.#made.get(path);
    if (made && made.from === from && made.stamp === linkStamp(target)) return;
    rmSync(target, { recursive: true, force: true });
    write(target);
    this.#made.set(path, { from, stamp: linkStamp(target) });
  }

  #link(path: string, to: string): void {
    this.#make(path, `link ${to}`, (target) => symlinkSync(to, target, 'junction'));
  }

  #write(path: string, { bytes, mode }: Exclude<Contents, string>): void {
    if (isLink(mode)) this.#link(path, this.#follow(path, bytes.toString()));
    else this.#make(path, bytes, (target) => writeFileSync(target, bytes, { mode }));
  }

  /** Returns its size. A file that is gone or can't be read is none that a check could read in the tree either. */
  #copy(path: string, isIgnored: boolean): number {
    const { size = 0, mtimeMs = 0 } = lstatSync(path, { throwIfNoEntry: false }) ?? {};
    if (isIgnored) this.ignoredTimes.set(path, mtimeMs);
    if (isIgnored && size > MOST_IGNORED.bytes) return 0;
    try {
      this.#make(path, linkStamp(path), (target) => {
        copyFileSync(path, target, constants.COPYFILE_FICLONE);
        // Build output may be of other content than the copy's, so a build tool must not take it for up to date.
        if (isIgnored) utimesSync(target, LONG_AGO, LONG_AGO);
      });
    } catch (error) {
      if (!(error instanceof Error && 'code' in error && /^(?:ENOENT|EACCES)$/.test(String(error.code)))) throw error;
    }
    return size;
  }
}

function entriesOf(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}

function wayOf(dir: string, name: string, isIgnored: boolean): 'copy' | 'link' | 'leave' {
  const path = join(dir, name);
  if (name === 'node_modules' || GENERATED.test(slashed(path))) return 'copy';
  if (name === '.pnpm' && entriesOf(path).some((entry) => entry.name.startsWith('@prisma+client'))) return 'copy';
  if (basename(dir) === 'node_modules') {
    return CACHE_IN_MODULES.test(name) ? 'leave' : /^@|^\.bin$/.test(name) ? 'copy' : 'link';
  }
  if (basename(dirname(dir)) === 'node_modules') return 'link';
  if (['pyvenv.cfg', 'conda-meta'].some((sign) => existsSync(join(path, sign)))) return 'link';
  return isInstalled(dir, name) || isWorktree(path) || (isIgnored && isLarge(path)) ? 'leave' : 'copy';
}

function isWorktree(dir: string): boolean {
  const link = join(dir, '.git');
  return (
    Boolean(lstatSync(link, { throwIfNoEntry: false })?.isFile()) &&
    /\/worktrees\/[^/]+$/.test(readFileSync(link, 'utf8'))
  );
}

function isLarge(top: string): boolean {
  let { files, bytes } = MOST_IGNORED;
  const dirs = [top];
  for (const dir of dirs) {
    for (const entry of entriesOf(dir)) {
      const path = join(dir, entry.name);
      if (!entry.isDirectory()) bytes -= lstatSync(path, { throwIfNoEntry: false })?.size ?? 0;
      else if (!isInstalled(dir, entry.name) && !isWorktree(path)) dirs.push(path);
      if (--files < 0 || bytes < 0) return true;
    }
  }
  return false;
}
