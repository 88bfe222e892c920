import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { adopt, withRestored } from './adopt.js';
import { ADOPTED_PREFIXES, hookCommand } from './command.js';
import { wiredHooks } from './hooks.js';
import { LAUNCHER, LAUNCHER_FILES } from './launcher.js';
import { BASE_NEEDS, unmet } from './needs.js';
import { withWiring } from './wire.js';

const rewired = (text, needs) => withWiring(text, needs, 'project');

const hookEvent = fc.constantFrom('SessionStart', 'PreToolUse', 'Stop', 'Notification');
const group = fc.record({
  matcher: fc.constantFrom('', 'Bash', '*'),
  hooks: fc.array(fc.record({ type: fc.constant('command'), command: fc.stringMatching(/^[a-z$"' ./]{1,12}$/) }), {
    minLength: 1,
    maxLength: 2,
  }),
});
const settings = fc.record(
  {
    other: fc.jsonValue(),
    hooks: fc.dictionary(hookEvent, fc.array(group, { maxLength: 2 })),
    last: fc.string({ unit: 'grapheme' }),
  },
  { requiredKeys: [] },
);
const file = fc
  .tuple(
    settings,
    fc.constantFrom(0, 2, 4, '\t'),
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('', '\ufeff'),
    fc.constantFrom('', '\n'),
  )
  .map(([value, indent, eol, bom, end]) => bom + (JSON.stringify(value, null, indent) + end).replaceAll('\n', eol));
const needs = fc
  .array(
    fc.record({
      event: fc.constantFrom('PreToolUse', 'PostToolUse'),
      matcher: fc.constantFrom('', 'Bash', 'Edit|Write', 'mcp__.*'),
    }),
  )
  .map((more) => [...BASE_NEEDS, ...more]);
const parse = (text) => JSON.parse(text.replace(/^\ufeff/, ''));
const seeded = { seed: 11, numRuns: 300 };

test('wiring meets every need, is stable, and comes out again byte for byte', () => {
  fc.assert(
    fc.property(file, needs, needs, (original, first, second) => {
      const wired = rewired(rewired(original, first), second);
      expect(unmet(second, wiredHooks(parse(wired)))).toEqual([]);
      expect(rewired(wired, second)).toBe(wired);
      expect(rewired(wired, [])).toBe(original);
    }),
    seeded,
  );
});

test.each(['{"hooks":{"SessionStart":[]}}', '{ "hooks": { } }', '{\n}\n', '{"hooks": {"SessionEnd": [\r\n\r\n\t]}}'])(
  'what was empty in %j is so again',
  (original) => expect(rewired(rewired(original, BASE_NEEDS), [])).toBe(original),
);

function withAdopted(text) {
  const files = (scopes = ['project']) => (scopes.includes('project') ? [{ value: parse(text) }] : []);
  const edit = (_, change) => {
    text = change(text);
  };
  const adopted = adopt({ dir: '/', files, edit }, 'runner').filter(({ whyLeft }) => !whyLeft);
  return { text, adopted };
}

test('adopting and restoring gives the same settings', () => {
  let count = 0;
  fc.assert(
    fc.property(file, (original) => {
      const { text, adopted } = withAdopted(original);
      count += adopted.length;
      expect(Object.values(parse(text).additionalContext ?? {}).flat()).toHaveLength(adopted.length);
      expect(withRestored(text)).toBe(original);
    }),
    seeded,
  );
  expect(count).toBeGreaterThan(100);
});

test.each(['user', 'project', 'local'])(
  'the %s hook finds the nearest install, and ends on any form of path',
  (scope) => {
    const folder = createFolder({
      'a b/node_modules/.bin/prebrief': '#!/bin/sh\necho "found $1"',
      [`a b/packages/app/.claude/${LAUNCHER}`]: LAUNCHER_FILES['hook.sh'],
    });
    onTestFinished(folder.remove);
    chmodSync(join(folder.dir, 'a b/node_modules/.bin/prebrief'), 0o755);
    execFileSync('ln', ['-s', process.execPath, join(folder.dir, 'node')]);
    const run = (CLAUDE_PROJECT_DIR, more = {}) =>
      execFileSync('/bin/sh', ['-c', hookCommand('Stop', 1, scope)], {
        env: { PATH: folder.dir, HOME: app, CLAUDE_PROJECT_DIR, ...more },
        encoding: 'utf8',
        timeout: 30_000,
      });
    const app = join(folder.dir, 'a b/packages/app');
    expect(run(app)).toBe('found hook\n');
    expect(run(app, { PREBRIEF_MOD: 'outer', CLAUDE_CODE_SESSION_ID: 'inner' })).toBe('found hook\n');
    expect(run(app, { PREBRIEF_MOD: 'same', CLAUDE_CODE_SESSION_ID: 'same' })).toBe('');
    if (scope === 'project') {
      expect(run(app, { PREBRIEF_MOD: 'same', CLAUDE_CODE_SESSION_ID: 'same', COPILOT_CLI: '1' })).toBe('found hook\n');
      return;
    }
    expect(['C:\\Users\\me', 'C:/Users/me', '', '/'].map((dir) => run(dir))).toEqual(['', '', '', '']);
  },
);

test('a hook whose launcher is missing fails without blocking, and an adopted one runs', () => {
  const run = (line) =>
    spawnSync('/bin/sh', ['-c', line], { env: { CLAUDE_PROJECT_DIR: '/nowhere' }, encoding: 'utf8' });
  expect(run(hookCommand('PreToolUse', 1, 'project'))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(LAUNCHER),
  });
  expect(run(`${ADOPTED_PREFIXES.project}echo guarded`).stdout).toBe('guarded\n');
});
