import { LAYOUT } from './lexicon.js';
import { bodyLines, type Head, splitLines } from './markdown.js';
import { isPauseDue, pause } from './pace.js';
import { Postings } from './postings.js';
import { compoundOf, hashOf, phraseOf, termsIn, termsOf, tokensOf } from './words.js';

/** A section, or a part of a long one. */
export interface Passage {
  heading: string;
  /** The heading's depth; 0 before the first heading and where a section goes on. */
  level: number;
  line: number;
  /** In terms. */
  length: number;
}

/** A name that the author gave to the subject on purpose. */
export interface Label {
  kind: 'keyword' | 'folder' | 'file name';
  text: string;
  words: string[];
  compound: string;
}

/** What selection knows of a document. It holds none of the text. */
export interface Profile {
  /** The terms of its file name, its title, each folder and each keyword. */
  names: string[][];
  labels: Label[];
  /** The hashes of its first terms outside code, where a document says what it is about. */
  opening: number[];
  passages: Passage[];
  postings: Postings;
  length: number;
}

const COUNT_BY_KIND = { heading: 3, prose: 1, code: 0.5 };
const PASSAGE_TERMS = 150;
const OPENING_TERMS = 60;
const LINK_TARGETS = /\]\([^)\s]{0,300}\)|https?:\/\/\S+/g;
/** As in `no-cycle` or `MockAgent`: a prompt doesn't spell such a name by chance. */
const SEVERAL_WORDS = /[a-z\d][-_][a-z\d]|[a-z][A-Z]/;
const layout = new Set(LAYOUT.flatMap(termsOf));

export async function profileOf(name: string, head: Head, text: string): Promise<Profile> {
  const folders = name.replace(/\.mdc?$/i, '').split('/');
  const fileName = folders.pop() ?? '';
  const isSubject = (term: string): boolean => /\p{L}/u.test(term) && !layout.has(term);
  const subjects = folders.filter((folder) => termsIn(folder).some(isSubject));
  const label = (kind: Label['kind'], text: string): Label => ({
    kind,
    text,
    words: phraseOf(text),
    compound: compoundOf(text),
  });
  const labels = [
    ...head.keywords.map((keyword) => label('keyword', keyword)),
    ...subjects.map((folder) => label('folder', folder.replace(/^\d+[-_. ]+/, ''))),
  ];
  // Where every folder has a context.md, that name says nothing.
  const ownName = folders.length > 0 && /^(context|index|readme|skill)$/i.test(fileName) ? '' : fileName;
  // One word of a phrase such as `rate limit` doesn't name its subject.
  const short = labels.filter(({ kind, text }) => kind === 'folder' || !/\s/.test(text)).map(({ text }) => text);
  const names = [ownName, head.title ?? '', ...short].map((text) => [...new Set(termsIn(text))]);
  const about = [...names.flat(), ...termsIn([head.description, ...head.keywords].join(' '))];
  if (SEVERAL_WORDS.test(ownName)) labels.push(label('file name', ownName));
  return { names: names.filter((terms) => terms.length > 0), labels, ...(await readPassages(text, about)) };
}

async function readPassages(text: string, about: readonly string[]): Promise<Omit<Profile, 'names' | 'labels'>> {
  let passage: Passage = { heading: '', level: 0, line: 1, length: 0 };
  const passages = [passage];
  const entries: number[] = [];
  const opening: number[] = [];
  let counts = new Map(about.map((term) => [hashOf(term), 1]));
  const close = (): void => {
    for (const [hash, count] of counts) entries.push(Postings.entry(hash, passages.length - 1, count));
    counts = new Map();
  };
  for (const line of bodyLines(splitLines(text))) {
    const isFull = passage.length > PASSAGE_TERMS * (line.kind === 'prose' && line.text.trim() === '' ? 1 : 3);
    if ((line.kind === 'heading' || isFull) && passages.length < Postings.MOST_PASSAGES) {
      close();
      const heading = line.kind === 'heading' ? copyOf(line.text) : passage.heading;
      passage = { heading, level: line.level, line: line.number, length: 0 };
      passages.push(passage);
      if (line.kind !== 'heading') counts = new Map(termsIn(heading).map((term) => [hashOf(term), 2]));
    }
    if (line.number % 16 === 0 && isPauseDue()) await pause();
    for (const token of tokensOf(line.text.slice(0, 20_000).replace(LINK_TARGETS, ' '))) {
      for (const hash of hashesOf(token)) {
        counts.set(hash, (counts.get(hash) ?? 0) + COUNT_BY_KIND[line.kind]);
        if (line.kind !== 'code' && opening.length < OPENING_TERMS) opening.push(hash);
        passage.length += Math.min(1, COUNT_BY_KIND[line.kind]);
      }
    }
  }
  close();
  const length = passages.reduce((sum, each) => sum + each.length, 0);
  return { opening, passages, postings: new Postings(entries), length };
}

/** V8 keeps a whole text in memory for as long as any slice of it lives. */
const copyOf = (slice: string): string => Buffer.from(slice).toString();

/** Stemming is most of the work, and most words repeat. */
const remembered = new Map<string, number[]>();

function hashesOf(token: string): number[] {
  let hashes = remembered.get(token);
  if (hashes) return hashes;
  if (remembered.size >= 30_000) remembered.clear();
  hashes = termsOf(token).map(hashOf);
  remembered.set(copyOf(token), hashes);
  return hashes;
}
