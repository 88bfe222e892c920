import { type Collection, rarityOf } from './collection.js';
import type { Query } from './query.js';
import { sum } from './sum.js';
import { isCommon, weightOf } from './words.js';

/** Signs from what a document declares: its keywords, its situations and its description. */
export interface CueEvidence {
  /** How much of the prompt they cover together. */
  declared: number;
  /** How much of the prompt its best situation covers. */
  situation: number;
  /** How often they have two neighbouring words of the prompt. */
  neighbours: number;
  /** How telling the best of its keywords in the prompt is. */
  keyword: number;
  /** 1 if the prompt has a keyword of several words. */
  phrase: number;
}

/** What it says for a document that it declares this term: less, the more documents use or declare it. */
export function cueWorth(term: string, collection: Collection): number {
  const { cued, rarity } = collection.spread(term);
  return (weightOf(term) * (rarity + rarityOf(cued.size, collection.profiles.length))) / 2;
}

export function cueEvidence(collection: Collection, query: Query, at: number, scale: number): CueEvidence {
  const { words, mentioned } = query;
  const situations = new Map<number, number>();
  let declared = 0;
  for (const { senses } of words) {
    const gains = new Map<number, number>();
    for (const { term, closeness } of senses) {
      const { hash, cued } = collection.spread(term);
      if (!cued.has(at)) continue;
      const gain = closeness * cueWorth(term, collection);
      collection.profiles[at]?.cues.each(hash, (cue) => gains.set(cue, Math.max(gains.get(cue) ?? 0, gain)));
    }
    declared += Math.max(0, ...gains.values());
    for (const [cue, gain] of gains) if (cue > 0) situations.set(cue, (situations.get(cue) ?? 0) + gain);
  }
  const isCued = words.map(({ term }) => collection.spread(term).cued.has(at));
  const keywords = mentioned.filter(({ label, places }) => label.kind === 'keyword' && places.has(at));
  const worth = (word: string): number => collection.spread(word).rarity * weightOf(word) * (isCommon(word) ? 0.5 : 1);
  const worths = keywords.map(
    ({ label, places }) => rarityOf(places.size, collection.profiles.length) * Math.min(1.5, sum(label.words, worth)),
  );
  return {
    declared: declared / scale,
    situation: Math.max(0, ...situations.values()) / scale,
    neighbours: Math.sqrt(isCued.filter((is, index) => is && isCued[index + 1]).length),
    keyword: Math.max(0, ...worths),
    phrase: Number(keywords.some(({ label }) => label.words.length > 1)),
  };
}
