// Lays out what the mod draws. The band is the line above the prompt that shows how the checks
// stand. The pane is what `/prebrief` opens: one row for each entry, which a button unfolds.
import type { Status } from '@prebrief/core';
import { type Conversation, oneLine, plain } from '@prebrief/runtime';
import type { PaneRow, Span } from './protocol.js';

/** The most urgent first, since a narrow terminal cuts the band's end. */
const LOOKS = {
  failing: { mark: '✗', color: 'error' },
  running: { mark: '◌', color: 'warning' },
  passing: { mark: '✓', color: 'success' },
};

const statusSpan = ({ state, summary }: Status): Span => ({
  text: `${LOOKS[state].mark} ${summary}`,
  color: LOOKS[state].color,
});

/** Gives nothing if there are no statuses, so that the band then takes no room. */
export function bandOf(statuses: readonly Status[]): Span[] | undefined {
  const ordered = Object.keys(LOOKS).flatMap((state) =>
    statuses.filter((status) => status.state === state),
  );
  const spans = [...new Map(ordered.map(statusSpan).map((span) => [span.text, span])).values()];
  if (spans.length === 0) return undefined;
  return [
    ...spans.flatMap((span) => [span, { text: '  ' }]),
    { text: '/prebrief', dimColor: true },
  ];
}

type Overview = Awaited<ReturnType<Conversation['overview']>>;
type Entry = Overview['entries'][number];

const MOST_PROBLEMS = 4;
const MOST_OMISSIONS = 20;
const LONGEST_NAME = 44;
/** The host refuses a drawing with a longer text. */
const MAX_TEXT = 9000;
const WHY_OMITTED = {
  unchanged: 'the model has it already',
  shortened: 'shortened to fit the budget',
  'over budget': 'no room in the budget',
};

const dim = (text: string): Span => ({ text, dimColor: true });
const warning = (text: string): Span => ({ text, color: 'warning' });
const indented = (...spans: Span[]): PaneRow => ({ spans, box: { paddingLeft: 2 } });
const duration = (ms: number): string =>
  ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;

/** The one thing that is most worth knowing of an entry. Nothing if it has had nothing to say. */
function stateOf({ pause, problems, status, isWaiting, told }: Entry): Span {
  if (pause === 'by user') return warning('paused for this session');
  if (pause === 'after faults') return warning('paused for a while: late or crashed twice');
  if (problems.length > 0) return { text: 'has a problem', color: 'error' };
  if (status) return statusSpan(status);
  if (isWaiting) return warning('has news for the model');
  const gists = (told?.blocks ?? []).map(
    ({ summary, label, text }) => summary ?? `${label}: ${text}`,
  );
  return dim(oneLine(gists.join(', '), 200).replaceAll('\t', ' '));
}

const problemRows = (problems: Overview['problems']): PaneRow[] =>
  problems
    .slice(0, MOST_PROBLEMS)
    .flatMap(({ message, fix }) => [
      indented({ text: 'Problem: ', color: 'error' }, { text: oneLine(message, 1200) }),
      indented(dim('Fix: '), { text: oneLine(fix, 1200) }),
    ]);

function detailRows({ events, time, pause, isWaiting, told, omissions }: Entry): PaneRow[] {
  const facts = [
    `On ${events.join(', ')}`,
    time ? `took ${duration(time.last)}, at most ${duration(time.slowest)}` : 'has not run yet',
    pause === 'guard' && "can deny, so it can't be paused",
    isWaiting && "has news that comes with the model's next request",
  ];
  const rows = [indented(dim(facts.filter(Boolean).join(' · ')))];
  if (told) {
    const whom = told.toSubagent ? 'a subagent' : 'the model';
    const clock = new Date(told.at).toTimeString().slice(0, 5);
    const size = told.blocks.reduce((sum, block) => sum + block.size, 0).toLocaleString('en');
    rows.push(indented(dim(`At ${clock}, with ${size} characters for ${whom}:`)));
    for (const { label, text } of told.blocks) {
      const whole = `${oneLine(label, 100)}\n${plain(text, MAX_TEXT)}`;
      rows.push(indented({ text: whole.replaceAll('\t', '  ') }));
    }
  }
  for (const { label, why } of omissions.slice(0, MOST_OMISSIONS))
    rows.push(indented(dim(`Left out: ${oneLine(label, 100)} (${WHY_OMITTED[why]})`)));
  return rows;
}

/** `number` is the key that pauses the entry. Its problems are shown even while it is folded. */
function entryRows(entry: Entry, number: number, isOpen: boolean): PaneRow[] {
  const { id, pause } = entry;
  const isPaused = pause === 'by user';
  const buttons: PaneRow['buttons'] = [
    {
      key: `text-${id}`,
      label: isOpen ? 'Less' : 'More',
      plain: true,
      dimColor: true,
      press: { toggleText: id },
    },
  ];
  if (pause !== 'guard')
    buttons.unshift({
      key: `pause-${id}`,
      label: isPaused ? 'Resume' : 'Pause',
      plain: true,
      hotkey: number <= 9 ? String(number) : undefined,
      press: isPaused ? { resume: id } : { pause: id },
    });
  const name = `${oneLine(entry.name, LONGEST_NAME)}  `;
  return [
    { spans: [{ text: name, bold: true }, stateOf(entry)], wrap: 'truncate', buttons },
    ...problemRows(entry.problems),
    ...(isOpen ? detailRows(entry) : []),
  ];
}

/** The ids of the entries to show first, since a small terminal shows only the top of the pane. */
export const urgentOf = ({ entries }: Overview): string[] =>
  [
    ...entries.filter(({ status, problems }) => status || problems.length > 0),
    ...entries.filter(({ told }) => told),
  ].map(({ id }) => id);

/** `first` has the ids of the entries to put on top, and `open` that of the unfolded one. */
export function paneOf(
  overview: Overview,
  cli: string,
  first: readonly string[],
  open?: string,
): PaneRow[] {
  const rankOf = ({ id }: Entry): number => [...first, id].indexOf(id);
  const entries = overview.entries.toSorted((a, b) => rankOf(a) - rankOf(b));
  const pausable = entries.filter(({ pause }) => pause !== 'guard');
  // The plugin's path would not fit, and in the session's own shell it is on PATH.
  const command = /[\\/]/.test(cli) ? '!prebrief' : cli;
  const hint =
    entries.length > 0
      ? `↑↓ scroll · Tab to a button · Esc close · in full: ${command} log`
      : 'No provider is set up. Run: /context providers';
  return [
    { spans: [dim(hint)], wrap: 'truncate', isHint: entries.length > 0 },
    ...problemRows(overview.problems),
    ...entries.flatMap((entry) => entryRows(entry, pausable.indexOf(entry) + 1, entry.id === open)),
  ];
}
