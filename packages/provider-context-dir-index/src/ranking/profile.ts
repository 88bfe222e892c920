import { DOCUMENT_ENDING } from '../documents/scan.js';
import { isPauseDue, pause } from '../pace.js';
import { type Label, labelsOf } from './labels.js';
import { bodyLines, type Head, type Line, splitLines } from './markdown.js';
import { Mentions } from './mentions.js';
import {
  hashOf,
  type Language,
  languageOf,
  prefixOf,
  subjectTokens,
  termsIn,
  termsOf,
  tokensOf,
} from './words.js';

// An entry packs a term's hash, a passage's index and a count into one number. These are the
// factors by which the index and the hash are multiplied.
const PASSAGE_STEP = 2 ** 7;
const HASH_STEP = 2 ** 23;

const MOST_PASSAGES = HASH_STEP / PASSAGE_STEP;

/** A number has 53 exact bits: 30 for the hash, 16 for the passage and 7 for twice the count. */
const entryOf = (hash: number, passage: number, count: number): number =>
  hash * HASH_STEP + passage * PASSAGE_STEP + Math.min(count * 2, PASSAGE_STEP - 1);

/**
 * How often each term occurs in each passage of one document, as sorted entries. There is no table
 * across documents, so a change to one of them leaves the others as they are.
 */
class Postings {
  readonly #entries: Float64Array;

  constructor(entries: readonly number[]) {
    this.#entries = new Float64Array(entries).sort();
  }

  /** Visits each passage that has the term. */
  each(hash: number, visit: (passage: number, count: number) => void): void {
    const entries = this.#entries;
    const start = hash * HASH_STEP;
    // Hashes spread evenly, so a walk from the expected place is faster than a binary search.
    let at = Math.floor((hash / 2 ** 30) * entries.length);
    while (at > 0 && (entries[at - 1] ?? 0) >= start) at--;
    for (; at < entries.length; at++) {
      const rest = (entries[at] ?? 0) - start;
      if (rest >= HASH_STEP) return;
      if (rest >= 0) visit(Math.floor(rest / PASSAGE_STEP), (rest % PASSAGE_STEP) / 2);
    }
  }
}

/** A section, or a part of a long one. */
export interface Passage {
  heading: string;
  /** The heading's depth. It is 0 before the first heading, and where a section goes on. */
  level: number;
  line: number;
  /** The number of its terms. */
  length: number;
}

/** What the ranking knows of a document. It holds none of the text. */
export interface Profile {
  /** The terms of its file name, of its title, of each folder and of each short keyword. */
  names: string[][];
  labels: Label[];
  /** The hashes of its first terms outside code, where a document says what it is about. */
  opening: number[];
  passages: Passage[];
  postings: Postings;
  /** The number of its terms. */
  length: number;
  /** The hashes of the terms in its keywords, its `Read when:` line and its description. */
  declared: Set<number>;
  /** Whether it has a `Read when:` line. */
  isDescribed: boolean;
  /** Whether it is in one of the languages with a list of stop words, other than English. */
  isForeign: boolean;
  mentions: Mentions;
}

/** As much of a document as its profile needs. */
interface Source {
  path: string;
  /** Its name is the path within the configured folder. */
  file: { name: string };
  head(): Head;
}

const COUNT_BY_KIND = { heading: 3, prose: 1, code: 0.5 };
const PASSAGE_TERMS = 150;
const OPENING_TERMS = 60;
const LONGEST_LINE = 20_000;
const LANGUAGE_SAMPLE = 2000;
const LINK_TARGETS = /\]\([^)\s]{0,300}\)|https?:\/\/\S+/g;
const MOST_REMEMBERED_TOKENS = 30_000;

/** V8 keeps a whole text in memory for as long as any slice of it lives. */
const copyOf = (slice: string): string => Buffer.from(slice).toString();

const wordsOf = ({ text }: Line): string => text.slice(0, LONGEST_LINE).replace(LINK_TARGETS, ' ');

export async function profileOf(document: Source, text: string): Promise<Profile> {
  const { title = '', keywords, readWhen, description, declaring } = document.head();
  const lines = splitLines(text);
  const language = languageOf(sampleOf(bodyLines(document.path, lines)));
  const folders = document.file.name.replace(DOCUMENT_ENDING, '').split('/');
  const fileName = folders.pop() ?? '';
  const labels = labelsOf(keywords, folders, fileName);

  // Where every folder has a context.md, that name says nothing.
  const isNameless = folders.length > 0 && /^(context|index|readme|skill)$/i.test(fileName);
  // One word of a phrase such as `rate limit` doesn't name its subject.
  const shortLabels = labels.filter(
    ({ kind, text, isCommon }) => kind === 'folder' || !(isCommon || /\s/.test(text)),
  );
  const names = [isNameless ? '' : fileName, title, ...shortLabels.map(({ text }) => text)].map(
    (name) => [...new Set(subjectTokens(name, language).flatMap(termsOf))],
  );
  const declared = hashesIn([keywords, readWhen, description].join(' '), language).flat();

  const passages: Passage[] = [];
  const entries: number[] = [];
  const opening: number[] = [];
  const mentions = new Mentions(document.path);
  let passage: Passage = { heading: '', level: 0, line: 1, length: 0 };
  // What a document is called and what it declares count once in its first passage.
  let counts = new Map([...names.flat().map(hashOf), ...declared].map((hash) => [hash, 1]));
  const closePassage = (): void => {
    for (const [hash, count] of counts) entries.push(entryOf(hash, passages.length, count));
    passages.push(passage);
  };

  for (const line of bodyLines(document.path, lines)) {
    if (line.number % 16 === 0 && isPauseDue()) await pause();
    mentions.read(line.text.slice(0, LONGEST_LINE));
    if (declaring.includes(line.number)) continue;
    if (startsPassage(line, passage) && passages.length < MOST_PASSAGES - 1) {
      closePassage();
      const isHeading = line.kind === 'heading';
      const heading = isHeading ? copyOf(line.text) : passage.heading;
      passage = { heading, level: line.level, line: line.number, length: 0 };
      // The later parts of a long section are still about its heading.
      counts = new Map(isHeading ? [] : termsIn(heading).map((term) => [hashOf(term), 2]));
    }
    const count = COUNT_BY_KIND[line.kind];
    for (const hashes of hashesIn(wordsOf(line), language)) {
      for (const hash of hashes) counts.set(hash, (counts.get(hash) ?? 0) + count);
      if (line.kind !== 'code' && opening.length < OPENING_TERMS) opening.push(...hashes);
      passage.length += Math.min(1, count);
    }
  }
  closePassage();

  return {
    names,
    labels,
    opening,
    passages,
    postings: new Postings(entries),
    length: passages.reduce((total, { length }) => total + length, 0),
    declared: new Set(declared),
    isDescribed: readWhen !== undefined,
    isForeign: language !== undefined,
    mentions,
  };
}

/** A long section is cut at the end of a paragraph, and a very long one anywhere. */
function startsPassage({ kind, text }: Line, { length }: Passage): boolean {
  const endsParagraph = kind === 'prose' && text.trim() === '';
  return kind === 'heading' || length > PASSAGE_TERMS * (endsParagraph ? 1 : 3);
}

/** The first tokens outside code, which tell the document's language. */
function sampleOf(lines: Iterable<Line>): string[] {
  let sample = '';
  for (const line of lines) {
    if (line.kind !== 'code') sample += ` ${wordsOf(line)}`;
    if (sample.length > LANGUAGE_SAMPLE) break;
  }
  return tokensOf(sample);
}

/** Stemming is most of the work, and most tokens repeat. */
const remembered = new Map<string, number[][]>();

/** Gives a list for each term. It has the term's hash and, outside English, its prefix's hash. */
function hashesIn(text: string, language?: Language): number[][] {
  const all: number[][] = [];
  for (const token of subjectTokens(text, language)) {
    const key = language ? `${token} ` : token;
    let hashes = remembered.get(key);
    if (!hashes) {
      if (remembered.size >= MOST_REMEMBERED_TOKENS) remembered.clear();
      const hasPrefix = language || /[^ -~]/.test(token);
      hashes = termsOf(token).map((term) =>
        [...new Set([term, hasPrefix ? prefixOf(term) : term])].map(hashOf),
      );
      remembered.set(copyOf(key), hashes);
    }
    for (const each of hashes) all.push(each);
  }
  return all;
}
