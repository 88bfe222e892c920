import { join } from 'node:path';
import {
  changedBetween,
  changedSince,
  type Repository,
  type Snapshot,
  startingPoint,
  takeSnapshot,
} from '@prebrief/kit/git';
import { portable } from '@prebrief/kit/paths';
import { bytesOf, type Contents, contentsOf } from './contents.js';
import type { Edit } from './job.js';

/** What is kept in memory of the files that were already uncommitted when the turn began. */
const MOST_KEPT_FILES = 2000;
const MOST_KEPT_BYTES = 64 * 1024 * 1024;
/** More than this is a generator, a formatter or an install at work, and no edit. */
export const MOST_CHANGED_FILES = 300;

/** What each file held when the turn began. Git knows the committed ones; the others are kept here. */
export class Baseline {
  readonly #originals = new Map<string, Contents>();
  /** The files of write tools, read before the write. This covers what git doesn't see. */
  readonly #written = new Map<string, Contents | undefined>();
  #snapshot?: Snapshot;

  /** `late` says that edits may have happened already, so that HEAD is the best guess for the written files. */
  static async take(repository: Repository | undefined, late: readonly string[]): Promise<Baseline> {
    const baseline = new Baseline();
    if (!repository) return baseline;
    const { sha, dirty } = await takeSnapshot(repository);
    const earlier = [...dirty].filter(([path]) => !late.includes(join(repository.root, path)));
    baseline.#snapshot = { sha, dirty: new Map(earlier) };
    let room = MOST_KEPT_BYTES;
    for (const [index, [path]] of earlier.entries()) {
      const file = join(repository.root, path);
      const contents = index < MOST_KEPT_FILES && room > 0 ? contentsOf(file) : 'unusable';
      room -= bytesOf(contents)?.length ?? 0;
      baseline.#originals.set(file, contents);
    }
    return baseline;
  }

  beforeWrite(file: string): void {
    if (!this.#written.has(file)) this.#written.set(file, contentsOf(file));
  }

  afterWrite(file: string): void {
    if (!this.#written.has(file)) this.#written.set(file, undefined);
  }

  /** The files that now differ from the baseline. `flooded` says that only those of write tools were looked at. */
  async edits(repository: Repository | undefined): Promise<{ edits: Edit[]; flooded: boolean }> {
    const changed = repository ? await this.#changedFiles(repository) : [];
    const flooded = changed.length > MOST_CHANGED_FILES;
    const edits: Edit[] = [];
    for (const file of [...new Set([...(flooded ? [] : changed), ...this.#written.keys()])].sort()) {
      const after = contentsOf(file);
      if (after === 'unusable') continue;
      const before = await this.#original(file, changed.includes(file) ? repository : undefined);
      if (before === 'unusable' || before === after) continue;
      const edit = { file, before: bytesOf(before), after: bytesOf(after) };
      if (!(edit.after && edit.before?.equals(edit.after))) edits.push(edit);
    }
    return { edits, flooded };
  }

  async #changedFiles(repository: Repository): Promise<string[]> {
    const before = this.#snapshot;
    if (!before) return [];
    const { files, snapshot } = await changedSince(repository, before);
    if (!before.sha || snapshot.sha === before.sha) return files;
    const sha = await startingPoint(repository, before.sha);
    if (sha === before.sha) return files;

    // What a checkout or a pull brought is other people's work: it joins the baseline.
    const dirty = new Map(before.dirty);
    for (const path of await changedBetween(repository, before.sha, sha)) {
      dirty.delete(path);
      this.#originals.delete(join(repository.root, path));
      this.#written.delete(join(repository.root, path));
    }
    this.#snapshot = { sha, dirty };
    return (await changedSince(repository, this.#snapshot)).files;
  }

  async #original(file: string, repository: Repository | undefined): Promise<Contents> {
    if (repository && !this.#originals.has(file)) {
      const sha = this.#snapshot?.sha;
      const committed = sha ? await repository.fileAt(portable(repository.root, file), sha) : undefined;
      this.#originals.set(file, committed ?? 'absent');
    }
    const known = this.#originals.get(file);
    return known && known !== 'unusable' ? known : (this.#written.get(file) ?? 'unusable');
  }
}
