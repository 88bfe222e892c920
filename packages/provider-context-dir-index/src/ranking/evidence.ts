// Looks closely at one document, for signs that it fits the prompt.
import { type Collection, LONGEST, rarityOf, saturate, sum } from './collection.js';
import type { Profile } from './profile.js';
import type { Word } from './query.js';
import { hashOf, weightOf } from './words.js';

/** The signs that a document fits. Their scales do not depend on the number of documents. */
export interface Evidence {
  /** How much of the prompt the document's best passage covers. */
  passage: number;
  /** How completely the prompt says one of its names. */
  name: number;
  /** How much of the prompt its first lines cover. */
  opening: number;
  /**
   * Each word of the prompt is rated by how typical it is of the document. This is the second
   * highest rating, because a single typical word may be chance.
   */
  support: number;
  /** 1 if it has fewer than two of the prompt's telling words, which are those not generic. */
  lone: number;
  /** The square root of how many pairs of neighbouring words in the prompt it declares. */
  neighbours: number;
  /** The square root of how many of its keywords the prompt has. */
  keywords: number;
  /** The logarithm of its share of all the documents' odds. It is 0 when it has no rival. */
  lead: number;
  /** The part of the prompt that no document has. */
  unknown: number;
  /** The same for words in Latin letters. In other scripts, a known word is often not matched. */
  unknownLatin: number;
  /** The logarithm of how many words are unknown. A long prompt brings names of its own. */
  unknownCount: number;
  /** The part of the prompt that no document declares. */
  undeclared: number;
  /** The logarithm of the number of documents, since more of them make more chance matches. */
  crowd: number;
  /** The logarithm of how far it exceeds `LONGEST`. A huge document may fit by chance. */
  bulk: number;
}

export interface Match {
  /** The indexes of the document's passages that match, best first. */
  passages: number[];
  /** The prompt's words that it has, as they are written. */
  words: string[];
  /** Whether all that it has of the prompt is one word, said in passing. */
  isThin: boolean;
  /** `lead` and `keywords` are added later, because they depend on more than its text. */
  evidence: Omit<Evidence, 'lead' | 'keywords'>;
}

/** The weights were not fitted on folders that are much smaller or larger. */
const CROWD = { least: 8, most: 128 };
const TYPICAL_PASSAGE = 60;
/** Added to a document's length, so that not every word of a very short one looks typical of it. */
const LENGTH_PADDING = 200;
/** A word is said in passing if it has fewer uses than one heading counts for. */
const IN_PASSING = 3;
/** The smallest count that a use can have, which is that of a use in a code block. */
const ONE_USE = 0.5;
/** In a huge document, how typical a word is rated when only one passage has it. */
const CONFINED = 3;

const weigh = (words: readonly Word[]): number => sum(words.map(({ term }) => weightOf(term)));
const isTelling = ({ term }: Word): boolean => weightOf(term) === 1;

/** How strongly a match of this term suggests that a document fits. */
const worthOf = (collection: Collection, term: string): number =>
  weightOf(term) * collection.spread(term).rarity;

/** A word counts once, in the sense for which `measure` is highest. */
const bestSenseOf = ({ senses }: Word, measure: (term: string) => number): number =>
  Math.max(...senses.map(({ term, closeness }) => closeness * measure(term)));

/** What scores are divided by, so that those of short and long prompts can be compared. */
export const scaleOf = (collection: Collection, words: readonly Word[]): number =>
  Math.sqrt(1 + sum(words.map(({ term }) => worthOf(collection, term))));

export function examine(
  collection: Collection,
  words: readonly Word[],
  profile: Profile,
  at: number,
): Match {
  const { profiles, named } = collection;
  const scale = scaleOf(collection, words);
  const usesOf = (term: string): number => collection.spread(term).counts[at] ?? 0;
  /** The words that the prompt and the document have in common. */
  const shared = words.filter(({ senses }) => senses.some(({ term }) => usesOf(term) > 0));
  const telling = shared.filter(isTelling);
  const tellingUses = telling.flatMap(({ senses }) => senses.map(({ term }) => usesOf(term)));
  const bulk = Math.max(0, Math.log(profile.length / LONGEST));

  const gainsByWord = new Map(
    shared.map((word) => [word, passageGains(collection, word, profile)]),
  );
  const scores = new Map<number, number>();
  for (const gains of gainsByWord.values()) {
    for (const [passage, gain] of gains) scores.set(passage, (scores.get(passage) ?? 0) + gain);
  }
  const ranked = [...scores].sort((one, other) => other[1] - one[1]);
  const [bestPassage = 0, bestScore = 0] = ranked[0] ?? [];

  const wordsNotFound = (isFound: (term: string, word: Word) => unknown): Word[] =>
    words.filter((word) => !word.senses.some(({ term }) => isFound(term, word)));
  const shareOf = (some: readonly Word[]): number => weigh(some) / (0.5 + weigh(words));

  /** A huge document has nearly every word somewhere, so only its best passage counts here. */
  const isKnown = (term: string, word: Word): unknown =>
    collection.spread(term).total - (bulk > 0 ? usesOf(term) : 0) >= ONE_USE ||
    gainsByWord.get(word)?.has(bestPassage);

  /** The logarithm of how much denser the word is here than elsewhere. Few uses lower it. */
  const typicalityOf = (word: Word): number => {
    const gains = gainsByWord.get(word);
    if (bulk > 0)
      return gains?.has(bestPassage) ? (CONFINED * weightOf(word.term)) / gains.size : 0;
    return bestSenseOf(word, (term) => {
      const uses = usesOf(term);
      const here = uses / (profile.length + LENGTH_PADDING);
      const allLengths = collection.averageLength * profiles.length;
      const elsewhere = (collection.spread(term).total - uses + 1) / allLengths;
      return weightOf(term) * Math.max(0, Math.log(here / elsewhere)) * saturate(uses, 3);
    });
  };

  const coverageOf = (name: readonly string[]): number => {
    const worth = (term: string): number =>
      weightOf(term) * rarityOf(named.get(term)?.size ?? 0, profiles.length);
    const said = (part: string): number =>
      Math.max(0, ...shared.map((word) => bestSenseOf(word, (term) => Number(term === part))));
    return sum(name.map((term) => worth(term) * said(term))) / Math.max(1, sum(name.map(worth)));
  };

  const unknown = wordsNotFound(isKnown);
  const undeclared = wordsNotFound((term) => collection.spread(term).declaring.size);
  const inOpening = shared.filter(({ term }) => profile.opening.includes(hashOf(term)));
  const isDeclared = words.map(({ term }) => collection.spread(term).declaring.has(at));
  const declaredPairs = isDeclared.filter((is, index) => is && isDeclared[index + 1]);
  const typicalities = shared.map(typicalityOf).sort((one, other) => other - one);
  return {
    passages: ranked.filter(([, score]) => score >= bestScore / 2).map(([passage]) => passage),
    words: [...new Set(shared.map(({ written }) => written))],
    isThin: bulk === 0 && telling.length < 2 && sum(tellingUses) < IN_PASSING,
    evidence: {
      passage: bestScore / scale,
      name: Math.max(...profile.names.map(coverageOf)) / scale,
      opening: sum(inOpening.map(({ term }) => worthOf(collection, term))) / scale,
      support: typicalities[1] ?? 0,
      lone: Number(telling.length < 2),
      neighbours: Math.sqrt(declaredPairs.length),
      unknown: shareOf(unknown),
      unknownLatin: shareOf(unknown.filter(({ term }) => !/[^ -~]/.test(term))),
      unknownCount: Math.log1p(unknown.filter(isTelling).length),
      undeclared: shareOf(undeclared),
      crowd: Math.log(Math.min(Math.max(profiles.length, CROWD.least), CROWD.most)),
      bulk,
    },
  };
}

/** Gives the word's BM25 score in each passage that has it or a related term. The best counts. */
function passageGains(
  collection: Collection,
  { senses }: Word,
  { postings, passages }: Profile,
): Map<number, number> {
  const gains = new Map<number, number>();
  for (const { term, closeness } of senses) {
    postings.each(collection.spread(term).hash, (passage, count) => {
      const half = 0.3 + (0.3 * (passages[passage]?.length ?? 0)) / TYPICAL_PASSAGE;
      const gain = closeness * worthOf(collection, term) * saturate(count, half);
      gains.set(passage, Math.max(gains.get(passage) ?? 0, gain));
    });
  }
  return gains;
}
