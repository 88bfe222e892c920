import { type Conversation, oneLine, plain } from '@prebrief/runtime';
import { statusSpan } from './band.js';
import type { PaneRow, Span } from './protocol.js';

type Overview = Awaited<ReturnType<Conversation['overview']>>;
type Entry = Overview['entries'][number];

const MAX_LISTED = 4;
/** The host refuses a drawing with a longer text. */
const MAX_TEXT = 9000;
const OMITTED = {
  unchanged: 'the model has it already',
  shortened: 'shortened to fit the budget',
  'over budget': 'no room in the budget',
};

const dim = (text: string): Span => ({ text, dimColor: true });
const under = (spans: Span[], paddingLeft = 2, wrap?: 'truncate'): PaneRow => ({ spans, wrap, box: { paddingLeft } });
const clock = (time: number): string => new Date(time).toTimeString().slice(0, 5);
const duration = (ms: number): string => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

const listed = (rows: readonly PaneRow[], indent: number): PaneRow[] =>
  rows.length > MAX_LISTED + 1
    ? [...rows.slice(0, MAX_LISTED), under([dim(`and ${rows.length - MAX_LISTED} more`)], indent)]
    : [...rows];

const problemRows = (problems: Overview['problems'], indent: number): PaneRow[] =>
  problems.flatMap(({ message, fix }) => [
    under([{ text: 'Problem: ', color: 'error' }, { text: message }], indent),
    under([dim('Fix: '), { text: fix }], indent),
  ]);

function heading({ id, provider, event, time, pause, told }: Entry, number: number, isOpen: boolean): PaneRow {
  const took = time && duration(time.last);
  const slowest = time && time.slowest >= Math.max(1000, 2 * time.last) && `slowest ${duration(time.slowest)}`;
  const facts = [event, took, slowest, pause === 'guard' && 'can deny'].filter(Boolean).join(' · ');
  const isPaused = pause === 'by user';
  const text = { key: `text-${id}`, label: isOpen ? 'Hide text' : 'Text', dimColor: true, press: { toggleText: id } };
  const toggle = {
    key: `pause-${id}`,
    label: isPaused ? 'Resume' : 'Pause',
    plain: true as const,
    hotkey: number <= 9 ? String(number) : undefined,
    press: isPaused ? { resume: id } : { pause: id },
  };
  return {
    spans: [{ text: provider, bold: true }, dim(`  ${facts}`)],
    buttons: [...(told ? [text] : []), ...(pause === 'guard' ? [] : [toggle])],
  };
}

function toldRows({ told, time }: Entry, isOpen: boolean): PaneRow[] {
  if (!told) return [under([dim(time ? 'Has told the model nothing' : 'Has not run yet')])];
  const size = told.blocks.reduce((sum, block) => sum + block.size, 0).toLocaleString('en');
  const title = `Told ${told.agent ? 'a subagent' : 'the model'} at ${clock(told.at)}, ${size} characters:`;
  const blocks = told.blocks.map(({ label, summary, text }) => {
    const gist = isOpen ? `\n${plain(text, MAX_TEXT)}` : ` ${oneLine(summary ?? text, 200)}`;
    return under(
      [{ text: `${oneLine(label, 100)}:${gist.replaceAll('\t', '  ')}` }],
      4,
      isOpen ? undefined : 'truncate',
    );
  });
  return [under([dim(title)]), ...(isOpen ? blocks : listed(blocks, 4))];
}

function entryRows(entry: Entry, number: number, isOpen: boolean): PaneRow[] {
  const { status, pause, isWaiting, omissions, problems } = entry;
  const notes = [
    pause === 'by user' && 'Paused for this session',
    pause === 'after faults' && 'Paused for a while: it was late or crashed twice in a row',
    isWaiting && "Has news that comes with the model's next request",
  ].flatMap((text) => (text ? under([{ text, color: 'warning' }]) : []));
  const leftOut = omissions.map(({ label, why }) =>
    under([dim('Left out: '), { text: oneLine(label, 100) }, dim(` (${OMITTED[why]})`)]),
  );
  return [
    heading(entry, number, isOpen),
    ...(status ? [under([statusSpan(status)])] : []),
    ...notes,
    ...toldRows(entry, isOpen),
    ...listed(leftOut, 2),
    ...problemRows(problems.slice(0, MAX_LISTED), 2),
  ];
}

/** `open` is the id of the entry whose whole text is shown. */
export function paneOf({ entries, problems }: Overview, cli: string, open?: string): PaneRow[] {
  const pausable = entries.filter(({ pause }) => pause !== 'guard');
  const footer =
    entries.length > 0 ? `Every event in full: ${cli} log` : 'No provider is set up. Run: /context providers';
  return [
    ...problemRows(problems.slice(0, MAX_LISTED), 0),
    ...entries.flatMap((entry) => entryRows(entry, pausable.indexOf(entry) + 1, entry.id === open)),
    { spans: [dim(footer)] },
  ];
}
