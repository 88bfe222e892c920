import { readFileSync, type Stats } from 'node:fs';
import { decodeText, encodingMistake } from '@prebrief/kit/text';
import { type Head, readHead, splitLines } from '../ranking/markdown.js';
import type { Profile } from '../ranking/profile.js';
import { type FrontMatter, readFrontMatter } from './front-matter.js';
import { causeOf, changeTime, type FoundFile } from './scan.js';

const LARGEST_FILE = 8 * 1024 * 1024;
const HEAD_CHARACTERS = 16 * 1024;

/** A document that the ranking can use. */
export type Indexed = Document & { profile: Profile };

/** One version of a file. Its parts are read when they are first needed. */
export class Document {
  /** The path that the model is told. */
  readonly path: string;
  readonly size: number;
  readonly changedAt: number;
  /** Why it can't be used, once that is known. */
  fault?: string;
  /** What is wrong with its encoding, where that is the `fault`. */
  encodingMistake?: string;
  profile?: Profile;
  #head?: Head;
  #indexing?: Promise<void>;

  constructor(
    readonly file: FoundFile,
    stats: Stats,
  ) {
    this.path = file.path;
    this.size = stats.size;
    this.changedAt = changeTime(stats);
    if (!stats.isFile()) this.fault = 'not a regular file';
    else if (stats.size > LARGEST_FILE) this.fault = 'larger than 8 MB';
  }

  head(): Head {
    this.#head ??= readHead(this.path, this.text().slice(0, HEAD_CHARACTERS));
    return this.#head;
  }

  frontMatter(): FrontMatter {
    return readFrontMatter(splitLines(this.text()));
  }

  /** The text after the front matter, with the same line ends on every system. */
  body(): string {
    const lines = splitLines(this.text());
    return lines.slice(readFrontMatter(lines).lineCount).join('\n').trim();
  }

  index(): Promise<void> {
    this.#indexing ??= this.#index();
    return this.#indexing;
  }

  async #index(): Promise<void> {
    const { profileOf } = await import('../ranking/profile.js');
    const text = this.text();
    if (!this.fault) this.profile = await profileOf(this, text);
  }

  /** Empty when there is a `fault`. It is not kept, since there may be thousands of documents. */
  text(): string {
    if (this.fault) return '';
    try {
      const bytes = readFileSync(this.file.real);
      this.encodingMistake = encodingMistake(bytes);
      if (!this.encodingMistake) return decodeText(bytes);
      this.fault = `it ${this.encodingMistake}`;
    } catch (error) {
      this.fault = `unreadable (${causeOf(error)})`;
    }
    return '';
  }
}
