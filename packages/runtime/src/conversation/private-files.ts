import { mkdirSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '@prebrief/kit/text';
import { digestOf } from '../digest.js';
import { folderNames } from '../files.js';
import type { SaveFile } from '../host-adapter.js';

const ABANDONED_MS = 7 * 24 * 60 * 60 * 1000;

/**
 * Files for the model to read during one session. They lie inside the project, because only there
 * does reading need no permission; they are their owner's alone, and git ignores them.
 */
export class PrivateFiles {
  readonly #dir: string;

  constructor(parent: string, sessionId: string) {
    this.#dir = join(parent, digestOf(sessionId));
  }

  readonly save: SaveFile = (stem, extension, data) => {
    mkdirSync(dirname(dirname(this.#dir)), { recursive: true });
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.#dir, '.gitignore'), '*\n');
    const file = join(this.#dir, `${stem}-${digest(data.toString('base64'))}.${extension}`);
    writeFileSync(file, data, { mode: 0o600 });
    return file;
  };

  /** Also removes what sessions that were killed left long ago. */
  remove(): void {
    const parent = dirname(this.#dir);
    try {
      for (const name of folderNames(parent).filter((each) => /^[\da-f]{12,16}$/.test(each))) {
        const dir = join(parent, name);
        if (dir === this.#dir || Date.now() - statSync(dir).mtimeMs > ABANDONED_MS)
          rmSync(dir, { recursive: true });
      }
      rmdirSync(parent);
    } catch {
      // There is none, or another session still uses it.
    }
  }
}
