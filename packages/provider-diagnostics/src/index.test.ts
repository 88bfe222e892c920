import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isAlive } from '@prebrief/kit/process';
import { checkContract, createFolder, createRepository, events, startSession, tools } from '@prebrief/testing';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { pinned } from '../../../tools/rig/pinned.js';
import provider from './index.js';

let modules;
beforeAll(() => {
  modules = pinned('linters');
});

function link(dir, name, target) {
  mkdirSync(dirname(join(dir, 'node_modules', name)), { recursive: true });
  symlinkSync(target, join(dir, 'node_modules', name), 'junction');
}

/** A project with the real tools, and an agent at work in it. */
function project(files, { options, on = ['PostToolUse'], typescript = 'typescript', git = true } = {}) {
  const prefix = "prebrief é's ";
  const all = { '.gitignore': 'node_modules\nruns\nignored*\n', ...files };
  const repo = git ? createRepository({ files: all, prefix }) : createFolder(all, prefix);
  for (const name of ['eslint', '@biomejs/biome', 'oxlint']) link(repo.dir, name, join(modules, name));
  link(repo.dir, 'typescript', join(modules, typescript));
  const session = startSession(provider, { cwd: repo.dir, options, on });
  onTestFinished(async () => {
    await session.close();
    repo.remove();
  });
  return {
    ...repo,
    send: session.send,
    prompt: () => session.send(events.prompt('Go on')),
    stop: (continued) => session.send(events.stop(continued)),
    bash: () => session.send(events.afterTools(tools.bash('make'))),
    async edit(changes, { agent, cwd } = {}) {
      const calls = Object.keys(changes).map((name) => tools.edit(join(repo.dir, name)));
      for (const call of calls) await session.send({ ...events.beforeTool(call), agent }, { cwd });
      repo.write(changes);
      return session.send({ ...events.afterTools(...calls), agent }, { cwd });
    },
    runs: () =>
      existsSync(join(repo.dir, 'runs')) ? readFileSync(join(repo.dir, 'runs'), 'utf8').trim().split('\n') : [],
  };
}

function found({ blocks, problems }) {
  expect(problems).toEqual([]);
  return blocks.flatMap(({ content }) => content.findings?.map(({ line }) => `${content.file}:${line}`) ?? []);
}

const quiet = { model: '', user: '', problems: [] };
const hasRuff = spawnSync('ruff', ['--version']).status === 0;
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
  const live = test.skipIf(tool === 'ruff' && !hasRuff);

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
  const doctor = (dir) =>
    provider.check({
      projectDir: dir,
      options: { tools: [], command: '' },
      env: { PATH: process.env.PATH },
      deadline: Date.now() + 60_000,
    });
  expect(await doctor(p.dir)).toEqual([]);
  rmSync(join(p.dir, 'node_modules/eslint'));
  const { model, user } = await p.edit({ 'a.js': 'debugger;' });
  for (const text of [model, user]) expect(text).toContain('npm install --save-dev eslint');
  expect(model).toContain('no-debugger');
  expect(await doctor(p.dir)).toMatchObject([{ fix: expect.stringContaining('npm install --save-dev eslint') }]);
  expect(await doctor(project({}).dir)).toMatchObject([{ message: expect.stringContaining('None of') }]);
});

const compilerOptions = { strict: true, lib: ['es5'], types: [], module: 'preserve' };
const USE = "import { f } from '../lib/f';\nexport const old: string = 1;\nf(1);\n";
const takes = (type) => `export const f = (x: ${type}) => x;\n`;

describe.each(['typescript', 'typescript7'])('%s', (typescript) => {
  const typed = (files = {}) =>
    project(
      {
        'tsconfig.json': { compilerOptions: { ...compilerOptions, composite: true } },
        'lib/f.ts': takes('number'),
        'app/use.ts': USE,
        ...files,
      },
      { typescript },
    );

  test('reports the error that an edit causes in another file, then the recovery, and writes nothing', async () => {
    const p = typed();
    await p.prompt();
    const result = await p.edit({ 'lib/f.ts': takes('string') });
    expect(found(result)).toEqual(['app/use.ts:3']);
    expect(result.user).toBe('Briefing Claude: 1 new error in app/use.ts.');
    expect(result.blocks[0]).toMatchObject({
      priority: 'high',
      content: { findings: [{ rule: 'TS2345', source: 'f(1);' }] },
    });
    expect((await p.edit({ 'lib/f.ts': takes('unknown') })).blocks).toMatchObject([{ type: 'diagnostics_fixed' }]);
    expect(p.git('status', '--porcelain')).toBe('M lib/f.ts');
  });

  test('a renamed file keeps its old errors, and a deleted one breaks its importers', async () => {
    const p = typed();
    await p.prompt();
    p.git('mv', 'app', 'moved');
    expect(await p.bash()).toMatchObject(quiet);
    rmSync(join(p.dir, 'lib'), { recursive: true });
    expect(found(await p.stop())).toEqual(['moved/use.ts:1']);
  });

  test('finds the project behind a tsconfig that only has references', async () => {
    const p = typed({
      'tsconfig.json': { files: [], references: [{ path: './tsconfig.app.json' }] },
      'tsconfig.app.json': { compilerOptions, include: ['app', 'lib'] },
    });
    expect(found(await p.edit({ 'lib/f.ts': takes('string') }))).toEqual(['app/use.ts:3']);
  });
});

test('follows project references to a package that imports the edited one, with nothing built', async () => {
  const composite = { ...compilerOptions, composite: true, outDir: 'dist' };
  const p = project({
    'tsconfig.json': { files: [], references: [{ path: 'lib' }, { path: 'app' }] },
    'lib/tsconfig.json': { compilerOptions: composite },
    'lib/package.json': { name: 'lib', types: 'dist/f.d.ts' },
    'lib/f.ts': takes('number'),
    'app/tsconfig.json': { compilerOptions: composite, references: [{ path: '../lib' }] },
    'app/use.ts': USE.replace('../lib/f', 'lib'),
  });
  link(p.dir, 'lib', join(p.dir, 'lib'));
  expect(found(await p.edit({ 'lib/f.ts': takes('string') }))).toEqual(['app/use.ts:3']);
});

test('installing what was missing lets the turn end', async () => {
  const p = project({ 'tsconfig.json': { compilerOptions } });
  expect(found(await p.edit({ 'a.ts': "export { x } from 'dep';" }))).toEqual(['a.ts:1']);
  p.write({ 'node_modules/dep/index.d.ts': 'export const x: 1;' });
  expect(await p.stop()).toMatchObject({ model: '', user: expect.stringContaining('gone') });
});

describe('a command', () => {
  const command = 'echo "$@" >> runs; ! grep -Hn BAD "$@" | sed "s/:[^:]*$/:1: Bad word/" | grep .';
  const words = (files = {}, setup = {}) =>
    project({ 'a.txt': 'BAD old\n', ...files }, { options: { command, extensions: ['txt'] }, ...setup });

  test('keeps the contract', async () => {
    expect(await checkContract(provider, { cwd: words().dir })).toEqual([]);
  });

  test('runs once for a reply, and not for other files, idle commands or a turn without edits', async () => {
    const p = words();
    await p.prompt();
    for (const result of [await p.bash(), await p.stop(), await p.edit({ 'README.md': 'BAD' })])
      expect(result).toMatchObject(quiet);
    expect(p.runs()).toEqual([]);
    await p.edit({ 'b.txt': '', '$(touch made).txt': '' });
    await p.bash();
    await p.stop();
    expect(p.runs()).toEqual(['./$(touch made).txt ./b.txt']);
  });

  test('what was uncommitted at the prompt is old, also when a shell command changes and commits it', async () => {
    const p = words();
    p.write({ 'a.txt': 'BAD old\nBAD mine\n', 'loose.txt': 'BAD loose\n' });
    await p.prompt();
    p.commit('Work', { 'a.txt': 'BAD new\nBAD old\nBAD mine\n', 'loose.txt': 'fine\nBAD loose\n' });
    expect(found(await p.bash())).toEqual(['a.txt:1']);
  });

  test("what the user writes between turns, and what a checkout brings, is not the agent's", async () => {
    const p = words();
    p.git('checkout', '-b', 'theirs');
    p.commit('Theirs', { 'b.txt': 'BAD theirs\n' });
    p.git('checkout', 'main');
    await p.prompt();
    p.write({ 'user.txt': 'BAD user\n' });
    await p.prompt();
    p.git('checkout', 'theirs');
    expect(await p.bash()).toMatchObject(quiet);
    expect(found(await p.edit({ 'b.txt': 'BAD theirs\nBAD new\n' }))).toEqual(['b.txt:2']);
  });

  test('a finding is told once, though its line moves, and holds the turn once', async () => {
    const p = words();
    expect(found(await p.edit({ 'b.txt': 'BAD\n' }))).toEqual(['b.txt:1']);
    expect(await p.edit({ 'b.txt': 'fine\nBAD\n' })).toMatchObject(quiet);
    expect(await p.send({ ...events.prompt(''), automated: true })).toMatchObject(quiet);
    expect((await p.stop()).model).toContain('Bad word');
    expect((await p.stop(true)).model).toBe('');
    expect(await p.prompt()).toMatchObject(quiet);
    expect(await p.stop()).toMatchObject(quiet);
  });

  test('declared on Stop alone, it checks the turn and holds it once for each distinct finding', async () => {
    const p = words({}, { on: ['Stop'] });
    await p.prompt();
    await p.edit({ 'b.txt': 'BAD\n' });
    expect(p.runs()).toEqual([]);
    expect(found(await p.stop())).toEqual(['b.txt:1']);
    expect((await p.stop(true)).model).toBe('');
    p.write({ 'b.txt': 'fine\nBAD again\n' });
    expect(found(await p.stop(true))).toEqual(['b.txt:2']);
  });

  test('outside git, and for an ignored file, the baseline is the text before the edit', async () => {
    for (const git of [false, true]) {
      const p = words({ 'ignored.txt': 'BAD old\n' }, { git });
      expect(found(await p.edit({ 'ignored.txt': 'BAD old\nBAD new\n' }))).toEqual(['ignored.txt:2']);
    }
  });

  test('with no earlier event, the baseline is HEAD', async () => {
    const p = words();
    p.write({ 'a.txt': 'BAD old\nBAD new\n' });
    expect(found(await p.send(events.afterTools(tools.edit(join(p.dir, 'a.txt')))))).toEqual(['a.txt:2']);
  });

  test('subagents hear about their own files, and the main agent about all', async () => {
    const p = words();
    await p.prompt();
    expect(found(await p.edit({ 'one.txt': 'BAD' }, { agent: { id: 'one' } }))).toEqual(['one.txt:1']);
    expect(found(await p.edit({ 'two.txt': 'BAD' }, { agent: { id: 'two' } }))).toEqual(['two.txt:1']);
    expect(await p.send(events.subagentStop('reader'))).toMatchObject(quiet);
    expect(found(await p.stop())).toEqual(['one.txt:1', 'two.txt:1']);
  });

  test('follows the agent into a worktree, but not into a foreign repository', async () => {
    const p = words();
    p.git('worktree', 'add', 'ignored-tree');
    const inTree = await p.edit({ 'ignored-tree/a.txt': 'BAD old\nBAD new\n' }, { cwd: join(p.dir, 'ignored-tree') });
    expect(found(inTree)).toEqual(['ignored-tree/a.txt:2']);
    const foreign = words();
    foreign.write({ 'b.txt': 'BAD' });
    expect(await p.send(events.afterTools(tools.edit(join(foreign.dir, 'b.txt'))), { cwd: foreign.dir })).toMatchObject(
      quiet,
    );
  });

  test('a flood of findings is counted and fits; a flood of files is said', async () => {
    const p = words();
    await p.prompt();
    const many = (count, body) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`many/${n}.txt`, body]));
    p.write(many(20, 'BAD new\n'.repeat(100)));
    const { blocks, user } = await p.bash();
    expect(blocks[0].content.notListed + blocks[0].content.findings.length).toBe(100);
    expect(blocks.at(-1).content.count).toBe(12);
    expect(user).not.toMatch(/cut|left out/i);
    p.write(many(301, 'BAD new\n'));
    const flooded = await p.bash();
    expect(flooded.user).toContain('More than 300 files changed');
    expect(flooded.user).not.toContain('gone');
  });

  test('may print SARIF', async () => {
    const options = { command: 'node node_modules/oxlint/bin/oxlint --format sarif "$@"' };
    const p = project({ 'a b.js': 'debugger;\n' }, { options });
    expect(found(await p.edit({ 'a b.js': 'debugger;\neval("x");\n' }))).toEqual(['a b.js:2']);
  });

  test('failing without a finding is a failure, not a pass', async () => {
    const result = await project({}, { options: { command: 'no-such-linter' } }).edit({ 'a.txt': '' });
    expect(result).toMatchObject({ outcome: 'failed', user: expect.stringMatching(/exit code 127.*not found/) });
  });

  test('SARIF that was cut short is a failure', async () => {
    const result = await project({}, { options: { command: `echo '{"runs": [{'` } }).edit({ 'a.txt': '' });
    expect(result).toMatchObject({ outcome: 'failed', user: expect.stringContaining('gave no report') });
  });

  test('one that hangs is a time-out, and its processes end', async () => {
    const p = project({}, { options: { command: 'sleep 600 & echo $! > runs; wait', timeoutMs: 5000 } });
    expect(await p.edit({ 'a.txt': '' })).toMatchObject({
      outcome: 'late',
      user: expect.stringContaining('timeoutMs'),
    });
    await expect.poll(() => isAlive(Number(p.runs()[0]))).toBe(false);
  });
});
