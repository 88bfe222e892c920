// Finds the documents that are about a file, by what they mention and what they are named.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Document, Indexed } from '../documents/document.js';
import { collectionOf } from './collection.js';
import { CODE_LAYOUT } from './lexicon.js';
import { compoundOf, isCommon, phraseOf, termsIn } from './words.js';

/** Why a document seems to be about a file. */
interface Tie {
  document: Indexed;
  strength: number;
  reason: string;
}

/** A tie this strong brings the document. A weaker one only counts in later rankings. */
const STRONG = 2;
const WEAK = 1;
/** If more documents than this mention a name, only one that does so far more often is tied. */
const MOST_SHARERS = 3;
/** A document that names more files than this is a list, and its passing mentions tie weakly. */
const MOST_FILES = 25;
const IN_PASSING = 2;
/** Release notes mention files without being about them. */
const HISTORY = /(?:^|\/)(?:change-?logs?|changes|history|releases?|release-notes)\b/i;
/** A folder whose name so many documents use is named after the project, like a Python package. */
const EVERYWHERE = { share: 0.75, least: 8 };

const withoutEnding = (name: string): string => name.replace(/(?<=.)\..*/, '');
const isLayout = (name: string): boolean => CODE_LAYOUT.includes(withoutEnding(name).toLowerCase());

/** Whether a name is unlikely to be meant in another sense. */
function isTelling(name: string): boolean {
  const terms = termsIn(withoutEnding(name));
  return !isLayout(name) && (terms.length > 1 || !terms.every(isCommon));
}

/** What the documents have to do with one file. */
export interface Relations {
  /** The few that are clearly about it. */
  related: { document: Document; reason: string }[];
  /** The paths of all that count in later rankings. */
  near: string[];
}

const MOST_RELATED = 2;
/** How much weaker than the closest tie another may be. */
const CLOSE = 0.75;

/** `path` is the file's within the checkout that the agent works in. */
export function relationsOf(
  documents: readonly Document[],
  indexed: readonly Indexed[],
  path: string,
  projectDir: string,
): Relations {
  // Documents link to each other all the time, so a link to one says nothing.
  const isDocument = documents.some((document) => document.path === path);
  const ties = isDocument ? [] : tiesOf(indexed, path, projectDir);
  // Until all are indexed, the closest of those so far may be far off.
  const isComplete = documents.every(({ profile, fault }) => profile || fault);
  const weakest = Math.max(STRONG, (ties[0]?.strength ?? 0) - CLOSE);
  const close = ties.filter(({ strength }) => isComplete && strength >= weakest);
  return {
    related: close.slice(0, MOST_RELATED),
    near: ties.map(({ document }) => document.path),
  };
}

/** The documents that are about the file at `path` or its folder, the closest first. */
function tiesOf(documents: readonly Indexed[], path: string, projectDir: string): Tie[] {
  const collection = collectionOf(documents);
  const ties: Tie[] = [];

  function tieByMention(name: string, strength: number, counts: ArrayLike<number>): void {
    const found = documents
      .map((document, at) => ({ document, count: counts[at] ?? 0 }))
      .filter(({ document, count }) => count > 0 && !HISTORY.test(document.file.name))
      .sort((one, other) => other.count - one.count);
    const leastCount = found.length > MOST_SHARERS ? 2 * (found[1]?.count ?? 0) : 0;
    for (const { document, count } of found.filter((each) => each.count >= leastCount)) {
      const isListed = document.profile.mentions.fileCount > MOST_FILES && count <= IN_PASSING;
      const tieBreak = Math.min(count, 9) / 100;
      const reason = `it mentions ${name}`;
      ties.push({ document, strength: isListed ? WEAK : strength + tieBreak, reason });
    }
  }

  function tieByName(named: readonly Indexed[], strength: number, reason: string): void {
    if (named.length > MOST_SHARERS) return;
    for (const document of named) {
      if (!HISTORY.test(posix.dirname(document.file.name)))
        ties.push({ document, strength, reason });
    }
  }

  const parts = path.split('/');
  for (const [name, strength] of spellingsOf(parts, projectDir)) {
    tieByMention(
      name,
      strength,
      documents.map(({ profile }) => profile.mentions.countOf(name)),
    );
  }
  // A document that speaks of `RateLimiter` is about rate_limiter.py.
  const fileName = withoutEnding(parts.at(-1) ?? '');
  const words = phraseOf(fileName);
  if (words.length > 1 && !words.includes(compoundOf(fileName))) {
    tieByMention(fileName, STRONG, collection.spread(compoundOf(fileName)).counts);
  }
  for (const name of parts.filter((part) => !isLayout(part))) {
    const isFile = name === parts.at(-1);
    const { found } = collection.spread(compoundOf(name));
    const isEverywhere = found >= Math.max(EVERYWHERE.least, documents.length * EVERYWHERE.share);
    if (isEverywhere && !isFile) continue;
    const places = collection.named.get(termsIn(withoutEnding(name))[0] ?? '');
    const named = documents.filter((_, at) => places?.has(at));
    const namesakes = named.filter(({ file }) => subjectOf(file.name) === lettersOf(name));
    tieByName(namesakes, STRONG + Number(isFile && isTelling(name)), `it is named after ${name}`);
    if (isTelling(name)) tieByName(named, WEAK, `it is on the subject of ${name}`);
  }

  ties.sort((one, other) => other.strength - one.strength);
  return ties.filter((tie) => tie === ties.find(({ document }) => document === tie.document));
}

/** A name without its number, punctuation, plural and ending. */
const lettersOf = (name: string): string =>
  withoutEnding(name)
    .toLowerCase()
    .replace(/^\d+[-_ ]+|[^\p{L}\p{N}]|s$/gu, '');

/** A document's file name, or its folder's where the file name says nothing. */
function subjectOf(name: string): string {
  const saysNothing = /^(?:context|index|readme|skill|patterns)(?:\.|$)/i;
  return lettersOf(name.split('/').findLast((part) => !saysNothing.test(part)) ?? '');
}

/** The ways in which a document may write the file or a folder above it, each with its strength. */
function* spellingsOf(
  parts: readonly string[],
  projectDir: string,
): Generator<[name: string, strength: number]> {
  for (let end = parts.length; end > 0; end--) {
    const isFile = end === parts.length;
    for (let start = 0; start < end; start++) {
      const names = parts.slice(start, end);
      const name = names.join('/');
      const isWhole = start === 0;
      const hasFolder = names.length > 1;
      const saysNothing = names.every(isLayout) && !(isFile && isWhole && hasFolder);
      // If the project has a file at the shortened path, a document that writes it means that file.
      if (saysNothing || (!isWhole && existsSync(join(projectDir, name)))) continue;

      const isPath = isWhole || hasFolder;
      const spelling = isFile || hasFolder ? name : `${name}/`;
      // A file says more than a folder, and a deeper folder more than one above it.
      const bonus = isFile ? (isPath ? 1 : 0.5) : end / 10;
      yield [spelling, isPath || isTelling(name) ? STRONG + bonus : WEAK];
      // An import leaves out the ending.
      if (isFile && hasFolder) yield [name.replace(/\.\w+$/, ''), STRONG + 0.5];
    }
  }
}
