// The statistics of all documents, and a quick score that finds the few worth a close look.

import { isPauseDue, pause } from '../pace.js';
import type { Profile } from './profile.js';
import type { Word } from './query.js';
import { hashOf, weightOf } from './words.js';

/** How one term is spread over the documents. In the ranking, `at` is a document's index. */
export interface Spread {
  hash: number;
  /** Its uses in each document. */
  counts: Float32Array;
  /** How many documents have it. */
  found: number;
  /** Its uses in all documents. */
  total: number;
  /** From 0.1 for a term that is everywhere, to 1. */
  rarity: number;
  /** The documents that have it in their keywords, `Read when:` line or description. */
  declaring: Set<number>;
}

/**
 * A length in terms, which is about 100 KB. The counts of a longer document are scaled down to this
 * length, or it would be the best match for every word.
 */
export const LONGEST = 10_000;
/** Prompts repeat their words, so spreads are remembered until they hold this many counts. */
const MOST_REMEMBERED_COUNTS = 500_000;

export const sum = (values: readonly number[]): number =>
  values.reduce((total, value) => total + value, 0);

export const rarityOf = (found: number, among: number): number =>
  Math.log((among + 1) / Math.max(found, 1)) / Math.log(among + 1);

const sampleShareOf = ({ length }: Profile): number => Math.min(1, LONGEST / length);

let latest: Collection | undefined;

/** Gives the statistics of all the documents. They are made again only when a document changes. */
export function collectionOf(documents: readonly { profile: Profile }[]): Collection {
  const profiles = documents.map(({ profile }) => profile);
  const isSame =
    latest?.profiles.length === profiles.length &&
    latest.profiles.every((each, at) => each === profiles[at]);
  if (!latest || !isSame) latest = new Collection(profiles);
  latest.trim();
  return latest;
}

export class Collection {
  /** For each term, the documents that have it in one of their names. */
  readonly named = new Map<string, Set<number>>();
  readonly lengths: number[];
  readonly averageLength: number;
  /** Whether over a quarter of the documents are in another language than English. */
  readonly isForeign: boolean;
  readonly #passageCount: number;
  readonly #spreads = new Map<string, Spread>();

  constructor(readonly profiles: readonly Profile[]) {
    this.lengths = profiles.map(({ length }) => Math.min(length, LONGEST));
    this.averageLength = sum(this.lengths) / profiles.length || 1;
    this.isForeign = profiles.filter(({ isForeign }) => isForeign).length * 4 > profiles.length;
    this.#passageCount = sum(profiles.map((each) => each.passages.length * sampleShareOf(each)));
    for (const [at, { names }] of profiles.entries()) {
      for (const term of names.flat()) {
        this.named.set(term, (this.named.get(term) ?? new Set<number>()).add(at));
      }
    }
  }

  spread(term: string): Spread {
    const spread = this.#spreads.get(term) ?? this.#spreadOf(hashOf(term));
    this.#spreads.set(term, spread);
    return spread;
  }

  /**
   * Forgets the spreads if they take too much memory. Call it only between prompts, since one
   * prompt asks for the same terms again and again.
   */
  trim(): void {
    // A spread takes some room of its own, however few the documents are.
    const counts = this.#spreads.size * (this.profiles.length + 100);
    if (counts > MOST_REMEMBERED_COUNTS) this.#spreads.clear();
  }

  #spreadOf(hash: number): Spread {
    const { profiles } = this;
    const counts = new Float32Array(profiles.length);
    const declaring = new Set<number>();
    let found = 0;
    let total = 0;
    let passages = 0;
    profiles.forEach((profile, at) => {
      const share = sampleShareOf(profile);
      let uses = 0;
      profile.postings.each(hash, (_, count) => {
        uses += count * share;
        passages += share;
      });
      if (uses === 0) return;
      counts[at] = uses;
      total += uses;
      found++;
      if (profile.declared.has(hash)) declaring.add(at);
    });
    // Rarity among passages counts too. If only documents were counted, a few long ones that
    // mention everything would make every term look common.
    const rarities = rarityOf(found, profiles.length) + rarityOf(passages, this.#passageCount);
    return { hash, counts, found, total, rarity: 0.1 + 0.45 * rarities, declaring };
  }
}

/** Rises from 0 towards 1, and is halfway there when `count` is `half`. */
export const saturate = (count: number, half: number): number => count / (count + half);

/** Gives each document's BM25 score, plus a bonus for each word of the prompt that it declares. */
export async function scoreAll(collection: Collection, words: readonly Word[]): Promise<number[]> {
  const { lengths, averageLength } = collection;
  let scores = lengths.map(() => 0);
  for (const { senses } of words) {
    const gains = new Float64Array(lengths.length);
    for (const { term, closeness } of senses) {
      const { counts, rarity, declaring } = collection.spread(term);
      const weight = closeness * weightOf(term);
      const forDeclaring = (rarity + rarityOf(declaring.size, lengths.length)) / 2;
      counts.forEach((count, at) => {
        if (count === 0) return;
        const half = 0.8 + (1.2 * (lengths[at] ?? 0)) / averageLength;
        const gain = rarity * saturate(count, half) + (declaring.has(at) ? forDeclaring : 0);
        gains[at] = Math.max(gains[at] ?? 0, weight * gain);
      });
    }
    scores = scores.map((score, at) => score + (gains[at] ?? 0));
    if (isPauseDue()) await pause();
  }
  return scores;
}
