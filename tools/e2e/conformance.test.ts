// What holds in every host, shown in the real ones. Each session is run once, and several tests
// read what it left.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AGENTS, openAgent, runAgent } from '../rig/agents/index.js';
import { pinned } from '../rig/pinned.js';
import { createSandbox, removeSandboxes } from '../rig/sandbox.js';

const occurrences = (text, part) => text.split(part).length - 1;
const HOSTS = ['--host', AGENTS.map(({ name }) => name).join(',')];

/** Counts its runs in the session's state. */
const COUNTER = `export default {
  name: 'counter', description: 'Counts.',
  provide: async ({ event, state }) =>
    [{ type: 'count', label: 'Count', content: event.name + ' is run ' + (await state.increment('runs', 1)) + '.' }],
};`;

const RECORDER = `import { appendFileSync, readFileSync } from 'node:fs';
const payload = JSON.parse(readFileSync(0, 'utf8'));
appendFileSync(process.env.HOME + '/heard', JSON.stringify({ ...payload, team: process.env.TEAM }) + '\\n');
if (payload.tool_input?.command === 'echo short') {
  const updatedInput = { ...payload.tool_input, command: 'echo re$((1+1))written' };
  console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput } }));
}`;

const SUM = 'export const sum = (a, b) => a + b;';
const FILES = {
  'package.json': { private: true, type: 'module', scripts: { test: 'node --test' } },
  '.oxlintrc.json': { rules: { 'no-debugger': 'error' } },
  'src/sum.js': `${SUM}\n`,
  'src/sum.test.js': `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { sum } from './sum.js';\n\ntest('adds two numbers', () => assert.equal(sum(1, 2), 3));\n`,
  'vendor/lib.js': 'export const kept = true;\n',
  'long.md': 'Größe <über> alles. '.repeat(2000),
  'tools/recorder.mjs': RECORDER,
};

const CHOICES = [
  { label: 'Migrate', action: 'PREPEND_CONTEXT', context: 'Use the new login.' },
  { label: 'Abort', action: 'ABORT' },
];
const recorder = { provider: 'script', command: 'node tools/recorder.mjs' };
const fact = { provider: 'file', text: 'Releases are on Fridays.' };
const CONTEXT = {
  budget: 50_000,
  onSessionStart: ['gitBranch', 'counter', recorder],
  onUserPromptSubmit: [
    'gitBranch',
    'counter',
    fact,
    { provider: 'file', path: 'long.md', pattern: 'everything' },
    { provider: 'guardrail', pattern: 'oldLogin', prompt: 'That is deprecated.', choices: CHOICES },
    ...AGENTS.map(({ name }) => ({ provider: 'file', text: `Only for ${name}.`, $hosts: [name] })),
  ],
  onPreToolUse: [
    { provider: 'guardrail', command: 'git push', flags: ['--force'], deny: 'Never force a push.' },
    { provider: 'guardrail', paths: ['vendor/'], deny: 'The vendor folder is not ours.' },
    { provider: 'guardrail', command: 'touch', prompt: 'May it touch that?', choices: CHOICES },
    { provider: 'guardrail', command: 'uname', warn: 'Mind the platform.' },
    { ...recorder, matcher: 'Bash|Edit|Write' },
  ],
  onPostToolUse: [
    { provider: 'testRunner', waitMs: 570_000 },
    { provider: 'diagnostics', waitMs: 570_000 },
    { ...recorder, matcher: 'Edit|Write' },
  ],
  onSessionEnd: [recorder],
};

/**
 * One repository with one settings file, wired for all hosts. Claude Code goes without its mod, as
 * the others do.
 */
async function project(...inits) {
  const sandbox = await createSandbox({
    context: CONTEXT,
    settings: { env: { TEAM: 'payments' } },
    files: FILES,
  });
  sandbox.write({
    'node_modules/prebrief-provider-counter/package.json': {
      name: 'prebrief-provider-counter',
      type: 'module',
      main: 'index.js',
    },
    'node_modules/prebrief-provider-counter/index.js': COUNTER,
  });
  for (const name of ['oxlint', '.bin/oxlint'])
    symlinkSync(join(pinned('linters'), name), join(sandbox.dir, 'node_modules', name));
  // As a global install does.
  mkdirSync(join(sandbox.home.dir, 'bin'));
  symlinkSync(sandbox.bin, join(sandbox.home.dir, 'bin/prebrief'));
  sandbox.env.PATH += `:${join(sandbox.home.dir, 'bin')}`;
  for (const flags of inits) {
    const { code, stderr } = await sandbox.prebrief(['init', '--yes', ...flags]);
    if (code !== 0) throw new Error(stderr);
  }
  for (const { dir } of [sandbox, sandbox.home])
    rmSync(join(dir, '.claude/skills'), { recursive: true, force: true });
  sandbox.repo.commit('Wire Prebrief');
  return sandbox;
}

function heardIn({ home }) {
  const log = join(home.dir, 'heard');
  return existsSync(log)
    ? execFileSync('cat', [log], { encoding: 'utf8' })
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [];
}

describe.each(AGENTS)('in $name', (agent) => {
  describe('a headless session', () => {
    let sandbox;
    let all;
    /** What the model was told after each step. */
    let after;

    beforeAll(async () => {
      sandbox = await project(HOSTS, ['--user', ...HOSTS]);
      const remote = join(sandbox.home.dir, 'remote.git');
      execFileSync('git', ['init', '-q', '--bare', remote]);
      const at = (name) => join(sandbox.dir, name);
      const steps = {
        push: [agent.shell(`git push --force ${remote} HEAD`)],
        edit: agent.edit([
          { file: at('notes.txt'), to: 'A note' },
          { file: at('vendor/lib.js'), from: 'export const kept = true;', to: 'changed' },
        ]),
        redirect: [agent.shell('echo changed > vendor/lib.js')],
        ask: [agent.shell('touch asked')],
        warn: [agent.shell('uname >/dev/null; echo own$((20+22))')],
        rewrite: [agent.shell('echo short')],
        fault: agent.edit([
          { file: at('src/sum.js'), from: SUM, to: SUM.replace('+', '-') },
          { file: at('src/debug.js'), to: 'debugger;' },
        ]),
        stop: undefined,
        shellEdit: [agent.shell("echo 'debugger;' > src/more.js; echo out$((20+22))")],
      };
      const { requests } = await runAgent(agent, sandbox, {
        prompt: 'Tell me everything',
        script: Object.values(steps),
      });
      after = Object.fromEntries(
        ['start', ...Object.keys(steps), 'second'].map((name, at) => [name, requests[at]?.latest]),
      );
      after.start = requests[0].text;
      all = requests.at(-1).text;
    });
    afterAll(removeSandboxes);

    test('is briefed at the start and on the prompt, with each fact once', () => {
      const parts = ['prebrief Git branch', 'Releases are on Fridays.'];
      expect(
        [after.start, all].map((text) => parts.map((part) => occurrences(text, part))),
      ).toEqual([
        [1, 1],
        [1, 1],
      ]);
      expect(after.start).toMatch(/[<[]prebrief Git branch.*\n.*feature\/login/);
    });

    test('runs an entry only in the hosts that it names', () => {
      expect(all.match(/Only for .*/g)).toEqual([`Only for ${agent.name}.`]);
    });

    test("runs a third party's provider once for each event, with the session's state", () => {
      expect(all.match(/\w+ is run \d+/g)).toEqual([
        'SessionStart is run 1',
        'UserPromptSubmit is run 2',
      ]);
    });

    test('has long context cut by the budget, and not by the host', () => {
      expect(after.start).toMatch(
        /Größe[\s\S]*[<[]\/prebrief[>\]][\s\S]*Prebrief shortened "long\.md"/,
      );
      expect(after.start).not.toMatch(/truncated output|Output too large/);
    });

    test('stops a forced push', () => {
      expect(after.push).toContain('Never force a push');
      expect(
        execFileSync('git', ['-C', join(sandbox.home.dir, 'remote.git'), 'branch'], {
          encoding: 'utf8',
        }),
      ).toBe('');
    });

    test('protects a folder, also as the second file of an edit and from the shell', () => {
      for (const told of [after.edit, after.redirect])
        expect(told).toContain('The vendor folder is not ours');
      expect(sandbox.read('vendor/lib.js')).toBe(FILES['vendor/lib.js']);
    });

    test('refuses a call that nobody can be asked about, and says why', () => {
      expect(after.ask).toMatch(/May it touch that\?/);
      expect(sandbox.has('asked')).toBe(false);
    });

    test('passes on a warning about a call that it lets run', () => {
      expect(['Mind the platform.', 'own42'].map((part) => occurrences(after.warn, part))).toEqual([
        1, 1,
      ]);
    });

    test('runs a command as a script rewrote it', () => {
      expect(after.rewrite).toContain('re2written');
    });

    test('reports a broken test and a diagnostic after an edit of two files', () => {
      expect(after.fault).toContain('adds two numbers');
      expect(after.fault).toMatch(/src\/debug\.js[\s\S]*no-debugger/);
    });

    test("reports an edit made in the shell, and keeps the tool's own output", () => {
      expect(after.shellEdit).toContain('out42');
      expect(after.shellEdit).toContain('src/more.js');
    });

    test('is held at the end of the turn, once for each fault', () => {
      expect(after.stop).toMatch(/Still unresolved[\s\S]*adds two numbers/);
      expect(occurrences(all, '• Still unresolved')).toBeLessThanOrEqual(2);
    });

    test("gives a script Claude Code's JSON, once for each call and file, and the settings' variables", async () => {
      await expect.poll(() => heardIn(sandbox).at(-1).hook_event_name).toBe('SessionEnd');
      await expect.poll(() => sandbox.processes()).toEqual([]);
      const heard = heardIn(sandbox);
      const on = (event) => heard.filter(({ hook_event_name }) => hook_event_name === event);
      const callsOn = (event) =>
        on(event)
          .flatMap(({ tool_name, tool_input }) =>
            tool_input.file_path?.includes('/src/') ? [[tool_name, tool_input]] : [],
          )
          .sort();
      const calls = [
        [
          'Edit',
          expect.objectContaining({
            file_path: join(sandbox.dir, 'src/sum.js'),
            old_string: SUM,
            new_string: SUM.replace('+', '-'),
          }),
        ],
        ['Write', { file_path: join(sandbox.dir, 'src/debug.js'), content: 'debugger;\n' }],
      ];
      expect([callsOn('PreToolUse'), callsOn('PostToolUse')]).toEqual([calls, calls]);
      expect(
        on('PreToolUse').filter(
          ({ tool_name, tool_input }) =>
            tool_name === 'Bash' && tool_input.command === 'touch asked',
        ),
      ).toHaveLength(1);
      expect(on('SessionStart')).toMatchObject([
        { source: 'startup', cwd: sandbox.dir, team: 'payments' },
      ]);
      expect(on('SessionEnd')).toMatchObject([{ session_state: { runs: 2 } }]);
    });
  });

  describe('a session in a terminal', () => {
    let sandbox;
    let terminal;

    beforeAll(async () => {
      sandbox = await project(HOSTS);
      const edit = agent.edit([
        { file: join(sandbox.dir, 'src/sum.js'), from: SUM, to: SUM.replace('a + b', 'b + a') },
      ]);
      // Claude Code and Gemini CLI read only the settings of the folder that they start in.
      const cwd = ['codex', 'copilot'].includes(agent.name)
        ? join(sandbox.dir, 'src')
        : sandbox.dir;
      terminal = await openAgent(agent, sandbox, { cwd, script: [edit] });
    });
    afterAll(removeSandboxes);

    test('holds a prompt with a question, and takes a number as the answer', async () => {
      await terminal.submit('Fix oldLogin');
      await terminal.until(/That is deprecated[\s\S]*1\. Migrate/);
      expect(terminal.requests).toEqual([]);
      await terminal.submit('1');
      await terminal.until(/Done\./);
      expect(terminal.requests[0].text).toContain('Use the new login.\n\nFix oldLogin');
    });

    test('shows the receipt', async () => {
      expect(await terminal.until(/Checked 1 file/)).toMatch(/Checked 1 file: .*1 test pass/);
    });

    test('repeats no fact on a later prompt', async () => {
      await terminal.submit('Go on');
      await expect.poll(() => terminal.requests.at(-1).latest).toContain('Go on');
      const { text } = terminal.requests.at(-1);
      expect(
        ['prebrief Git branch', 'Releases are on Fridays.'].map((part) => occurrences(text, part)),
      ).toEqual([1, 1]);
    });

    test('is well, by what doctor says', async () => {
      const { checks } = JSON.parse(
        (await sandbox.prebrief(['doctor', '--json', '--host', agent.name])).stdout,
      );
      expect(
        checks.filter(({ level, code }) => level === 'problem' || code === 'host-untrusted'),
      ).toEqual([]);
    });

    test('ends once, and leaves no process', async () => {
      expect(sandbox.sessionPids()).toHaveLength(1);
      await terminal.submit(agent.quit);
      await terminal.exited;
      await expect.poll(() => sandbox.processes()).toEqual([]);
      expect(
        heardIn(sandbox).filter(({ hook_event_name }) => hook_event_name === 'SessionEnd'),
      ).toHaveLength(1);
    });
  });

  describe("with only the user's wiring", () => {
    test("runs a project's entries only once the host trusts it", async () => {
      const sandbox = await project(['--user', '--host', agent.name]);
      const untrusted = await runAgent(agent, sandbox, { isTrusted: false });
      expect([
        heardIn(sandbox),
        untrusted.requests.some(({ text }) => text.includes(fact.text)),
      ]).toEqual([[], false]);
      const trusted = await runAgent(agent, sandbox);
      expect(trusted.requests[0].text).toContain(fact.text);
      expect(heardIn(sandbox)[0].hook_event_name).toBe('SessionStart');
    });
  });
});
