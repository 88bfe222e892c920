import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../build/workspace.js';
import { sh } from '../rig/consumer.js';
import { createSandbox } from '../rig/index.js';
import { pinned } from '../rig/pinned.js';

const prettier = () => join(pinned('managers'), '.bin/prettier');
const biome = () => join(root, 'node_modules/.bin/biome');
const DOCS = { 'docs/api.md': '# API\n' };

/** A list that outgrows 80 columns, a list of objects, and a skill. */
async function setUp(sandbox) {
  await sh(sandbox, 'npx prebrief init --yes && npx prebrief add contextDirIndex testRunner --yes');
  await sh(sandbox, 'npx prebrief add guardrail --on PreToolUse --set command=rm deny=No');
}

test.each([
  ['Prettier', {}, prettier],
  [
    'Prettier with its own style',
    {
      '.prettierrc': {
        useTabs: true,
        printWidth: 120,
        semi: false,
        singleQuote: true,
        bracketSpacing: false,
      },
    },
    prettier,
  ],
  ['Biome', { 'biome.json': {} }, biome],
])('%s finds nothing to change in what Prebrief writes', async (_, files, program) => {
  const sandbox = await createSandbox({ files: { ...DOCS, ...files } });
  const isBiome = program === biome;
  mkdirSync(join(sandbox.dir, 'node_modules/.bin'), { recursive: true });
  symlinkSync(program(), join(sandbox.dir, 'node_modules/.bin', isBiome ? 'biome' : 'prettier'));
  await setUp(sandbox);
  expect(sandbox.has('.claude/skills/prebrief/skills/describe-documents/SKILL.md')).toBe(true);
  await sh(sandbox, `${program()} ${isBiome ? 'ci --error-on-warnings' : '--check'} .claude`);
  expect(await sh(sandbox, 'npx prebrief init --yes')).toContain('Nothing changed');
  await sh(sandbox, 'npx prebrief uninstall');
  expect(await sh(sandbox, 'find .claude -type f')).toBe('.claude/settings.json\n');
  await sh(sandbox, `${program()} ${isBiome ? 'ci' : '--check'} .claude`);
});

test('ESLint reports nothing in the mod, with no rules or with all', async () => {
  const linters = pinned('linters');
  const all = `import js from '${linters}/@eslint/js/src/index.js'; export default [js.configs.all];`;
  const sandbox = await createSandbox({
    transport: 'mod',
    files: { 'none.js': 'export default [{}];', 'all.js': all },
  });
  for (const config of ['none.js', 'all.js']) {
    const shown = await sh(
      sandbox,
      `node ${linters}/eslint/bin/eslint.js -c ${config} --max-warnings 0 -f json .claude`,
    );
    expect(JSON.parse(shown)).toMatchObject([
      { filePath: expect.stringContaining('register.js'), messages: [] },
    ]);
  }
});

test("a settings file that the project's formatter would change keeps its bytes", async () => {
  const original =
    '{"env":   {"A": "b"},\n"additionalContext": {"onSessionStart": ["gitBranch"], "$offered": "prebrief:safe"}}';
  const sandbox = await createSandbox({ files: { '.claude/settings.json': original } });
  symlinkSync(prettier(), join(sandbox.dir, 'node_modules/.bin/prettier'));
  await sh(sandbox, 'npx prebrief init --yes && npx prebrief uninstall');
  expect(sandbox.read('.claude/settings.json')).toBe(original);
});
