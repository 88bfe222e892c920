import { expect, test } from 'vitest';
import { createIsolatedSandbox } from '../../../../tools/rig/isolated.js';

const FILES = {
  codex: '.codex/hooks.json',
  copilot: '.github/hooks/prebrief.json',
  gemini: '.gemini/settings.json',
};
const OTHERS = Object.keys(FILES).flatMap((name) => ['--host', name]);
const context = { onPreToolUse: [{ provider: 'guardrail', command: 'git push', deny: 'No' }] };

test.each([
  ['{}\n', '{\n  "version": 1\n}\n', '{}'],
  ['', '', ' \n'],
  [
    '{"hooks":{"Stop":[]}}',
    '{ "version": 1, "hooks": { "Stop": [] } }',
    '{\n  "hooks": {\n    "AfterAgent": []\n  }\n}\n',
  ],
])('uninstall leaves a file that held no hook before init (%#)', async (codex, copilot, gemini) => {
  const files = {
    [FILES.codex]: codex,
    [FILES.copilot]: copilot,
    [FILES.gemini]: gemini,
    '.claude/settings.local.json': codex,
  };
  const sandbox = await createIsolatedSandbox({
    context,
    files,
    settings: { hooks: { Stop: [], PreToolUse: [] } },
  });
  await sandbox.prebrief(['init', '--yes', '--host', 'claude-code', ...OTHERS]);
  expect(Object.values(FILES).map((file) => sandbox.read(file).includes('prebrief'))).toEqual([
    true,
    true,
    true,
  ]);
  await sandbox.prebrief(['uninstall']);
  expect(sandbox.repo.git('status', '--porcelain')).toBe('');
});

const CLAUDE = '.claude/settings.json';
const SKILLS = '.claude/skills/prebrief-guards/hooks/hooks.json';

test('doctor finds, and init mends, the hooks of each host that were narrowed', async () => {
  const sandbox = await createIsolatedSandbox({ context });
  const init = () => sandbox.prebrief(['init', '--yes', '--host', 'claude-code', ...OTHERS]);
  const readAll = () =>
    [CLAUDE, SKILLS, ...Object.values(FILES)].map((file) => JSON.parse(sandbox.read(file)));
  await init();
  const wired = readAll();

  const narrow = (file, event, edit) => {
    const settings = JSON.parse(sandbox.read(file));
    settings.hooks[event] = settings.hooks[event].map(edit);
    sandbox.write({ [file]: settings });
  };
  const expectFoundAndMended = async (...expected) => {
    const { checks } = JSON.parse((await sandbox.prebrief(['doctor', '--json'])).stdout);
    const found = checks.filter(({ code }) => code?.startsWith('wiring-'));
    expect(found.map(({ host, code }) => `${host} ${code}`).sort()).toEqual(expected);
    await init();
    expect(readAll()).toEqual(wired);
  };
  const toEdits = (group) => ({ ...group, matcher: 'Edit' });
  const withKeys =
    (keys) =>
    ({ hooks: [hook] }) => ({ hooks: [{ ...hook, ...keys }] });

  narrow(CLAUDE, 'PreToolUse', toEdits);
  narrow(FILES.codex, 'PreToolUse', toEdits);
  narrow(FILES.copilot, 'PreToolUse', toEdits);
  narrow(FILES.gemini, 'BeforeTool', toEdits);
  await expectFoundAndMended(
    'claude-code wiring-incomplete',
    'codex wiring-stale',
    'copilot wiring-stale',
    'gemini wiring-stale',
  );
  narrow(CLAUDE, 'PreToolUse', withKeys({ if: 'Edit(*)' }));
  narrow(SKILLS, 'PreSkillShellCommand', toEdits);
  await expectFoundAndMended('claude-code wiring-skills', 'claude-code wiring-stale');
  narrow(CLAUDE, 'PreToolUse', withKeys({ async: true }));
  await expectFoundAndMended('claude-code wiring-stale');
});

const BOM = [(text) => `\ufeff${text}`, 'a byte order mark'];
const COMMENT = [(text) => `// Ours\n${text}`, 'line 1, column 1: a comment'];
const COMMA = [
  (text) => text.replace('{', '{ // Ours\n"a": [1,],'),
  'line 2, column 8: a trailing comma',
];
const UTF_16 = [(text) => Buffer.from(`\ufeff${text}`, 'utf16le'), 'not UTF-8'];

test('doctor and init name what keeps a host from reading its hooks', async () => {
  const sandbox = await createIsolatedSandbox({ context });
  await sandbox.prebrief(['init', '--yes', '--host', 'copilot,gemini']);
  const wired = { copilot: sandbox.read(FILES.copilot), gemini: sandbox.read(FILES.gemini) };
  for (const round of [
    { copilot: BOM, gemini: COMMA },
    { copilot: COMMENT, gemini: BOM },
    { copilot: UTF_16 },
  ]) {
    const mistakes = Object.entries(round);
    for (const [host, [change]] of mistakes) sandbox.write({ [FILES[host]]: change(wired[host]) });
    const { checks } = JSON.parse((await sandbox.prebrief(['doctor', '--json'])).stdout);
    for (const [host, [, cause]] of mistakes) {
      const fix = expect.stringContaining(cause);
      expect(checks).toContainEqual(expect.objectContaining({ host, level: 'problem', fix }));
      const init = await sandbox.prebrief(['init', '--yes', '--host', host]);
      expect(init).toMatchObject({ code: 1, stderr: fix });
    }
  }
});

test('a rule on a command is added before tool calls only, and loses nothing, unlike the rules that ask', async () => {
  const sandbox = await createIsolatedSandbox();
  await sandbox.prebrief(['add', 'guardrail', '--set', 'command=git push', 'deny=No']);
  expect(JSON.parse(sandbox.read('.claude/settings.json')).additionalContext).toEqual(context);
  await sandbox.prebrief(['init', '--yes', ...OTHERS]);
  expect(
    (await sandbox.prebrief(['doctor'])).stdout.match(
      /No entry loses anything|denies a call where/g,
    ),
  ).toEqual(['denies a call where', 'No entry loses anything', 'denies a call where']);
});
