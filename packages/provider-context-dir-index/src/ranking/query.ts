import { SUBJECTS } from './lexicon.js';
import { languageOf, prefixOf, subjectTokens, termsIn, termsOf, tokensOf } from './words.js';

/** A term under which a document may speak of a word. */
export interface Sense {
  term: string;
  /** 1 for the word itself, and less for a related one. */
  closeness: number;
}

/** A word of the prompt. */
export interface Word {
  written: string;
  term: string;
  senses: Sense[];
}

const MOST_WORDS = 80;
/** The closeness of another name for the same subject. */
const SYNONYM = 0.8;
/** The closeness of a subject's name to a word that only hints at that subject. */
const POINTER = 0.5;

/** For each term, the names of the subjects that it names or points to. */
const related = new Map<string, Sense[]>();
for (const line of SUBJECTS.split('\n')) {
  const [names = [], pointers = []] = line.split('<').map((part) => [...new Set(termsIn(part))]);
  for (const from of [...names, ...pointers]) {
    const closeness = names.includes(from) ? SYNONYM : POINTER;
    const senses = names.map((term) => ({ term, closeness }));
    related.set(from, [...(related.get(from) ?? []), ...senses]);
  }
}

/** The prompt's words that can name a subject. `isForeign` says the documents aren't English. */
export function wordsIn(prompt: string, isForeign: boolean): Word[] {
  const byTerm = new Map<string, string>();
  for (const written of subjectTokens(prompt, languageOf(tokensOf(prompt)))) {
    for (const term of termsOf(written)) byTerm.set(term, byTerm.get(term) ?? written);
  }
  // Each related term goes to one word only, so that three hints at a subject count as one match.
  const claimed = new Set(byTerm.keys());
  /** Of a very long prompt, only the first and the last words are kept. */
  const isAtEnd = (_: unknown, at: number): boolean =>
    at < MOST_WORDS / 2 || at >= byTerm.size - MOST_WORDS / 2;

  return [...byTerm].filter(isAtEnd).map(([term, written]) => {
    const others = (related.get(term) ?? []).filter((sense) => !claimed.has(sense.term));
    for (const sense of others) claimed.add(sense.term);
    const isInflected = isForeign || /[^ -~]/.test(term);
    const prefix = prefixOf(term);
    if (isInflected && prefix !== term) others.push({ term: prefix, closeness: SYNONYM });
    return { written, term, senses: [{ term, closeness: 1 }, ...others] };
  });
}
