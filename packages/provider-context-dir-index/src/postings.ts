const PASSAGE = 2 ** 7;
const TERM = 2 ** 23;

/**
 * How often each term occurs in each passage of one document, in eight bytes a pair: a double holds 30 bits of hash,
 * 16 of passage and 7 of half counts exactly. Having no table across documents keeps a change to one of them local.
 */
export class Postings {
  static readonly MOST_PASSAGES = TERM / PASSAGE;

  static entry(hash: number, passage: number, count: number): number {
    return hash * TERM + passage * PASSAGE + Math.min(count * 2, PASSAGE - 1);
  }

  readonly #entries: Float64Array;

  constructor(entries: readonly number[]) {
    this.#entries = new Float64Array(entries).sort();
  }

  each(hash: number, visit: (passage: number, count: number) => void): void {
    const entries = this.#entries;
    const start = hash * TERM;
    let low = 0;
    for (let high = entries.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((entries[middle] ?? 0) < start) low = middle + 1;
      else high = middle;
    }
    for (; low < entries.length; low++) {
      const rest = (entries[low] ?? 0) - start;
      if (rest >= TERM) return;
      visit(rest >>> 7, (rest & (PASSAGE - 1)) / 2);
    }
  }
}
