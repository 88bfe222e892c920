import { createHash } from 'node:crypto';

export interface Random {
  /** Nothing, if there are no items. */
  pick<Item>(items: readonly Item[]): Item | undefined;
  shuffle<Item>(items: readonly Item[]): Item[];
}

/** The same labels give the same sequence, on any machine. */
export function seeded(...labels: (string | number)[]): Random {
  let draws = 0;
  const next = (): number =>
    createHash('sha256')
      .update(`${labels.join('/')}/${draws++}`)
      .digest()
      .readUInt32BE();
  return {
    pick: (items) => items[next() % items.length],
    shuffle: (items) =>
      items
        .map((item) => ({ item, key: next() }))
        .sort((a, b) => a.key - b.key)
        .map(({ item }) => item),
  };
}
