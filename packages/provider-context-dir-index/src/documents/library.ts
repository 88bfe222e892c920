import { existsSync, statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import type { CheckContext, Finding } from '@prebrief/core';
import { isInside, realPath } from '@prebrief/kit/paths';
import { listOf } from '@prebrief/kit/text';
import { DEFAULT_DIR, type Options } from '../options.js';
import { isPauseDue, pause, unlessLate } from '../pace.js';
import { formatOf } from '../rules/formats.js';
import { Document, type Indexed } from './document.js';
import { matchingGlob } from './globs.js';
import { causeOf, type FoundFile, isCurrent, rootAt, type Scan, scan } from './scan.js';

/** Long enough for the session's briefing to be on its way. */
const WARM_UP_DELAY_MS = 300;

const libraries = new Map<string, Library>();

/** What is known of an entry's folders. It depends only on the disk, so sessions share it. */
export class Library {
  static of({ projectDir, options, env }: CheckContext<Options>): Library {
    const home = env.HOME ?? env.USERPROFILE ?? '~';
    const dirs = [options.dir].flat().map((dir) => dir.replace(/^~(?=[/\\])/, () => home));
    const ignore = [options.ignore].flat();
    const key = JSON.stringify([projectDir, dirs, ignore]);
    const library = libraries.get(key) ?? new Library(projectDir, dirs, ignore);
    libraries.set(key, library);
    return library;
  }

  readonly #known = new Map<string, Document>();
  #last?: { roots: string; scan: Scan };
  #warmUp?: NodeJS.Timeout;
  #sessions = 0;

  constructor(
    private readonly projectDir: string,
    private readonly dirs: readonly string[],
    private readonly ignore: readonly string[] = [],
  ) {}

  async look(): Promise<Shelf> {
    const usable: string[] = [];
    const unusable: Finding[] = [];
    for (const dir of this.dirs) {
      const path = resolve(this.projectDir, dir);
      const fault = this.#faultOf(path);
      if (!fault) usable.push(path);
      // The default folder may be missing: a project may have only rules, or nothing at all.
      else if (dir !== DEFAULT_DIR || existsSync(path))
        unusable.push({
          code: 'context-dir-unusable',
          message: `The context directory ${dir} ${fault}.`,
          fix: 'Create it, or correct "dir".',
        });
    }
    return new Shelf(await this.#scan(usable), unusable, this.#known, this.ignore);
  }

  #faultOf(path: string): string | undefined {
    if (!existsSync(path)) return 'does not exist';
    if (!statSync(path).isDirectory()) return 'is not a folder';
    const real = realPath(path);
    const leavesProject =
      isInside(this.projectDir, path) && !isInside(realPath(this.projectDir), real);
    return leavesProject ? `is a link to ${real}, outside the project` : undefined;
  }

  async #scan(paths: readonly string[]): Promise<Scan> {
    const { projectDir } = this;
    if (this.#last?.roots === String(paths) && isCurrent(this.#last.scan)) return this.#last.scan;
    const roots = paths.map((path) => rootAt(path, projectDir));
    const found = await scan(roots, [projectDir, ...paths].map(realPath));
    // The project's rules are found by their own means, even where `dir` names their folder.
    found.files = found.files.filter(({ path }) => isAbsolute(path) || !formatOf(path));
    const present = new Set(found.files.map(({ path }) => path));
    for (const path of this.#known.keys()) if (!present.has(path)) this.#known.delete(path);
    this.#last = { roots: String(paths), scan: found };
    return found;
  }

  /** Indexes in the background. A failure there comes up again in the event that needs it. */
  warmUp(): void {
    const isLate = (): boolean => this.#sessions === 0;
    const index = async (): Promise<void> => {
      const shelf = await this.look();
      await shelf.index(await shelf.read(isLate), isLate);
    };
    clearTimeout(this.#warmUp);
    this.#warmUp = setTimeout(() => index().catch(() => undefined), WARM_UP_DELAY_MS).unref();
  }

  /** A session starts to use it. */
  enter(): this {
    this.#sessions++;
    return this;
  }

  /** The last session to leave ends the warm-up and frees the memory. */
  leave(): void {
    if (--this.#sessions === 0) this.#known.clear();
  }
}

/** The documents as one event finds them, and what that event had to leave out. */
export class Shelf {
  /** The files of the configured folders. */
  readonly files: FoundFile[];
  /** How many documents there was no time to read or index. */
  unread = 0;
  readonly #opened = new Set<Document>();
  readonly #skipped: string[] = [];

  constructor(
    scan: Scan,
    /** The configured folders that can't be used. */
    readonly unusable: readonly Finding[],
    private readonly known: Map<string, Document>,
    private readonly ignore: readonly string[],
  ) {
    this.files = this.take(scan);
  }

  /** The files of a scan that `ignore` leaves in. */
  take({ files, skipped }: Scan): FoundFile[] {
    this.#skipped.push(...skipped);
    return files.filter(({ name, path }) => !matchingGlob(this.ignore, [name, path]));
  }

  /** The file's current version. The disk is asked each time, so a change counts at once. */
  open(file: FoundFile): Document | undefined {
    try {
      const stats = statSync(file.real);
      const known = this.known.get(file.path);
      const isSame = known?.changedAt === stats.ctimeMs && known.file.real === file.real;
      const document = isSame ? known : new Document(file, stats);
      this.known.set(file.path, document);
      this.#opened.add(document);
      return document;
    } catch (error) {
      this.#skipped.push(`Skipped ${file.path}: unreadable (${causeOf(error)}).`);
      return undefined;
    }
  }

  /** The usable documents, with their heads read. Once `isLate`, new ones are left out. */
  async read(isLate = () => false): Promise<Document[]> {
    const documents: Document[] = [];
    for (const file of this.files) {
      if (isPauseDue()) await pause();
      const document = this.open(file);
      if (!document) continue;
      if (!document.profile && isLate()) this.unread++;
      // Reading the head is what finds a fault.
      else if (document.head() && !document.fault) documents.push(document);
    }
    return documents;
  }

  /** Those that are indexed before `isLate`. Small ones go first, so a huge one holds up none. */
  async index(documents: readonly Document[], isLate: () => boolean): Promise<Indexed[]> {
    const waiting = documents.filter(({ profile }) => !profile);
    for (const document of waiting.sort((a, b) => a.size - b.size)) {
      if (isPauseDue()) await pause();
      if (!isLate()) await unlessLate(document.index(), isLate);
      if (!document.profile && !document.fault) this.unread++;
    }
    return documents.filter((document): document is Indexed => document.profile !== undefined);
  }

  /** The unusable folders, and one finding for all the opened files in another encoding. */
  problems(): Finding[] {
    const misencoded = [...this.#opened].filter(({ encodingMistake }) => encodingMistake);
    const [first, ...others] = misencoded;
    if (!first) return [...this.unusable];
    const also = others[0] ? ` The same goes for ${listOf(others.map(({ path }) => path))}.` : '';
    const finding = {
      code: 'context-not-utf8',
      message: `${first.path} ${first.encodingMistake}, so it is left out.${also}`,
      fix: `Save ${also ? 'them' : 'it'} as UTF-8.`,
    };
    return [...this.unusable, finding];
  }

  /** What was left out, and why. */
  skipped(): string[] {
    const faults = [...this.#opened].flatMap(({ path, fault }) =>
      fault ? `Skipped ${path}: ${fault}.` : [],
    );
    const late = this.unread ? [`Skipped ${this.unread} documents that are not indexed yet.`] : [];
    return [...new Set([...late, ...this.#skipped, ...faults])];
  }
}
