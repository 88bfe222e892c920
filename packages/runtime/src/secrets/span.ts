// Places in a text: where a secret lies, where the text was cut, and what a reader doesn't see.

/** Where a secret starts, and where the text after it does. */
export type Span = readonly [start: number, end: number];

export type Finder = (text: string) => Span[];

export const ELLIPSIS = /…|\.{3}/.source;

/**
 * What follows a place where someone has cut a text: its end, an ellipsis, or a note such as
 * `[truncated]`.
 */
export const CUT = `\\s{0,3}(?:$|${ELLIPSIS}|[[(<](?:${ELLIPSIS}|[Tt]runc|TRUNC|cut|clip|snip|\\+?\\d{1,12} (?:more|char|byte)))`;

const cut = new RegExp(CUT, 'y');

/** It is `marked` where the text says that it was cut, and `possible` where it just ends. */
export type Cut = 'marked' | 'possible' | undefined;

export function cutAt(text: string, at: number): Cut {
  cut.lastIndex = at;
  const sign = cut.exec(text)?.[0];
  if (sign === undefined) return undefined;
  return sign.trim() ? 'marked' : 'possible';
}

/**
 * Colour codes, as they are or escaped, and the characters that are dropped before anyone reads the
 * text.
 */
const UNSEEN =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
  /(?:\x1b|\\u001[bB]|\\x1[bB]|\\033|\\e)\[[\d;:?]{0,40}[A-Za-z]|[\0-\x08\v\f\x0e-\x1f\x7f-\x9f\u200b\u2060-\u2069\ufeff\u202a-\u202e]|\udb40[\udc00-\udc7f]/g;

/**
 * Also finds a secret that has such codes in it, as where `grep` or a diff colours a part of it.
 */
export function findThroughUnseen(text: string, find: Finder): Span[] {
  /** Each code's place in the text without codes, and how many characters were dropped so far. */
  const codes: [at: number, dropped: number][] = [];
  let dropped = 0;
  const seen = text.replace(UNSEEN, (code, at: number) => {
    codes.push([at - dropped, dropped + code.length]);
    dropped += code.length;
    return '';
  });
  if (codes.length === 0) return find(text);

  /** Turns a place in the seen text into one in the whole text, by a binary search of the codes. */
  function original(index: number): number {
    let low = 0;
    let high = codes.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((codes[middle]?.[0] ?? 0) <= index) low = middle + 1;
      else high = middle;
    }
    return index + (codes[low - 1]?.[1] ?? 0);
  }
  return [
    ...find(text),
    ...find(seen).map(([start, end]): Span => [original(start), original(end - 1) + 1]),
  ];
}
