/** What a document says about itself before its text. */
export interface FrontMatter {
  title?: string;
  description?: string;
  readWhen?: string;
  keywords: string[];
  globs: string[];
  alwaysApply: boolean;
  /** The values of any key, which is given in lower case and without dashes. */
  list(key: string): string[];
  /** The lines that it takes up, its fences included. */
  lineCount: number;
}

/** A key and its value, but no URL. The colon may lack its space, or be a full-width one. */
const FIELD = /^(\s*)["']?([\w-]+)["']?\s*(?::(?!\/\/)|：)(.*)$/s;
/** Hugo and Zola put TOML between plus signs. */
const CLOSING_FENCES = new Map(Object.entries({ '---': /^(---|\.\.\.)\s*$/, '+++': /^\+{3}\s*$/ }));
const CLOSING_QUOTES: Record<string, string> = {
  '"': '"',
  "'": "'",
  '`': '`',
  '“': '”',
  '「': '」',
};

/** Reads by line and not as YAML, because Cursor's own `globs: *.ts` is a YAML error. */
export function readFrontMatter(lines: readonly string[]): FrontMatter {
  const start = lines.findIndex((line) => line.trim() !== '');
  const fence = lines[start]?.trim() ?? '';
  const closing = CLOSING_FENCES.get(fence);
  const end = closing ? lines.findIndex((line, at) => at > start && closing.test(line)) : -1;
  const inside = end < 0 ? [] : lines.slice(start + 1, end);
  const fields = fieldsOf(
    fence === '+++' ? inside.map((line) => line.replace(/^([\w-]+)\s*=/, '$1: ')) : inside,
  );
  const isTextBetweenRules = fields.size === 0 && inside.some((line) => /^\s*[^\s#]/.test(line));
  const list = (key: string): string[] => splitValues(valueIn(fields.get(key)));
  const text = (key: string): string | undefined =>
    valueIn(fields.get(key)).replaceAll('\n', ' ') || undefined;
  return {
    title: text('title'),
    description: text('description') ?? text('summary'),
    readWhen: text('readwhen') ?? text('whentouse'),
    keywords: [...list('keywords'), ...list('tags')],
    globs: [
      'paths',
      'globs',
      'applyto',
      ...(text('inclusion') === 'fileMatch' ? ['filematchpattern'] : []),
    ].flatMap(list),
    alwaysApply: /^true$/i.test(text('alwaysapply') ?? ''),
    list,
    lineCount: isTextBetweenRules ? 0 : end + 1,
  };
}

/** The lines of each key. The keys under `metadata`, where skills keep tags, count too. */
function fieldsOf(lines: readonly string[]): Map<string, string[]> {
  const fields = new Map<string, string[]>();
  let open: { indent: number; values: string[] } | undefined;
  for (const line of lines) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, indent = '', name, value = ''] = FIELD.exec(line) ?? [];
    if (name === undefined || (open && indent.length > open.indent)) {
      open?.values.push(line.trim());
      continue;
    }
    const key = name.toLowerCase().replace(/[-_]/g, '');
    open = key === 'metadata' ? undefined : { indent: indent.length, values: [value.trim()] };
    if (!fields.has(key)) fields.set(key, open?.values ?? []);
  }
  return fields;
}

/** A key's value as one text, with semicolons between the items of a list. */
function valueIn(lines: readonly string[] = []): string {
  // After YAML's `|` or `>`, the following lines are the value as they stand.
  if (/^[|>][+-]?$/.test(lines[0] ?? '')) return lines.slice(1).join('\n');
  const value = lines.map(withoutComment).join('\n').trim();
  const oneLine = value.replaceAll('\n', ' ');
  if (/^(null|~)$/.test(value)) return '';
  if (/^\[.*\]$/.test(oneLine)) return splitValues(oneLine.slice(1, -1)).join('; ');
  if (!value.startsWith('- ')) return unquote(value);
  const items = value.split(/^- +/m).slice(1);
  return items.map((item) => unquote(item.replaceAll('\n', ' ').trim())).join('; ');
}

function withoutComment(line: string): string {
  const quotedUpTo = /^(- +)?["'[]/.test(line)
    ? Math.max(line.lastIndexOf('"'), line.lastIndexOf("'"))
    : 0;
  const comment = /(^|\s)#(\s|$)/.exec(line.slice(quotedUpTo));
  return comment ? line.slice(0, quotedUpTo + comment.index).trim() : line;
}

/** Splits at line ends and commas of any script, except within `{a,b}`, and takes the quotes off. */
export function splitValues(text: string): string[] {
  const values: string[] = [];
  let from = 0;
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(/[{},;、，；\n]|(?<=`) +(?=`)|$/g)) {
    if (mark === '{') depth++;
    else if (mark === '}') depth = Math.max(0, depth - 1);
    else if (depth === 0 || mark === '') {
      values.push(text.slice(from, index));
      from = index + mark.length;
    }
  }
  return values.map((value) => stripQuotes(value.trim())).filter((value) => value !== '');
}

/** A list may be quoted as a whole, which leaves one quote on its first value and its last. */
function stripQuotes(value: string): string {
  const whole = unquote(value);
  return (whole === value ? value.replace(/^["'`“「]|["'`”」]$/g, '') : whole).trim();
}

function unquote(value: string): string {
  const quote = value.charAt(0);
  if (value.length < 2 || value.at(-1) !== CLOSING_QUOTES[quote]) return value;
  const inner = value.slice(1, -1);
  if (quote === "'") return inner.replaceAll("''", "'");
  return quote === '"' ? inner.replace(/\\(["\\])/g, '$1') : inner;
}
