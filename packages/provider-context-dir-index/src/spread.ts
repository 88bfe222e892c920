import type { Profile } from './profile.js';
import { hashOf } from './words.js';

/** Where one term occurs. */
export interface Spread {
  hash: number;
  /** Its uses in each document. */
  counts: Float32Array;
  total: number;
  /** From 0.1 for a term that is everywhere to 1. */
  rarity: number;
}

export const rarityOf = (found: number, among: number): number =>
  Math.log((among + 1) / (found || 1)) / Math.log(among + 1);

export function spreadOf(term: string, profiles: readonly Profile[], passageCount: number): Spread {
  const hash = hashOf(term);
  const counts = new Float32Array(profiles.length);
  const found = { documents: 0, passages: 0, total: 0 };
  const add = (_: number, count: number): void => {
    found.passages++;
    found.total += count;
  };
  profiles.forEach(({ postings }, at) => {
    const before = found.total;
    postings.each(hash, add);
    counts[at] = found.total - before;
    if (found.total > before) found.documents++;
  });
  // By documents alone, a few long ones that mention everything would make every term look common.
  const rarity = (rarityOf(found.documents, profiles.length) + rarityOf(found.passages, passageCount)) / 2;
  return { hash, counts, total: found.total, rarity: 0.1 + 0.9 * rarity };
}
