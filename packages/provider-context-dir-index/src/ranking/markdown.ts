import { readFrontMatter, splitValues } from '../documents/front-matter.js';

/** What a document declares in its front matter and first lines. */
export interface Head {
  title?: string;
  description?: string;
  /** The situations in which it is wanted. */
  readWhen?: string;
  keywords: string[];
  globs: string[];
  alwaysApply: boolean;
  /** The numbers of the lines after the front matter that declare these. */
  declaring: number[];
}

export interface Line {
  /** From 1, as editors count. */
  number: number;
  text: string;
  kind: 'heading' | 'prose' | 'code';
  /** A heading's depth, else 0. */
  level: number;
}

/** Only this many lines can declare anything. Further down, `Keywords:` is ordinary text. */
const HEAD_LINES = 30;
/**
 * A `Read when:` or `Keywords:` line. It may be in bold, in a list, in a quote, or in a comment of
 * Markdown, MDX or reStructuredText.
 */
const DECLARATION =
  /^(?:<!--|\{\/\*|\.\.\s)?[\s>*_+:-]*(?:(read[\s_-]?when)|key\s?words?|tags|キーワード|关键词)[\s*_]*[:：](?:[*_]{1,2}(?=\s|$))?(.*)$/is;
const COMMENT_END = /\s*(?:-->|\*\/\})\s*$/;
/** A line this long that ends in mid-sentence was wrapped by a formatter. */
const WRAPPED = /^.{60,120}(?<![.。>}])$/;

export const splitLines = (text: string): string[] => text.split(/\r\n?|\n/);

/** The lines after the front matter. A heading's text is without its marks. */
export const bodyLines = (name: string, lines: readonly string[]): Iterable<Line> =>
  /\.rst$/i.test(name) ? restructuredLines(lines) : markdownLines(lines);

/** `at` counts from 0. */
const lineAt = (at: number, text: string, kind: Line['kind'], level = 0): Line => ({
  number: at + 1,
  text: kind === 'heading' ? plain(text) : text,
  kind,
  level,
});

function* restructuredLines(lines: readonly string[]): Generator<Line> {
  const isRule = (text = ''): boolean => /^([=~^"'`#*+-])\1{2,}\s*$/.test(text);
  /** A heading's depth is the order in which its style first appears. */
  const styles: string[] = [];
  let codeIndent = Number.POSITIVE_INFINITY;
  for (const [at, text] of lines.entries()) {
    const indent = text.search(/\S/);
    if (indent < 0) yield lineAt(at, text, 'prose');
    else if (indent > codeIndent) yield lineAt(at, text, 'code');
    else if (!isRule(text)) {
      const opensCode = /^\s*\.\. /.test(text)
        ? /^\s*\.\. (?:source)?code/.test(text)
        : text.trimEnd().endsWith('::');
      codeIndent = opensCode ? indent : Number.POSITIVE_INFINITY;
      if (isRule(lines[at + 1])) {
        const style = `${isRule(lines[at - 1])}${lines[at + 1]?.[0]}`;
        if (!styles.includes(style)) styles.push(style);
        yield lineAt(at, text, 'heading', styles.indexOf(style) + 1);
      } else yield lineAt(at, text, 'prose');
    }
  }
}

function* markdownLines(lines: readonly string[]): Generator<Line> {
  let fence: string | undefined;
  for (let at = readFrontMatter(lines).lineCount; at < lines.length; at++) {
    const text = lines[at] ?? '';
    const mark = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(text.slice(0, 200))?.[1];
    if (fence || mark) {
      if (!fence) fence = mark;
      else if (mark?.startsWith(fence) && text.trim() === mark) fence = undefined;
      else yield lineAt(at, text, 'code');
      continue;
    }
    const [start, hashes = ''] = /^ {0,3}(#{1,6})\s/.exec(text) ?? [];
    const next = lines[at + 1] ?? '';
    const isUnderlined = /^[\p{L}\p{N}`]/u.test(text) && /^(={3,}|-{3,})\s*$/.test(next);
    if (start) yield lineAt(at, text.slice(start.length), 'heading', hashes.length);
    else if (isUnderlined && !DECLARATION.test(text)) {
      yield lineAt(at, text, 'heading', next.startsWith('=') ? 1 : 2);
      at++;
    } else yield lineAt(at, text, /^import .* from ['"]/.test(text) ? 'code' : 'prose');
  }
}

export function readHead(name: string, text: string): Head {
  const lines = splitLines(text);
  const matter = readFrontMatter(lines);
  let { title } = matter;
  const declaring: number[] = [];
  const declared: { isReadWhen: boolean; items: string[] }[] = [];
  /** What the next line may add to the last declaration. */
  let awaited: 'item' | 'rest' | undefined;
  for (const line of bodyLines(name, lines)) {
    if (line.number > matter.lineCount + HEAD_LINES) break;
    if (line.level === 1) title ??= line.text;
    const [, readWhen, value] = (line.kind === 'code' ? null : DECLARATION.exec(line.text)) ?? [];
    const item = /^\s*[-*+]\s(.*)/.exec(line.text)?.[1];
    const items = declared.at(-1)?.items ?? [];
    const isBlank = line.text.trim() === '';
    const continuesSentence = line.kind === 'prose' && /^\s*[\p{Ll}`]/u.test(line.text);
    if (value !== undefined) declared.push({ isReadWhen: readWhen !== undefined, items: [value] });
    else if (awaited === 'item' && item !== undefined) items.push(item);
    else if (awaited === 'rest' && continuesSentence)
      items.push(`${items.pop()} ${line.text.trim()}`);
    else {
      // One blank line may stand between a declaration and the first item of its list.
      if (!isBlank || items.length > 1 || awaited === 'rest') awaited = undefined;
      continue;
    }
    declaring.push(line.number);
    const isList = value === undefined ? awaited === 'item' : value.trim() === '';
    if (isList) awaited = 'item';
    else awaited = WRAPPED.test(line.text) ? 'rest' : undefined;
  }
  const valuesOf = (isReadWhen: boolean): string[] =>
    declared
      .flatMap((each) => (each.isReadWhen === isReadWhen ? each.items : []))
      .map((item) => item.replace(COMMENT_END, '').trim());
  const keywords = valuesOf(false).flatMap((item) =>
    splitValues(item.replace(/^\[|(\]|\*\*|[.。])$/g, '')),
  );
  const situations = [matter.readWhen, ...valuesOf(true)].filter(Boolean).join('; ');
  // The result is copied, because slices of a string would keep the whole text in memory.
  return structuredClone({
    title: title && plain(title),
    description: matter.description?.replace(/\s+/g, ' '),
    readWhen: situations.replace(/\s+/g, ' ').replace(/(\*\*|[.。])$/, '') || undefined,
    keywords: [
      ...new Set([...matter.keywords, ...keywords].map((keyword) => keyword.replace(/\s+/g, ' '))),
    ],
    globs: matter.globs,
    alwaysApply: matter.alwaysApply,
    declaring,
  });
}

/** A heading without its links, anchors and emphasis. */
function plain(heading: string): string {
  return heading
    .slice(0, 200)
    .replace(/<\/?a\b[^>]*>|\{#[^}]*\}|\]\([^)]*\)|\s#+\s*$|[`\\[\]]|\*\*/g, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}
