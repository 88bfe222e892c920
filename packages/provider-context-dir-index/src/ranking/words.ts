// A token is a word or an identifier as it is written. A term is what it is searched by.
import { stemmer } from 'stemmer';
import {
  ces,
  deu,
  fra,
  ind,
  ita,
  kor,
  nld,
  pol,
  porBr,
  rus,
  spa,
  swe,
  tha,
  tur,
  ukr,
  zho,
} from 'stopword';
import { COMMON, FALSE_FRIENDS, FILLER, GENERIC } from './lexicon.js';

/**
 * The scripts that put no spaces between words, as the inside of a character class. Korean is among
 * them because it joins its particles to its words.
 */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}`;

/** A run of letters of one script. Hiragana is left out, because it is nearly all grammar. */
const RUNS = /\p{scx=Han}+|[\p{sc=Kana}ー]+|\p{sc=Hang}+|[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmr}]+/gu;
/** The library's Chinese stop words are all single characters, so these longer ones are added. */
const CHINESE_GRAMMAR = '我们 我的 这个 一个 一下 可以 什么 怎么 如何 需要 没有'.split(' ');
const UNSPACED_STOP_WORDS = new Set([...kor, ...tha, ...zho, ...CHINESE_GRAMMAR]);

let segmenter: Intl.Segmenter | undefined;

const unspacedTerms = (token: string): string[] =>
  (token.match(RUNS) ?? []).flatMap(wordsOf).filter((word) => !UNSPACED_STOP_WORDS.has(word));

function wordsOf(run: string): string[] {
  // Most Korean nouns have two syllables, and their particles and endings come after those.
  if (/\p{sc=Hang}/u.test(run)) return [run.slice(0, 2)];
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  return Array.from(segmenter.segment(run), ({ segment }) => segment);
}

const LETTER = `(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}_]`;
const ANY_TOKEN = new RegExp(
  `(?:(?=[\\p{L}\\p{M}])[${UNSPACED}]){1,200}|(?:${LETTER}){1,80}(?:\\+\\+|#(?!\\w))?`,
  'gu',
);
/** The same for plain ASCII, where it is much faster. */
const ASCII_TOKEN = /\w{1,80}(?:\+\+|#(?!\w))?/g;
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');

/** The tokens of a text, without accents. */
export function tokensOf(text: string): string[] {
  if (!/[^ -~\t\n]/.test(text)) return text.match(ASCII_TOKEN) ?? [];
  const folded = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
  return folded.match(ANY_TOKEN) ?? [];
}

/** A word's beginning, which stands in for its stem in languages that the stemmer doesn't know. */
export const prefixOf = (word: string): string => word.slice(0, 5);

const stemOf = (word: string): string => FALSE_FRIENDS.exec(word)?.[0] ?? stemmer(word);

/** The words of an identifier such as `maxDepth` or `max_depth`. */
const partsOf = (token: string): string[] =>
  token
    .split(/_+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/)
    .filter((part) => part !== '')
    .map((part) => part.toLowerCase());

/** An identifier is searched by each of its words, and as a whole. */
export function termsOf(token: string): string[] {
  if (IS_UNSPACED.test(token)) return unspacedTerms(token);
  const parts = partsOf(token);
  const words = parts.length > 1 ? [...parts, parts.join('')] : parts;
  return words.filter((word) => word.length > 1 && !FILLER.has(word)).map(stemOf);
}

export const termsIn = (text: string): string[] => tokensOf(text).flatMap(termsOf);

/** Every word's stem in order, for finding a phrase. Without spaces, each letter is a word. */
export const phraseOf = (text: string): string[] =>
  tokensOf(text).flatMap((token) =>
    IS_UNSPACED.test(token) ? [...token] : partsOf(token).map(stemOf),
  );

/** The stem of a name written as one word, so that `GraphQL` is graphql and `log in` is login. */
export const compoundOf = (text: string): string =>
  stemOf(tokensOf(text).join('').replaceAll('_', '').toLowerCase());

/** Documents keep these hashes in place of strings. It is FNV-1a, cut to V8's small integers. */
export function hashOf(term: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  return hash >>> 2;
}

const generic = new Set(GENERIC.flatMap(termsIn));

/** How much a term says about a subject, whatever the documents. */
export const weightOf = (term: string): number =>
  generic.has(term) || /^(?:\d\d|.)$/.test(term) ? 0.3 : 1;

const common = new Set([...COMMON, ...FILLER].map(stemOf));

/** Whether tasks on any subject use this term. */
export const isCommon = (term: string): boolean => common.has(term) || weightOf(term) < 1;

/** A language, as the set of its stop words. */
export type Language = ReadonlySet<string>;

const STOP_WORDS = [ces, deu, fra, ind, ita, nld, pol, porBr, rus, spa, swe, tur, ukr];
const LANGUAGES: readonly Language[] = STOP_WORDS.map(
  (stopWords) => new Set(tokensOf(stopWords.join(' '))),
);

/**
 * The language of these words, unless it is English or has no list. The lists are kept apart
 * because a stop word of one language may be a subject in another, as `car`, `mit` and `os` are.
 */
export function languageOf(tokens: readonly string[]): Language | undefined {
  const words = [...new Set(tokens.map((token) => token.toLowerCase()))];
  const countIn = (language: Language): number =>
    words.filter((word) => word.length > 1 && language.has(word)).length;
  const counts = LANGUAGES.map(countIn);
  const most = Math.max(...counts);
  return most > Math.max(1, countIn(FILLER)) ? LANGUAGES[counts.indexOf(most)] : undefined;
}

/** The tokens of a text that are not stop words of its language. */
export const subjectTokens = (text: string, language?: Language): string[] =>
  tokensOf(text).filter((token) => !language?.has(token.toLowerCase()));
