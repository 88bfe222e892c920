import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { found, project, quiet, testWith } from '../fixtures/project.js';

const ESLINT = "export default [{ ignores: ['vendor'] }, { rules: { 'no-debugger': 'error' } }];";
const SCRIPT = { file: 'src/a, é.js', bad: 'debugger;\n', fine: 'console.log(1);\n' };
const BIOME = {
  vcs: { enabled: true, clientKind: 'git', useIgnoreFile: true },
  files: { includes: ['**', '!vendor'] },
};

describe.each([
  ['eslint', SCRIPT, 'eslint.config.mjs', ESLINT, 'no-debugger'],
  ['biome', SCRIPT, 'biome.json', BIOME, 'lint/suspicious/noDebugger'],
  ['oxlint', SCRIPT, '.oxlintrc.json', { ignorePatterns: ['vendor'] }, 'eslint(no-debugger)'],
  [
    'ruff',
    { file: 'src/a, é.py', bad: 'print(f"")\n', fine: 'print(1)\n' },
    'pyproject.toml',
    '[tool.ruff]\nfix = true\nexclude = ["vendor"]\nlint.select = ["F"]',
    'F541',
  ],
])('%s', (tool, { file, bad, fine }, configName, config, rule) => {
  const live = tool === 'ruff' ? testWith('ruff', '--version') : test;

  live('reports what an edit introduced, and not the old finding whose line moved', async () => {
    const p = project({ [configName]: config, [file]: fine + bad });
    await p.prompt();
    expect(await p.edit({ [file]: fine + fine + bad })).toMatchObject(quiet);
    const result = await p.edit({ [file]: bad + fine + fine + bad });
    expect(result).toMatchObject({ decision: 'continue_with_feedback', problems: [] });
    expect(result.blocks).toMatchObject([
      { type: 'diagnostics', content: { file, findings: [{ line: 1, tool, rule }] } },
    ]);
    expect(readFileSync(join(p.dir, file), 'utf8')).toBe(bad + fine + fine + bad);
  });

  live('reports a syntax error, and leaves alone what the project ignores', async () => {
    const p = project({ [configName]: config });
    expect(await p.edit({ [`vendor/${file}`]: bad })).toMatchObject(quiet);
    expect(found(await p.edit({ [file]: 'x = = (' }))).toContain(`${file}:1`);
  });

  live('a broken configuration is a failure that quotes the tool', async () => {
    const p = project({ [configName]: '[tool.ruff]\n{{{' });
    const result = await p.edit({ [file]: fine });
    expect(result).toMatchObject({ outcome: 'failed', user: expect.stringMatching(`${tool} gave no report.*It said`) });
  });
});

test('each package of a monorepo is linted by its own configuration', async () => {
  const p = project({ 'web/eslint.config.mjs': ESLINT, 'api/package.json': { devDependencies: { oxlint: '*' } } });
  const { blocks } = await p.edit({ 'web/--fix.js': 'debugger;', 'api/a.js': 'debugger;', 'other/a.js': 'debugger;' });
  expect(blocks.map(({ content }) => [content.file, content.findings.map(({ tool }) => tool)])).toEqual([
    ['web/--fix.js', ['eslint']],
    ['api/a.js', ['oxlint']],
  ]);
});

test('a named tool needs no configuration, and `severity` drops its warnings', async () => {
  expect(found(await project({}, { options: { tools: ['oxlint'] } }).edit({ 'a.js': 'debugger;' }))).toEqual([
    'a.js:1',
  ]);
  const strict = project({}, { options: { tools: ['oxlint'], severity: 'error' } });
  expect(await strict.edit({ 'a.js': 'debugger;' })).toMatchObject(quiet);
});

test("a missing tool is named to both audiences and to doctor, and doesn't cost another's findings", async () => {
  const p = project({ 'eslint.config.mjs': ESLINT, '.oxlintrc.json': {} });
  expect(await p.check()).toEqual([]);
  rmSync(join(p.dir, 'node_modules/eslint'));
  const { model, user } = await p.edit({ 'a.js': 'debugger;' });
  for (const text of [model, user]) expect(text).toContain('npm install --save-dev eslint');
  expect(model).toContain('no-debugger');
  expect(await p.check()).toMatchObject([
    { code: 'checker-unavailable', works: 'partly', fix: expect.stringContaining('npm install --save-dev eslint') },
  ]);
  expect(await project({}).check()).toMatchObject([{ code: 'checker-none' }]);
});

const PASSED = 'passed: no new lint findings';
const scripts = (all) => ({ 'package.json': { name: 'app', scripts: all } });

describe("the project's own command", () => {
  test('gives the configuration and the folders, and neither fixes nor caches', async () => {
    const p = project({
      ...scripts({ base: 'cross-env A=1 eslint -c conf/lint.mjs --cache --fix', lint: 'npm run base -- src' }),
      'conf/lint.mjs': "export default [{ rules: { semi: process.env.A ? 'error' : 'off' } }];",
      'src/a.js': '',
      'tools/b.js': '',
    });
    const { blocks } = await p.edit({ 'src/a.js': 'f()\n', 'tools/b.js': 'f()\n' });
    expect(blocks).toMatchObject([{ content: { file: 'src/a.js', findings: [{ fixWith: 'eslint --fix' }] } }]);
    expect(readFileSync(join(p.dir, 'src/a.js'), 'utf8')).toBe('f()\n');
    expect(p.litter()).toEqual([]);
  });

  test('makes warnings count where it allows none, but not the one about an ignored file', async () => {
    const config = ESLINT.replace('error', 'warn');
    const files = { ...scripts({ lint: 'eslint . --max-warnings 0' }), 'eslint.config.mjs': config };
    const p = project(files, { options: { severity: 'error' } });
    expect(await p.turn({ 'vendor/a.js': 'debugger;' })).toEqual([]);
    expect(await p.turn({ 'a.js': 'debugger;' })).toEqual(['failed: 1 new lint finding', 'new a.js:1 no-debugger']);
  });

  test('`biome check` also judges the format, and line endings that git converts stay old', async () => {
    const p = project({ ...scripts({ lint: 'biome check --write .' }), 'biome.json': '{}\n', 'a.js': 'f();\n' });
    expect(await p.turn({ 'a.js': 'f( );\n' })).toEqual(['failed: 1 new lint finding', 'new a.js:1 format']);
    p.git('config', 'core.autocrlf', 'true');
    rmSync(join(p.dir, 'a.js'));
    p.git('checkout', 'a.js');
    await p.prompt();
    p.write({ 'a.js': 'f();\r\ng();\r\n' });
    expect(await p.bash()).toMatchObject(quiet);
    expect((await p.stop()).verdicts).toMatchObject([{ outcome: 'passed', failures: [{ age: 'older' }] }]);
  });

  test("ESLint 8 heeds the root's .eslintignore, and lints only the endings that it would in a folder", async () => {
    const files = {
      '.eslintrc.json': { root: true, overrides: [{ files: '*.jsx', rules: {} }] },
      '.eslintignore': 'web/generated\n',
      'web/.eslintrc.json': { rules: { 'no-debugger': 'error' } },
    };
    const changes = { 'web/generated/a.js': 'debugger;', 'web/b.ts': 'let b: 1;', 'web/c.jsx': 'debugger;' };
    const installed = { eslint: 'eslint8' };
    expect(found(await project(files, { installed }).edit(changes))).toEqual(['web/c.jsx:1']);
    const withExt = project({ ...files, ...scripts({ lint: 'eslint --ext .js,.ts .' }) }, { installed });
    expect(found(await withExt.edit(changes))).toEqual(['web/b.ts:1']);
  });

  test('a suppression that an edit leaves unused fails, as it does for the project', async () => {
    const suppressions = { 'a.js': { 'no-debugger': { count: 1 } } };
    const p = project({ 'eslint.config.mjs': ESLINT, 'eslint-suppressions.json': suppressions, 'a.js': 'debugger;' });
    const name = 'eslint-suppressions.json:1 unused-suppressions';
    expect(await p.turn({ 'a.js': 'f();' })).toEqual(['failed: 1 new lint finding', `new ${name}`]);
    expect(await p.turn({ 'a.js': 'g();' })).toEqual([PASSED, `older ${name}`]);
  });
});

describe('an edit to the configuration', () => {
  const files = { 'eslint.config.mjs': ESLINT, 'a.js': 'debugger;\nvar a;\n' };
  const turnedOn = ['failed: 1 new lint finding', 'new a.js:2 no-var', 'older a.js:1 no-debugger'];

  test('answers for what a new rule finds in other files', async () => {
    const config = ESLINT.replace("'no-debugger'", "'no-var': 2, 'no-debugger'");
    expect(await project(files).turn({ 'eslint.config.mjs': config })).toEqual(turnedOn);
    const scripted = project({ ...files, ...scripts({ lint: 'eslint .' }) });
    expect(await scripted.turn(scripts({ lint: 'eslint . --rule no-var:2' }))).toEqual(turnedOn);
  });

  test('answers for a tool that no longer starts; mending it leaves findings of unknown age', async () => {
    const p = project(files);
    expect(await p.turn({ 'eslint.config.mjs': '{{{' })).toContain('new eslint.config.mjs:1 eslint');
    await p.prompt();
    const told = await p.edit({ 'eslint.config.mjs': ESLINT });
    expect(told).toMatchObject({ decision: 'continue', user: expect.stringContaining('1 error of unknown age') });
    expect(await p.stop()).toMatchObject({
      model: '',
      verdicts: [{ outcome: 'not-checked', summary: '1 lint finding of unknown age', failures: [{ age: 'unknown' }] }],
    });
  });
});

test('at the stop, the files that import an edited one are linted too', async () => {
  const p = project({
    '.oxlintrc.json': { plugins: ['import'], rules: { 'import/default': 'error' } },
    'a.js': 'export default 1;\n',
    'b.js': "import a from './a.js';\nconsole.log(a);\n",
  });
  expect(await p.turn({ 'a.js': 'export const a = 1;\n' })).toContain('new b.js:1 import(default)');
  expect((await p.bash()).blocks).toEqual([]);
});

test('what a mended syntax error had hidden is not blamed on the edit', async () => {
  const p = project({ 'eslint.config.mjs': ESLINT, 'a.js': 'debugger;\nf(;\n' });
  expect(await p.turn({ 'a.js': 'debugger;\nf();\n' })).toContain('unknown a.js:1 no-debugger');
});

test('a finding of unknown age that a stop made is told with the next prompt, once', async () => {
  const p = project({ '.oxlintrc.json': {}, 'a.js': 'debugger;\nf(;\n' }, { on: ['Stop'] });
  await p.turn({ 'a.js': 'debugger;\nf();\n' });
  expect(found(await p.prompt())).toEqual(['a.js:1']);
  expect(found(await p.prompt())).toEqual([]);
});

test('a rule can be ignored by its whole name, its last part or a pattern', async () => {
  for (const rule of ['eslint(no-debugger)', 'no-debugger', '*debug*']) {
    const p = project({ '.oxlintrc.json': {} }, { options: { ignoreRules: [rule] } });
    expect(found(await p.edit({ 'a.js': 'debugger;\neval("x");\n' }))).toEqual(['a.js:2']);
  }
});

test('a whole run blames neither another worktree nor what the copy leaves out', async () => {
  const p = project({ 'eslint.config.mjs': ESLINT, 'a.js': '' });
  p.git('worktree', 'add', '.claude/worktrees/other');
  p.write({
    '.claude/worktrees/other/a.js': 'debugger;',
    'ignored-cache/CACHEDIR.TAG': '',
    'ignored-cache/b.js': 'debugger;',
  });
  const result = await p.turn({ 'eslint.config.mjs': `${ESLINT}\n` });
  expect(result).toEqual([PASSED, 'older ignored-cache/b.js:1 no-debugger']);
});

test('under `--quiet`, a clean edit passes and a warning is none', async () => {
  const p = project({ ...scripts({ lint: 'eslint --quiet .' }), 'eslint.config.mjs': ESLINT.replace('error', 'warn') });
  expect(await p.turn({ 'a.js': 'debugger;' })).toEqual([PASSED]);
});
