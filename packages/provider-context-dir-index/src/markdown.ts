import { readFrontMatter, splitValues } from './front-matter.js';

/** What a document declares at its top. */
export interface Head {
  title?: string;
  description?: string;
  keywords: string[];
  globs: string[];
}

export interface Line {
  /** From 1, as editors count. */
  number: number;
  text: string;
  kind: 'heading' | 'prose' | 'code';
  /** A heading's depth, else 0. */
  level: number;
}

/** Further down, `Keywords:` is part of what the document talks about. */
const HEAD_LINES = 30;
const KEYWORDS = /^[\s>*_+-]*(?:key ?words?|tags|キーワード|关键词)[\s*_]*[:：](?:[*_]{1,2}(?=\s|$))?(.*)$/is;

export const splitLines = (text: string): string[] => text.split(/\r\n?|\n/);

/** The lines after the front matter. A heading's text is without its marks. */
export function* bodyLines(lines: readonly string[]): Generator<Line> {
  let fence: string | undefined;
  for (let at = readFrontMatter(lines).lineCount; at < lines.length; at++) {
    const text = lines[at] ?? '';
    const number = at + 1;
    const mark = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(text.slice(0, 200))?.[1];
    if (fence !== undefined || mark !== undefined) {
      if (fence === undefined) fence = mark;
      else if (mark?.startsWith(fence) && text.trim() === mark) fence = undefined;
      else yield { number, text, kind: 'code', level: 0 };
      continue;
    }
    const hashes = /^ {0,3}(#{1,6})\s/.exec(text);
    const isUnderlined = /^[\p{L}\p{N}`]/u.test(text) && /^(={3,}|-{3,})\s*$/.test(lines[at + 1] ?? '');
    if (hashes) {
      yield { number, text: plain(text.slice(hashes[0].length)), kind: 'heading', level: hashes[1]?.length ?? 1 };
    } else if (isUnderlined && !KEYWORDS.test(text)) {
      yield { number, text: plain(text), kind: 'heading', level: lines[++at]?.startsWith('=') ? 1 : 2 };
    } else yield { number, text, kind: 'prose', level: 0 };
  }
}

export function readHead(text: string): Head {
  const lines = splitLines(text);
  const matter = readFrontMatter(lines);
  let { title, keywords } = matter;
  let inList = false;
  for (const line of bodyLines(lines)) {
    if (line.number > matter.lineCount + HEAD_LINES) break;
    if (line.level === 1) title ??= line.text;
    const item: string | undefined = inList ? /^\s*[-*+]\s(.*)/.exec(line.text)?.[1] : undefined;
    const values: string | undefined = line.kind === 'code' ? undefined : (item ?? KEYWORDS.exec(line.text)?.[1]);
    inList = item !== undefined || values?.trim() === '';
    if (values) keywords = keywords.concat(splitValues(values.trim().replace(/^\[|(\]|\*\*|[.。])$/g, '')));
  }
  // A copy, so that these slices don't keep the whole text in memory.
  return structuredClone({
    title: title && plain(title),
    description: matter.description,
    keywords: [...new Set(keywords.map((keyword) => keyword.replace(/\s+/g, ' ')))],
    globs: matter.globs,
  });
}

function plain(heading: string): string {
  return heading
    .slice(0, 200)
    .replace(/<\/?a\b[^>]*>|\{#[^}]*\}|\]\([^)]*\)|\s#+\s*$|[`\\[\]]|\*\*/g, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}
