import type { Profile } from './profile.js';
import type { Query, Word } from './query.js';
import { rarityOf, type Spread, spreadOf } from './spread.js';
import { weightOf } from './words.js';

/** Signs that a document fits a prompt, each on a scale that holds for any size of directory. */
export interface Evidence {
  /** How much of the prompt its best passage covers. */
  passage: number;
  /** How much of all use of the prompt's words is in this document. */
  ownership: number;
  /** How completely the prompt says one of its names. */
  name: number;
  /** How much of the prompt its first lines cover. */
  opening: number;
  /** How typical of it the prompt's second most typical word is. One such word may be meant in another sense. */
  support: number;
  /** The logarithm of its share of all documents' scores: 0 when it stands alone. */
  lead: number;
  /** The part of the prompt that no document knows. */
  foreign: number;
  /** The logarithm of how many such words there are. A long prompt brings names of its own, and is no less apt. */
  strangers: number;
  /** The logarithm of the number of documents, since more of them make more chance matches. */
  crowd: number;
}

export interface Match {
  /** The profile's place in the list. */
  at: number;
  evidence: Evidence;
  /** Indexes of its passages that match, best first. */
  passages: number[];
  /** The prompt's words that it has, as written. */
  words: string[];
  /** All that it has of the prompt is one word, said in passing. */
  isThin: boolean;
}

const SHORTLIST = 24;
/** The weights know nothing of directories much smaller or larger than those they were fitted on. */
const CROWD = { least: 8, most: 128 };
const TYPICAL_PASSAGE = 60;
/** Added to a document's length, so that not every word of a very short one looks typical of it. */
const LENGTH_PADDING = 200;
/** Fewer uses than a heading counts for. */
const IN_PASSING = 3;

const sum = <T>(items: readonly T[], value: (item: T) => number): number =>
  items.reduce((total, item) => total + value(item), 0);
const saturate = (count: number, half: number): number => count / (count + half);

type Named = ReadonlyMap<string, ReadonlySet<number>>;

let last: { profiles: readonly Profile[]; named: Named } | undefined;

/** The documents that each term names, by their place in the list. It is made again only when a document changes. */
export function namesOf(profiles: readonly Profile[]): Named {
  if (last?.profiles.length === profiles.length && last.profiles.every((each, at) => each === profiles[at]))
    return last.named;
  const named = new Map<string, Set<number>>();
  for (const [at, { names }] of profiles.entries()) {
    for (const term of names.flat()) named.set(term, (named.get(term) ?? new Set<number>()).add(at));
  }
  last = { profiles, named };
  return named;
}

/** One prompt against all documents. */
export class Search {
  readonly #spreads = new Map<string, Spread>();
  readonly #averageLength: number;
  readonly #passageCount: number;
  /** BM25 of each whole document. */
  readonly scores: Float64Array;

  constructor(
    private readonly profiles: readonly Profile[],
    private readonly named: Named,
    private readonly query: Query,
  ) {
    this.scores = new Float64Array(profiles.length);
    this.#averageLength = sum(profiles, ({ length }) => length) / profiles.length || 1;
    this.#passageCount = sum(profiles, ({ passages }) => passages.length);
  }

  /** Adds one of the query's words to `scores`. A word counts once, in its best sense. */
  score(word: Word): void {
    const { profiles } = this;

    const best = new Float64Array(profiles.length);
    for (const { term, closeness } of word.senses) {
      const { counts, rarity } = this.#spread(term);
      const weight = closeness * weightOf(term) * rarity;
      const named = this.named.get(term);
      profiles.forEach(({ length }, at) => {
        if (!counts[at]) return;
        const density = counts[at] / (0.8 + (1.2 * length) / this.#averageLength) + (named?.has(at) ? 4 : 0);
        best[at] = Math.max(best[at] ?? 0, weight * saturate(density, 1));
      });
    }
    best.forEach((score, at) => {
      this.scores[at] = (this.scores[at] ?? 0) + score;
    });
  }

  /** A close look at the documents with the best `scores`, and at those in `also`. */
  matches(also: readonly number[]): Match[] {
    const { words } = this.query;
    const scoreAt = (at: number): number => this.scores[at] ?? 0;
    const leaders = (places: readonly number[]): number[] =>
      places.toSorted((a, b) => scoreAt(b) - scoreAt(a)).slice(0, SHORTLIST);
    const shortlist = new Set([...leaders([...this.scores.keys()].filter(scoreAt)), ...also]);
    const scale = Math.sqrt(1 + sum(words, ({ term }) => weightOf(term) * this.#spread(term).rarity));
    const unknown = words.filter(({ senses }) => senses.every(({ term }) => this.#spread(term).total === 0));
    const foreign = sum(unknown, ({ term }) => weightOf(term)) / (0.5 + sum(words, ({ term }) => weightOf(term)));
    const strangers = Math.log1p(unknown.filter(({ term }) => weightOf(term) === 1).length);

    const examined = [...shortlist].map((at) => {
      const passages = this.#passages(at);
      const best = passages[0]?.[1] ?? 0;
      return { at, passages, best, odds: Math.exp((4 * (scoreAt(at) + best)) / scale) };
    });
    const allOdds = sum(examined, ({ odds }) => odds);
    return examined.map(({ at, passages, best, odds }) => {
      const ownerships = words.map((word) => this.#ownership(word, at));
      return {
        at,
        passages: passages.filter(([, score]) => score >= best / 2).map(([index]) => index),
        words: [...new Set(words.filter((_, index) => ownerships[index]).map(({ written }) => written))],
        isThin: this.#isThin(at),
        evidence: {
          passage: best / scale,
          ownership: sum(ownerships, Number) / scale,
          name: this.#name(at) / scale,
          opening: this.#opening(at) / scale,
          support: words.map((word) => this.#typicality(word, at)).sort((a, b) => b - a)[1] ?? 0,
          lead: Math.log(odds / allOdds),
          foreign,
          strangers,
          crowd: Math.log(Math.min(Math.max(this.profiles.length, CROWD.least), CROWD.most)),
        },
      };
    });
  }

  #spread(term: string): Spread {
    const spread = this.#spreads.get(term) ?? spreadOf(term, this.profiles, this.#passageCount);
    this.#spreads.set(term, spread);
    return spread;
  }

  /** BM25 of each passage that has a word, best first. The document's names count in all of them. */
  #passages(at: number): [index: number, score: number][] {
    const profile = this.profiles[at];
    const scores = new Map<number, number>();
    let everywhere = 0;
    for (const { senses } of this.query.words) {
      const gains = new Map<number, number>();
      let fromName = 0;
      for (const { term, closeness } of senses) {
        const { hash, rarity } = this.#spread(term);
        const weight = closeness * weightOf(term) * rarity;
        const bonus = this.named.get(term)?.has(at) ? 1 : 0;
        fromName = Math.max(fromName, weight * saturate(bonus, 0.6));
        profile?.postings.each(hash, (index, count) => {
          const half = 0.3 + (0.3 * (profile.passages[index]?.length ?? 0)) / TYPICAL_PASSAGE;
          gains.set(index, Math.max(gains.get(index) ?? 0, weight * saturate(count + bonus, half)));
        });
      }
      everywhere += fromName;
      for (const [index, gain] of gains) scores.set(index, (scores.get(index) ?? 0) + Math.max(0, gain - fromName));
    }
    const ranked = [...scores].sort((a, b) => b[1] - a[1]);
    return ranked.map(([index, score]) => [index, score + everywhere]);
  }

  #ownership({ senses }: Word, at: number): number {
    return Math.max(
      ...senses.map(({ term, closeness }) => {
        const { counts, total } = this.#spread(term);
        return (closeness * weightOf(term) * (counts[at] ?? 0)) / (total + 2);
      }),
    );
  }

  #opening(at: number): number {
    return sum(this.query.words, ({ term }) => {
      const { hash, rarity } = this.#spread(term);
      return this.profiles[at]?.opening.includes(hash) ? weightOf(term) * rarity : 0;
    });
  }

  /** The logarithm of how much denser a word is in this document than in the others, less where it has few uses. */
  #typicality({ senses }: Word, at: number): number {
    const length = (this.profiles[at]?.length ?? 0) + LENGTH_PADDING;
    return Math.max(
      ...senses.map(({ term, closeness }) => {
        const { counts, total } = this.#spread(term);
        const count = counts[at] ?? 0;
        const elsewhere = (total - count + 1) / (this.#averageLength * this.profiles.length);
        return closeness * weightOf(term) * Math.max(0, Math.log(count / length / elsewhere)) * saturate(count, 3);
      }),
    );
  }

  #isThin(at: number): boolean {
    const uses = this.query.words
      .map(({ senses }) => sum(senses, ({ term }) => (weightOf(term) < 1 ? 0 : (this.#spread(term).counts[at] ?? 0))))
      .filter((count) => count > 0);
    return uses.length < 2 && sum(uses, Number) < IN_PASSING;
  }

  #name(at: number): number {
    const senses = this.query.words.flatMap((word) => word.senses).filter(({ term }) => this.named.get(term)?.has(at));
    const said = (term: string): number =>
      Math.max(0, ...senses.map((each) => (each.term === term ? each.closeness : 0)));
    const worth = (term: string): number =>
      weightOf(term) * rarityOf(this.named.get(term)?.size ?? 0, this.profiles.length);
    const coverage = (name: readonly string[]): number =>
      sum(name, (term) => worth(term) * said(term)) / Math.max(1, sum(name, worth));
    return Math.max(0, ...(this.profiles[at]?.names ?? []).map(coverage));
  }
}
