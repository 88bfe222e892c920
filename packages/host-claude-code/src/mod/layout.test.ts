import { expect, test } from 'vitest';
import { paneOf } from './layout.js';

const ENTRY = { id: 'a', name: 'gitBranch', events: ['SessionStart'], omissions: [], problems: [] };

test.each([
  ['npx prebrief', 'npx prebrief log'],
  ["'/home/a b/.claude/plugins/cache/prebrief/prebrief/1.1.0/bin/prebrief'", '!prebrief log'],
])('run as %s, the hint names a command that fits its line', (cli, command) => {
  const [hint] = paneOf({ entries: [ENTRY], problems: [] }, cli, []);
  expect(hint.spans[0].text.split('in full: ')[1]).toBe(command);
});

test('each entry has one row under its name, until it is unfolded', () => {
  const blocks = [{ label: 'Denied', text: 'No.\nNever.', size: 10 }];
  const entries = Array.from({ length: 12 }, (_, index) => ({
    ...ENTRY,
    id: String(index),
    name: `guardrail rule-${index}`,
    told: { at: 0, blocks },
    omissions: [{ label: 'Rules', why: 'shortened' }],
  }));
  const linesOf = (open) =>
    paneOf({ entries, problems: [] }, 'prebrief', [], open)
      .slice(1)
      .map(({ spans }) => spans.map(({ text }) => text).join(''));
  expect(linesOf()).toEqual(entries.map(({ name }) => `${name}  Denied: No. Never.`));
  expect(linesOf('0').slice(1, 5).join('\n')).toMatch(
    /^On SessionStart.*\n.*10 characters.*\nDenied\nNo\.\nNever\.\nLeft out: Rules/,
  );
});
