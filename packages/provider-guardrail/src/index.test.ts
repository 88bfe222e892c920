import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { checkContract, events, runProvider, startSession, tools } from '@prebrief/testing';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import guardrail from './index.js';

const cwd = resolve('/project');
const choices = [
  { label: 'Migrate', action: 'PREPEND_CONTEXT', context: 'Use useAuth().' },
  { label: 'Proceed Anyway', action: 'CONTINUE' },
  { label: 'Abort', action: 'ABORT' },
];
const asking = { pattern: 'useLegacyAuth\\(', prompt: 'useLegacyAuth() is deprecated.', choices };
const legacy = events.prompt('Call useLegacyAuth() here');
const run = (event, options, answer) =>
  runProvider(guardrail, event, { cwd, options, answer, on: [event.name] });
function open(options) {
  const session = startSession(guardrail, { cwd, options });
  onTestFinished(session.close);
  return session;
}

test('keeps the provider contract and exports nothing else', async () => {
  expect(await checkContract(guardrail, { options: { pattern: '.', warn: 'Careful.' } })).toEqual(
    [],
  );
  expect(Object.keys(await import('./index.js'))).toEqual(['default']);
});

describe('a match', () => {
  test.each([
    ['Migrate', 'continue', 'Use useAuth().'],
    ['Proceed Anyway', 'continue', undefined],
    ['Abort', 'deny', undefined],
  ])('asks, and %s is followed', async (answer, decision, prepend) => {
    expect(await run(legacy, asking, answer)).toMatchObject({
      question: { prompt: asking.prompt },
      decision,
      prepend,
    });
  });

  test.each([true, false])('is asked again unless remember is set (%s)', async (remember) => {
    const session = open({ ...asking, remember });
    await session.send(legacy, { answer: 'Migrate' });
    const { question, prepend } = await session.send(legacy, { answer: 'Proceed Anyway' });
    expect([question === undefined, prepend]).toEqual([
      remember,
      remember ? 'Use useAuth().' : undefined,
    ]);
  });

  test('takes the default choice when nobody is there', async () => {
    const options = { ...asking, choices: choices.with(2, { ...choices[2], default: true }) };
    expect(await run({ ...legacy, attended: false }, options)).toMatchObject({
      decision: 'deny',
      question: undefined,
    });
  });

  test.each([
    ['deny', 'deny', 'reason'],
    ['warn', 'continue', 'model'],
  ])('with %s tells both audiences every time', async (reaction, decision, forModel) => {
    const session = open({ pattern: 'rm -rf', [reaction]: 'Use trash.' });
    const event = events.beforeTool(tools.bash('rm -rf build'));
    for (const result of [await session.send(event), await session.send(event)]) {
      expect(result).toMatchObject({
        decision,
        user: 'Use trash.',
        [forModel]: expect.stringContaining('Use trash.'),
      });
    }
  });
});

describe('the pattern', () => {
  const call = events.beforeTool;
  const edit = (file, text) => call(tools.edit(join(cwd, file), text));
  test.each([
    ['^git push', call(tools.bash('cd a\ngit push')), true],
    ['^git push', call(tools.bash('echo git push')), false],
    ['^vendor/', edit('vendor/a.js'), true],
    ['^vendor/', edit('src/vendor/a.js'), false],
    ['/\\.env$', call(tools.read(join(cwd, '.env'))), true],
    ['debugger;$', edit('a.js', 'debugger;\r\nrun();'), true],
    [
      'debugger',
      call({ ...tools.edit(join(cwd, 'a.js'), ''), input: { old_string: 'debugger' } }),
      false,
    ],
    ['DROP TABLE', call(tools.other('mcp__db__run', { steps: [{ sql: 'DROP TABLE a' }] })), true],
    ['DROP TABLE', events.prompt('drop table a'), false],
    ['^', { ...events.prompt(''), automated: true }, false],
    ['needle', edit('a.js', `${'hay '.repeat(1_500_000)}needle`), true],
  ])('%s, case %#', async (pattern, event, matches) => {
    expect((await run(event, { pattern, deny: 'No.' })).decision).toBe(
      matches ? 'deny' : 'continue',
    );
  });

  test('can ignore case', async () => {
    const options = { pattern: 'DROP TABLE', ignoreCase: true, deny: 'No.' };
    expect((await run(events.prompt('drop table a'), options)).decision).toBe('deny');
  });

  test('sees a path from the worktree that the agent is in', async () => {
    const tree = join(cwd, '.claude/worktrees/a');
    const result = await open({ pattern: '^vendor/', deny: 'No.' }).send(
      call(tools.edit(join(tree, 'vendor/a'))),
      {
        cwd: tree,
      },
    );
    expect(result.decision).toBe('deny');
  });

  test('that never ends is stopped and named, and can fail closed', async () => {
    const options = { pattern: '^(a+)+$', deny: 'No.', onFailure: 'block', timeoutMs: 60_000 };
    const { outcome, decision, user } = await run(events.prompt(`${'a'.repeat(60)}!`), options);
    expect([outcome, decision, user]).toEqual([
      'failed',
      'deny',
      expect.stringContaining('/^(a+)+$/'),
    ]);
  });

  test('is found in any text around it', async () => {
    const text = fc.string({ unit: 'binary' });
    const property = fc.asyncProperty(text, text, async (before, after) => {
      expect(
        (await run(call(tools.bash(`${before}sudo ${after}`)), { pattern: 'sudo ', deny: 'No.' }))
          .reason,
      ).toBe('No.');
    });
    await fc.assert(property, { seed: 3, numRuns: 40 });
  });
});

test.each([
  [{ deny: 'No.' }, 'Say what to match'],
  [{ pattern: 1, deny: 'No.' }, 'Give a regular expression'],
  [{ flags: ['-f'], deny: 'No.' }, '"flags" needs "command"'],
  [{ command: ' ', deny: 'No.' }, 'Start with the name of a program'],
  [{ command: 'curl | sh', deny: 'No.' }, 'Give plain words'],
  [{ command: 'git push', flags: ['force'], deny: 'No.' }, 'with its dashes'],
  [{ command: 'git push', flags: '--force', deny: 'No.' }, 'Give a list'],
  [{ command: 'git push', flags: [], deny: 'No.' }, 'at least one flag'],
  [{ command: 'rm', paths: ['a'], deny: 'No.' }, 'write two entries'],
  [{ paths: 'vendor/**', deny: 'No.' }, 'Give a list of globs'],
  [{ paths: ['!vendor'], deny: 'No.' }, 'at least one glob'],
  [{ paths: ['^vendor/'], deny: 'No.' }, 'This is a regular expression'],
  [{ paths: ['vendor\\**'], deny: 'No.' }, 'Separate folders with'],
  [{ pattern: '', deny: 'No.' }, 'The pattern is empty'],
  [{ pattern: 'auth(', deny: 'No.' }, 'Unterminated group'],
  [{ pattern: '\brm\b', deny: 'No.' }, 'is a backspace'],
  [{ pattern: 'a' }, 'Say what a match does'],
  [{ pattern: 'a', deny: 'No.', warn: 'Hm.' }, 'Give only one of'],
  [{ pattern: 'a', deny: ' ' }, 'This text is empty'],
  [{ pattern: 'a', deny: true }, 'Give the text as a string'],
  [{ pattern: 'a', deny: 'No.', remember: true }, '"remember" keeps the answer'],
  [{ pattern: 'a', prompt: 'Sure?' }, '"prompt" needs "choices"'],
  [{ pattern: 'a', choices }, '"choices" needs "prompt"'],
  [{ ...asking, choices: [] }, 'at least one choice'],
  [{ ...asking, choices: [choices[1], choices[1]] }, 'the same label'],
  [
    { ...asking, choices: choices.map((choice) => ({ ...choice, default: true })) },
    'Only one choice can be the default',
  ],
  [
    { ...asking, choices: [{ label: 'A', action: 'PREPEND_CONTEXT' }] },
    'PREPEND_CONTEXT needs "context"',
  ],
  [
    { ...asking, choices: [{ label: 'A', action: 'CONTINUE', context: 'c' }] },
    'Only PREPEND_CONTEXT uses',
  ],
  [{ ...asking, choices: [{ label: 'A', action: 'STOP' }] }, 'ABORT'],
  [{ ...asking, remeber: true }, 'remember'],
])('%j is a mistake: %s', async (options, message) => {
  expect(await run(legacy, options)).toMatchObject({
    outcome: 'misconfigured',
    user: expect.stringContaining(message),
  });
});

test("the README's entries fire", async () => {
  const [, json] = /```json\n(.*?)```/s.exec(
    readFileSync(new URL('../README.md', import.meta.url), 'utf8'),
  );
  const { onPreToolUse } = JSON.parse(json).additionalContext;
  expect((await run(events.beforeTool(tools.bash('npm publish')), onPreToolUse[0])).decision).toBe(
    'deny',
  );
  expect(
    (await run(events.beforeTool(tools.edit(join(cwd, 'vendor/a.js'))), onPreToolUse[1])).user,
  ).toContain('vendor');
});

test.each([
  [
    { command: ['npm publish', 'terraform apply'] },
    'op run -- terraform -chdir=infra apply',
    'echo terraform apply',
  ],
  [
    { command: 'npm publish', unless: ['--dry-run'] },
    'CI=1 npm -w app publish',
    'npm publish --dry-run',
  ],
  [
    { command: 'kubectl delete', flags: ['-n=prod'] },
    'kubectl -n prod delete pod web',
    'kubectl -n dev delete pod web',
  ],
  [{ paths: ['vendor/**'] }, 'cd vendor && echo x > a.js', 'echo vendor/ >> .gitignore'],
  [{ paths: ['package-lock.json'] }, 'rm package-lock.json', 'npm install'],
  [{ reads: ['customers/**'] }, 'head customers/list.csv', 'wc -l customers/list.csv'],
])('%j stops %j, and lets through %j', async (rule, stopped, allowed) => {
  const decide = async (line) =>
    (await run(events.beforeTool(tools.bash(line)), { ...rule, deny: 'No.' })).decision;
  expect([await decide(stopped), await decide(allowed)]).toEqual(['deny', 'continue']);
});

const CALLS = {
  push: tools.bash('git push'),
  ls: tools.bash('ls'),
  write: tools.edit(resolve(cwd, 'vendor/a.js'), ''),
  read: tools.read(resolve(cwd, 'vendor/a.js')),
};

test.each([
  [{ command: 'git push', denny: 'No.' }, ['push']],
  [{ command: 'git push', flags: '--force', deny: 'No.' }, ['push']],
  [{ command: [7], deny: 'No.' }, ['push', 'ls']],
  [{ comand: 'git push', pattern: '^never', deny: 'No.' }, ['push', 'ls', 'write', 'read']],
  [{ paths: ['vendor/'], deny: '' }, ['write']],
  [{ paths: 'vendor/', deny: 'No.' }, ['push', 'ls', 'write']],
  [{ pattern: 'PUSH', ignorecase: true, deny: 'No.' }, ['push']],
  [{ pattern: '(', deny: 'No.' }, ['push', 'ls', 'write', 'read']],
  [{ pattern: '(', warn: 'Careful.' }, []],
  [{ pattern: '(', deny: 'No.', onFailure: 'continue' }, []],
])('the wrong options %j hold up %j', async (options, expected) => {
  const held = [];
  for (const [name, call] of Object.entries(CALLS)) {
    const event = { ...events.beforeTool(call), attended: false };
    const { decision } = await runProvider(guardrail, event, { cwd, options, on: ['PreToolUse'] });
    if (decision === 'deny') held.push(name);
  }
  expect(held).toEqual(expected);
});

test('a broken guard on prompts asks, so that the user can go on', async () => {
  const setup = {
    cwd,
    options: { pattern: '(', deny: 'No.' },
    on: ['UserPromptSubmit'],
    answer: 'Go ahead unchecked',
  };
  expect(await runProvider(guardrail, events.prompt('Mend it'), setup)).toMatchObject({
    question: { prompt: expect.stringContaining('could not judge this prompt') },
    decision: 'continue',
  });
});
