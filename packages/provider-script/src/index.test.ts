import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '@prebrief/kit/process';
import {
  checkContract,
  createFolder,
  events,
  runProvider,
  startSession,
  tools,
} from '@prebrief/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import script from './index.js';

const PIXEL =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const README = readFileSync(new URL('../README.md', import.meta.url), 'utf8');
const before = events.beforeTool(tools.bash('ls'));
const after = events.afterTools(tools.bash('ls'));
const start = events.sessionStart();
const sh = (body) => `#!/bin/sh\n${body}\n`;
const prints = (output) =>
  sh(`cat <<'END'\n${typeof output === 'string' ? output : JSON.stringify(output)}\nEND`);
const DENY = {
  hookSpecificOutput: { permissionDecision: 'deny', permissionDecisionReason: 'Not on main.' },
};

const TIMER = `
import { json } from 'node:stream/consumers';
const { hook_event_name, tool_use_id, session_state } = await json(process.stdin);
const additionalContext = 'That took ' + (Date.now() - session_state[tool_use_id]) + ' ms.';
console.log(JSON.stringify(hook_event_name === 'PreToolUse'
  ? { update_session_state: { [tool_use_id]: Date.now() } }
  : { increment_session_state: { commands: 1 }, hookSpecificOutput: { additionalContext } }));`;

/** A project whose path needs quoting, with its `.sh` files executable. */
function project(files, options = {}) {
  const folder = createFolder(files, `it's "é" $& `);
  onTestFinished(folder.remove);
  for (const name of Object.keys(files))
    if (name.endsWith('.sh')) chmodSync(join(folder.dir, name), 0o755);
  const env = { PATH: process.env.PATH, HOME: folder.dir, CLAUDE_PROJECT_DIR: folder.dir };
  return { cwd: folder.dir, env, options: { command: './check.sh', ...options } };
}
const run = (event, body, options) =>
  runProvider(script, event, project({ 'check.sh': body }, options));
function open(setup) {
  const session = startSession(script, setup);
  onTestFinished(session.close);
  return session;
}

test('keeps the provider contract and exports nothing else', async () => {
  expect(await checkContract(script, { options: { command: 'cat >/dev/null' } })).toEqual([]);
  expect(Object.keys(await import('./index.js'))).toEqual(['default']);
});

test('an entry without a command is told so', async () => {
  const { outcome, user } = await runProvider(script, start);
  expect([outcome, user]).toEqual(['misconfigured', expect.stringContaining('command')]);
});

describe('running', () => {
  test('stdin is the payload and the state, and none of it is run', async () => {
    const setup = project({ 'check.sh': sh('cat > stdin') });
    const raw = { hook_event_name: 'UserPromptSubmit', prompt: '$(exit 1) `x` "é"\n' };
    await runProvider(script, { ...events.prompt(raw.prompt), raw }, setup);
    expect(JSON.parse(readFileSync(join(setup.cwd, 'stdin'), 'utf8'))).toEqual({
      ...raw,
      session_state: {},
    });
  });

  test('a script that never reads a 5 MB payload is valid and silent', async () => {
    const result = await run(
      { ...before, raw: { tool_input: 'x'.repeat(5_000_000) } },
      sh('exit 0'),
    );
    expect(result).toMatchObject({ outcome: 'empty', model: '', user: '' });
  });

  test('args run with no shell, with the project filled in', async () => {
    const args = ['${CLAUDE_PROJECT_DIR}/a', '$HOME; *'];
    const setup = project(
      { 'check.sh': sh('printf "%s|" "$@"') },
      { command: '${CLAUDE_PROJECT_DIR}/check.sh', args },
    );
    expect((await runProvider(script, start, setup)).blocks[0].content).toBe(
      `${setup.cwd}/a|$HOME; *|`,
    );
  });

  test.each([
    { command: './check.sh' },
    { command: 'A=1 "./check.sh" --fast 2>&1 | cat' },
    { command: 'sh -u check.sh' },
    { command: 'node .claude/where.cjs' },
    { command: '"$CLAUDE_PROJECT_DIR"/check.sh' },
    { command: '~/check.sh' },
    { command: './check.sh', args: [] },
    { command: 'node', args: ['--no-warnings', '.claude/where.cjs'] },
  ])('%j is found from a subfolder, and runs there', async (options) => {
    const files = {
      'check.sh': sh('pwd -P'),
      '.claude/where.cjs': 'console.log(process.cwd())',
      'sub/a': '',
    };
    const setup = project(files, options);
    const cwd = join(setup.cwd, 'sub');
    expect((await open(setup).send(start, { cwd })).blocks).toMatchObject([{ content: cwd }]);
  });

  test("a worktree's own script comes first, and a folder that is gone gives way to the project", async () => {
    const setup = project({ 'check.sh': sh('echo project'), 'tree/check.sh': sh('echo worktree') });
    const from = async (folder) =>
      (await open(setup).send(start, { cwd: join(setup.cwd, folder) })).blocks[0].content;
    expect([await from('tree'), await from('gone')]).toEqual(['worktree', 'project']);
  });

  test("a command's other relative paths are left alone", async () => {
    const setup = project({ 'check.sh': '', 'sub/a': '' }, { command: 'echo ./check.sh' });
    expect((await open(setup).send(start, { cwd: join(setup.cwd, 'sub') })).blocks[0].content).toBe(
      './check.sh',
    );
  });

  test.each(['utf8', 'utf16le'])('output in %s with a BOM and CRLF is read', async (encoding) => {
    const out = Buffer.from(
      `\ufeff${JSON.stringify(DENY, null, 2).replaceAll('\n', '\r\n')}\r\n`,
      encoding,
    );
    const result = await runProvider(script, before, project({ out }, { command: 'cat out' }));
    expect(result).toMatchObject({ decision: 'deny', reason: 'Not on main.', problems: [] });
  });
});

describe('existing hook scripts', () => {
  test('context at top level is delivered, with one warning that names the script', async () => {
    const session = open(project({ 'check.sh': prints({ additionalContext: 'x' }) }));
    const [first, second] = [await session.send(start), await session.send(start)];
    expect([first.outcome, first.blocks.at(-1).content, second.blocks[0].content]).toEqual([
      'ok',
      'x',
      'x',
    ]);
    expect([...first.problems, ...second.problems]).toMatchObject([
      { message: expect.stringContaining('./check.sh') },
    ]);
  });

  test('a missing hookEventName is filled in silently', async () => {
    const result = await run(
      before,
      prints({ hookSpecificOutput: { permissionDecision: 'allow' } }),
    );
    expect(result).toMatchObject({ decision: 'allow', problems: [] });
  });

  test('a greeting and a deny is denied each time, with the reason for both, and is no error', async () => {
    const session = open(project({ 'check.sh': prints(`Welcome!\n${JSON.stringify(DENY)}`) }));
    for (const result of [await session.send(before), await session.send(before)]) {
      expect(result).toMatchObject({ outcome: 'ok', decision: 'deny', reason: 'Not on main.' });
      expect(result.user).toContain('Not on main.');
      expect(result.user).not.toMatch(/error|fail/i);
    }
  });

  test('an empty systemMessage keeps the reason from the user', async () => {
    expect(await run(before, prints({ ...DENY, systemMessage: '' }))).toMatchObject({
      reason: 'Not on main.',
      user: '',
    });
  });

  test('20 parallel runs set 20 keys and count to 20', async () => {
    const body = `n=$(cut -d, -f1 | tr -dc 0-9); echo "{\\"update_session_state\\":{\\"k$n\\":1},\\"increment_session_state\\":{\\"runs\\":1}}"`;
    const session = open(project({ 'check.sh': sh(body) }));
    await Promise.all(Array.from({ length: 20 }, (_, n) => session.send({ ...after, raw: { n } })));
    const { runs, ...keys } = (await session.send({ ...after, raw: { n: 0 } })).state;
    expect([runs, Object.keys(keys).length]).toEqual([21, 20]);
  });

  test('feedback arrives at once and holds the turn once', async () => {
    const content = { file: 'auth.test.js', error: 'Expected 2 arguments, received 1' };
    const block = {
      label: 'Unit Test Failure',
      type: 'test_failure',
      priority: 'high',
      content,
      display: 'model',
    };
    const output = {
      decision: 'continue_with_feedback',
      hookSpecificOutput: { additionalContext: [block] },
    };
    const session = open({ ...project({ 'check.sh': prints(output) }), on: ['PostToolUse'] });
    expect(await session.send(after)).toMatchObject({ blocks: [block], problems: [] });
    expect((await session.send(events.stop())).model).toContain('auth.test.js');
    expect((await session.send(events.stop(true))).model).toBe('');
  });

  test('a block that is an aside arrives with the feedback, and is not asked for at the stop', async () => {
    const additionalContext = [
      { label: 'Broken', type: 't', content: 'A test fails.' },
      { label: 'Slow', type: 't', content: 'The run took a minute.', aside: true },
    ];
    const output = {
      decision: 'continue_with_feedback',
      hookSpecificOutput: { additionalContext },
    };
    const session = open({ ...project({ 'check.sh': prints(output) }), on: ['PostToolUse'] });
    expect(await session.send(after)).toMatchObject({ blocks: additionalContext, problems: [] });
    const { model } = await session.send(events.stop());
    expect(model).toContain('Broken');
    expect(model).not.toContain('Slow');
  });

  test('state, images and questions draw no warning', async () => {
    const counted = await run(
      after,
      prints({ continue: true, update_session_state: { bash_commands_run: 5 } }),
    );
    expect(counted).toMatchObject({ state: { bash_commands_run: 5 }, problems: [] });

    const plot = {
      type: 'image',
      source: { type: 'base64', media_type: 'image/png', data: PIXEL },
    };
    const feedback_content = [{ type: 'text', text: 'The plot:' }, plot];
    const shown = await run(
      after,
      prints({ decision: 'continue', suppressOutput: true, feedback_content }),
    );
    expect(shown).toMatchObject({
      images: [{ data: PIXEL }],
      hostOutput: { suppressOutput: true },
      problems: [],
    });
    expect(shown.model).toContain('The plot:');

    const choices = [
      { label: 'Proceed Anyway', action: 'CONTINUE' },
      { label: 'Abort', action: 'ABORT' },
    ];
    const question = { prompt: '**OldComponent** is deprecated.', choices };
    expect(await run(events.prompt('Hi'), prints({ userInteraction: question }))).toMatchObject({
      question: { prompt: 'OldComponent is deprecated.', choices },
      problems: [],
    });
  });
});

describe('an adopted hook', () => {
  const adopted = { repair: false, $adopted: true };

  test.each([['Still broken'], [[{ label: 'Tests', type: 'test', content: 'Still broken' }]]])(
    'can give the feedback %j, which holds the turn',
    async (additionalContext) => {
      const output = {
        decision: 'continue_with_feedback',
        hookSpecificOutput: { additionalContext },
      };
      const session = open({
        ...project({ 'check.sh': prints(output) }, adopted),
        on: ['PostToolUse'],
      });
      const { model, problems } = await session.send(after);
      expect([model, problems]).toEqual([expect.stringContaining('Still broken'), []]);
      expect((await session.send(events.stop())).model).toContain('Still broken');
    },
  );

  test("is otherwise held to the host's rules", async () => {
    const result = await run(
      after,
      prints({ hookSpecificOutput: { additionalContext: 'x' } }),
      adopted,
    );
    expect(result.user).toContain('hookEventName is wrong, so all of it was ignored');
  });
});

describe('state', () => {
  test('a script can time a command', async () => {
    const session = open(project({ 'timer.mjs': TIMER }, { command: 'node timer.mjs' }));
    await session.send({ ...before, raw: { hook_event_name: 'PreToolUse', tool_use_id: 't1' } });
    const result = await session.send({
      ...after,
      raw: { hook_event_name: 'PostToolUse', tool_use_id: 't1' },
    });
    expect(result).toMatchObject({
      model: expect.stringMatching(/took \d+ ms/),
      state: { commands: 1 },
      problems: [],
    });
  });

  test('a failed run changes nothing', async () => {
    const output = { update_session_state: { a: 1 }, increment_session_state: { b: 1 } };
    const { outcome, state } = await run(after, `${prints(output)}exit 1`);
    expect([outcome, state]).toEqual(['failed', {}]);
  });

  test('a count that fails does not cost the deny', async () => {
    const setup = project({
      'check.sh': sh('cat out'),
      out: { update_session_state: { n: 'text' } },
    });
    const session = open(setup);
    await session.send(before);
    writeFileSync(
      join(setup.cwd, 'out'),
      JSON.stringify({ ...DENY, increment_session_state: { n: 1 } }),
    );
    const { decision, user } = await session.send(before);
    expect([decision, user]).toEqual(['deny', expect.stringContaining('could not count "n"')]);
  });
});

describe('disclosure', () => {
  const CASES = [
    [
      'returned no JSON output and exited with code 1 (jq: bad filter)',
      sh('echo "jq: bad filter" >&2; exit 1'),
    ],
    ['exited with code 3 after its JSON output', `${prints({ continue: true })}exit 3`],
    [
      'returned incomplete output: missing permissionDecision. See',
      prints({ hookSpecificOutput: { hookEventName: 'PreToolUse' } }),
    ],
    ['returned invalid output: continue must be true or false', prints({ continue: 'no' })],
    ['returned invalid output: it is not valid JSON', prints('{"systemMessage": "a "b""}')],
    ['returned an unknown field: message (did you mean systemMessage?)', prints({ message: 'Hi' })],
    ['was ended by SIGKILL', sh('kill -9 $$'), { args: [] }],
    ['printed more than 30 MB', sh('head -c 40000000 /dev/zero | tr "\\0" x')],
    ['has Windows line endings', '#!/bin/sh\r\nexit 0\r\n'],
    ['gone.sh was not found', '', { command: './gone.sh' }],
    ['gone.sh was not found', '', { command: './gone.sh', args: [] }],
    ['gone.mjs was not found', '', { command: 'node "$CLAUDE_PROJECT_DIR/gone.mjs"' }],
    ['its program was not found', '', { command: 'no-such-program', args: [] }],
    ['plain is not executable. Run chmod +x', '', { command: './plain' }],
    ['plain is not executable. Run chmod +x', '', { command: './plain', args: [] }],
  ];

  test.each(CASES)('both audiences read: %s', async (message, body, options) => {
    const files = { 'check.sh': body, plain: sh('') };
    const result = await runProvider(script, before, project(files, options));
    expect(result).toMatchObject({
      outcome: 'failed',
      decision: 'continue',
      user: expect.stringContaining(message),
    });
    const { content } = result.blocks.find(({ type }) => type === 'prebrief_problem');
    expect(content).toMatchObject({
      message: expect.stringContaining(message),
      script: options?.command ?? './check.sh',
      received: { stdout: expect.any(String) },
      expected: { hookSpecificOutput: { permissionDecision: 'one of allow, deny, ask, defer' } },
    });
  });

  test('a guard that fails is closed', async () => {
    expect((await run(before, sh('exit 1'), { onFailure: 'block' })).decision).toBe('deny');
  });

  test('a message ends with a page that opens', async () => {
    const { problems, decision } = await run(
      before,
      prints({ hookSpecificOutput: { permissionDecision: 'deny' } }),
    );
    const [sentence, page] = problems[0].message.split('. See ');
    expect(sentence).toBe(
      'Hook ./check.sh returned incomplete output: missing permissionDecisionReason',
    );
    expect([decision, readFileSync(page, 'utf8')]).toEqual(['deny', README]);
  });

  test('a guard whose output was repaired whole does not fail closed', async () => {
    const result = await run(before, prints({ additionalContext: 'x' }), { onFailure: 'block' });
    expect(result).toMatchObject({ outcome: 'ok', decision: 'continue' });
  });

  test('a deny with a failing exit code is no failure', async () => {
    expect(await run(before, `${prints(DENY)}exit 1`)).toMatchObject({
      outcome: 'ok',
      reason: 'Not on main.',
    });
  });

  test("an interpreter's exit code 2 for a missing script blocks a tool call, and never holds a turn", async () => {
    const setup = project({}, { command: 'sh ./gone.sh || exit 2' });
    expect(await runProvider(script, before, setup)).toMatchObject({
      outcome: 'failed',
      decision: 'deny',
    });
    expect(await runProvider(script, events.stop(), setup)).toMatchObject({
      outcome: 'failed',
      decision: 'continue',
    });
  });

  test('a script that hangs is late, its children end, and only its deny counts', async () => {
    const setup = project({
      'check.sh': `${prints({ ...DENY, systemMessage: 'x' })}sleep 600 & echo $! > pid; wait`,
    });
    const pidFile = join(setup.cwd, 'pid');
    const controller = new AbortController();
    const running = runProvider(script, before, { ...setup, signal: controller.signal });
    await expect.poll(() => readFileSync(pidFile, 'utf8')).toMatch(/\d\n/);
    controller.abort();
    const [{ problems, ...result }] = (await running).returned;
    expect(result).toEqual({ decision: 'deny', reason: 'Not on main.' });
    expect(problems).toMatchObject([
      {
        code: 'script-late',
        outcome: 'late',
        message: expect.stringMatching(/timed out.*"timeoutMs"/),
      },
    ]);
    await expect.poll(() => isAlive(Number(readFileSync(pidFile, 'utf8')))).toBe(false);
  });

  test('a late guard fails closed', async () => {
    const result = await run(before, sh('sleep 600'), { timeoutMs: 100, onFailure: 'block' });
    expect(result).toMatchObject({ outcome: 'late', decision: 'deny' });
  });

  test('a secret at the end of the excerpt is not cut in half', async () => {
    const setup = project({ 'check.sh': sh(`echo "${'x '.repeat(492)}$API_TOKEN"; exit 1`) });
    const { model } = await runProvider(script, before, {
      ...setup,
      env: { ...setup.env, API_TOKEN: 'hunter2'.repeat(6) },
    });
    expect(model).toContain('x x x');
    expect(model).not.toContain('hunter2');
  });
});

test.each([
  ['./check.sh', undefined],
  ['sh plain', undefined],
  ['npx eslint src/gone.js', undefined],
  ['python3 -m pytest gone.py', undefined],
  ['"$TOOLS"/gone.sh', undefined],
  ['./plain', 'is not executable'],
  ['uv run .claude/hooks/gone.py', 'was not found'],
])('doctor, on %s, finds: %s', async (command, message) => {
  const setup = project({ 'check.sh': sh(''), plain: '' }, { command });
  const findings = await open(setup).check();
  expect(findings).toEqual(
    message
      ? [
          {
            code: 'script-not-run',
            message: expect.stringContaining(message),
            fix: expect.any(String),
          },
        ]
      : [],
  );
});

describe('the README', () => {
  const examples = [...README.matchAll(/<!-- output on (\w+) -->\n+```json\n(.*?)```/gs)].map(
    ([, name, json]) => [name, json],
  );
  test.each(examples)('has valid output for %s', async (name, json) => {
    const event = {
      PreToolUse: before,
      PostToolUse: after,
      UserPromptSubmit: events.prompt('Hi'),
      SessionStart: start,
    }[name];
    expect(await run(event, prints(json))).toMatchObject({ outcome: 'ok', problems: [] });
  });
});
