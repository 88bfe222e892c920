import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { createRepository } from '@prebrief/testing';
import { expect, onTestFinished, test } from 'vitest';
import { createSandbox } from '../../../../tools/rig/sandbox.js';

/** Each line of a changed .txt file that starts with an age is a failure of that age. */
const CHECKER = `import { readFileSync, existsSync } from 'node:fs';
import { basename } from 'node:path';
export default {
  name: 'lines', description: 'd', batch: true, tracksEdits: true, timeoutMs: 1,
  async provide({ event, keep, env, deadline }) {
    const files = await keep('files', () => []);
    if (event.name === 'PostToolUse') files.push(...event.tools.flatMap((tool) => tool.files));
    if (event.name !== 'Stop') return;
    const lines = files.filter((f) => f.endsWith('.txt') && existsSync(f)).flatMap((f) => readFileSync(f, 'utf8').split('\\n'));
    if (lines.includes('crash')) process.exit(3);
    const failures = lines.flatMap((name) => /^(new|older|unknown|flaky)/.exec(name)?.slice(1).map((age) => ({ name, age })) ?? []);
    const outcome = failures.some(({ age }) => age === 'new') ? 'failed' : 'passed';
    const leaked = Object.keys(env).concat(Object.keys(process.env)).filter((name) => /^GIT_(DIR|INDEX|AUTHOR)/.test(name));
    const summary = [...files.map((file) => basename(file)), ...leaked].join(' ');
    const absent = lines.includes('absent') ? [{ outcome: 'not-checked', summary: 'no tool', fix: 'Install it.', files }] : [];
    return { verdicts: [{ outcome, summary, files, failures }, ...absent] };
  },
};`;

const withChecker = () =>
  createSandbox({
    context: { budget: 0, onPostToolUse: ['./lines.mjs'] },
    files: { 'lines.mjs': CHECKER, 'a.txt': '', 'sub/b.txt': '' },
  });

const check = async (sandbox, args = [], options = {}) => {
  const { code, stdout, stderr } = await sandbox.prebrief(['check', ...args], options);
  return [code, stdout + stderr];
};
const like = (code, pattern) => [code, expect.stringMatching(pattern)];

test('the exit code follows the verdicts, and each failure is named', async () => {
  const sandbox = await withChecker();
  expect(await check(sandbox)).toEqual(like(0, /^Nothing differs from/));
  for (const [text, code, pattern] of [
    [
      ['flaky one', ...Array.from({ length: 14 }, (_, index) => `older ${index}`)].join('\n'),
      0,
      /Flaky:\n {2}flaky one\n\nAlready failing before:\n( {2}older \d\n){10} {2}and 4 more, which --json lists\n\nChecked 1 file/,
    ],
    ['unknown one', 2, /not known to be caused.*\n {2}unknown one/],
    ['absent', 2, /Not checked: no tool\n {2}Install it\./],
    ['crash', 2, /Not checked: .*exit code 3/],
    [
      'new one\nnew two\nunknown three\nabsent',
      1,
      /^Broken by these changes:\n {2}new one\n {2}new two\n/,
    ],
  ]) {
    sandbox.write({ 'a.txt': text });
    expect(await check(sandbox, [], { cwd: join(sandbox.dir, 'sub') })).toEqual(
      like(code, pattern),
    );
  }
  expect(JSON.parse((await check(sandbox, ['--json']))[1])).toMatchObject({
    outcome: 'failed',
    base: sandbox.repo.git('rev-parse', 'HEAD'),
    files: [join(sandbox.dir, 'a.txt')],
    verdicts: [{ provider: './lines.mjs', outcome: 'failed' }, { outcome: 'not-checked' }],
  });
});

test("--base counts this branch's changes and not the newer ones of others, in a worktree too", async () => {
  const sandbox = await withChecker();
  const { git, commit } = sandbox.repo;
  const tree = join(sandbox.home.dir, 'tree');
  git('worktree', 'add', '--quiet', '-b', 'mine', tree);
  commit('Theirs', { 'a.txt': 'new of theirs' });
  sandbox.home.write({ 'tree/c.txt': 'fine' });
  git('-C', tree, 'add', '.');
  git('-C', tree, 'commit', '-m', 'Mine');
  rmSync(join(tree, 'sub/b.txt'));
  expect(await check(sandbox, ['--base', 'feature/login'], { cwd: tree })).toEqual([
    0,
    'Checked 2 files: c.txt b.txt\n',
  ]);
});

test("as a pre-commit hook it stops a bad commit, also the first, and passes none of git's variables on", async () => {
  const sandbox = await withChecker();
  sandbox.repo.git('checkout', '--orphan', 'first');
  sandbox.write({
    '.git/hooks/pre-commit': `#!/bin/sh\nexec ${sandbox.bin} check\n`,
    'a.txt': 'new one',
  });
  const commit = () => sandbox.run('git', ['commit', '--all', '--message', 'Try']);
  expect(await commit()).toMatchObject({ code: 1, stderr: expect.stringContaining('new one') });
  sandbox.write({ 'a.txt': 'fine' });
  expect(await commit()).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^Checked 6 files: .* b\.txt\n$/),
  });
});

test('scripts and providers without verdicts are heard, and write nothing', async () => {
  const lint = `#!/bin/sh
file=$(sed 's/.*"file_path":"\\([^"]*\\)".*/\\1/')
grep -q bad "$file" && { echo "$file is bad" >&2; exit 2; }
echo formatted > "$file"; touch "$CLAUDE_PROJECT_DIR/left"`;
  const words = `export default { name: 'words', description: 'd', provide: ({ event }) =>
    event.tool.newText.includes('TODO') ? { decision: 'continue_with_feedback', reason: 'A TODO was added' } : undefined };`;
  const sandbox = await createSandbox({
    context: {
      onPostToolUse: [{ provider: 'script', command: './lint.sh', matcher: 'Edit' }, './words.mjs'],
      onStop: [{ provider: 'script', command: 'touch "$HOME/notified"', $adopted: true }],
    },
    files: { 'lint.sh': lint, 'words.mjs': words, 'a.txt': 'TODO\n' },
  });
  sandbox.write({ 'a.txt': 'TODO\nfine\n' });
  expect(await check(sandbox)).toEqual(
    like(0, /^Not run: .*onStop\[0\] is an adopted hook.*\nChecked 1 file/),
  );
  expect([sandbox.read('a.txt'), sandbox.repo.git('status', '--short')]).toEqual([
    'TODO\nfine\n',
    'M a.txt',
  ]);
  expect((await sandbox.run('ls', [sandbox.home.dir])).stdout).not.toMatch(/notified|copy/);

  sandbox.write({ 'b.txt': 'bad TODO' });
  const [code, output] = await check(sandbox);
  expect([code, output]).toEqual(like(1, /A TODO was added/));
  expect(output).toContain(`${sandbox.dir}/b.txt is bad`);
});

test('feedback that has only an aside is no objection', async () => {
  const notes = `export default { name: 'notes', description: 'd', provide: ({ event }) => ({
    decision: 'continue_with_feedback',
    reason: event.tool.newText.includes('TODO') ? 'A TODO was added' : undefined,
    blocks: [{ id: 'slow', type: 't', label: 'Slow', content: 'It took a minute.', aside: true }],
  }) };`;
  const sandbox = await createSandbox({
    context: { onPostToolUse: ['./notes.mjs'] },
    files: { 'notes.mjs': notes },
  });
  sandbox.write({ 'a.txt': 'fine', 'b.txt': 'fine' });
  expect(await check(sandbox)).toEqual(like(0, /has no objection/));
  sandbox.write({ 'b.txt': 'TODO' });
  const [code, output] = await check(sandbox);
  expect([code, output]).toEqual(like(1, /A TODO was added/));
  expect(output).not.toContain('Slow');
});

test('what keeps it from checking is exit code 2, with the next step', async () => {
  const sandbox = await withChecker();
  sandbox.write({ 'a.txt': 'fine' });
  expect(await check(sandbox, ['--base', 'nope'])).toEqual(
    like(2, /"nope" is no commit.*git fetch/),
  );
  expect(await check(sandbox, ['--bsae'])).toEqual(like(2, /--help/));
  expect((await check(sandbox, ['--help']))[0]).toBe(0);
  for (const [settings, pattern] of [
    [{}, /no entry .* gives feedback.*\n.*prebrief add/],
    [
      { additionalContext: { onPostToolUse: [{ provider: './lines.mjs', priority: 'top' }] } },
      /priority must be/,
    ],
    [
      {
        additionalContext: {
          onPostToolUse: [{ provider: 'script', command: 'true', matcher: 'Bash' }],
        },
      },
      /no entry/,
    ],
    [
      {
        additionalContext: {
          onStop: [{ provider: 'script', command: 'sleep 60', timeoutMs: 200 }],
        },
      },
      /timeoutMs/,
    ],
    ['{', /can't be read/],
  ]) {
    sandbox.write({ '.claude/settings.json': settings });
    expect(await check(sandbox)).toEqual(like(2, pattern));
  }
  rmSync(join(sandbox.dir, '.git'), { recursive: true });
  expect(await check(sandbox)).toEqual(like(2, /in no git repository.*git init/));
});

test('with the real test runner, a new failure is 1 and an older one is 0', async () => {
  const suite = (
    name,
  ) => `import assert from 'node:assert'; import test from 'node:test'; import * as m from './m.js';
test('${name}', () => assert.equal(m.${name}, 1));`;
  const sandbox = await createSandbox({
    context: { onPostToolUse: [{ provider: 'testRunner', command: 'node --test', hold: false }] },
    files: {
      'm.js': 'export const good = 1, bad = 2;',
      'good.test.js': suite('good'),
      'bad.test.js': suite('bad'),
    },
  });
  sandbox.write({ 'm.js': 'export const good = 1, bad = 2; // A comment' });
  expect(await check(sandbox)).toEqual(like(0, /^Already failing before:\n.*bad\.test\.js/));
  sandbox.write({ 'm.js': 'export const good = 2, bad = 2;' });
  expect(await check(sandbox)).toEqual(like(1, /^Broken by these changes:\n.*good\.test\.js/));
  expect(sandbox.repo.git('status', '--short')).toBe('M m.js');
});

const WORDS = {
  context: { onPostToolUse: [{ provider: 'testRunner', command: 'sh words.sh' }] },
  files: {
    'words.sh': 'cat a.txt b.txt && ! grep -r --include=*.txt bad .\n',
    'a.txt': 'one\n',
    'b.txt': 'two\n',
  },
};

async function outcomeOf(sandbox, args = [], options = {}) {
  const { code, stdout } = await sandbox.prebrief(['check', '--json', ...args], options);
  const { outcome, files } = JSON.parse(stdout);
  return [code, outcome, files.map((file) => relative(sandbox.dir, file))];
}

test('the real engine sees staged, renamed and committed files, and the inside of a submodule', async () => {
  const sandbox = await createSandbox(WORDS);
  const { git, commit } = sandbox.repo;
  const library = createRepository();
  onTestFinished(library.remove);
  library.commit('Start', { 'd.txt': 'four\n' });
  git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', library.dir, 'library');
  commit('Add a library');
  expect(await outcomeOf(sandbox)).toEqual([0, 'passed', []]);

  git('mv', 'b.txt', 'moved.txt');
  commit('Move');
  sandbox.write({ 'staged.txt': 'fine\n' });
  git('add', 'staged.txt');
  expect(await outcomeOf(sandbox, ['--base', 'HEAD~'])).toEqual([
    1,
    'failed',
    ['b.txt', 'moved.txt', 'staged.txt'],
  ]);
  git('reset', '--quiet', '--hard', 'HEAD~');
  sandbox.write({ 'library/d.txt': 'bad\n' });
  expect(await outcomeOf(sandbox)).toEqual([1, 'failed', ['library/d.txt']]);
});

test('under autocrlf only a real edit counts, and the earlier content has its line ends', async () => {
  const files = {
    ...WORDS.files,
    'crlf.sh': `[ "$(cat a.txt)" = "$(printf 'one\\r')" ]`,
  };
  const context = {
    onPostToolUse: [{ provider: 'testRunner', command: 'sh crlf.sh' }],
  };
  const sandbox = await createSandbox({ context, files });
  sandbox.repo.git('config', 'core.autocrlf', 'true');
  for (const name of ['a.txt', 'b.txt']) rmSync(join(sandbox.dir, name));
  sandbox.repo.git('checkout', '.');
  expect(await outcomeOf(sandbox)).toEqual([0, 'passed', []]);
  sandbox.write({ 'a.txt': 'other\r\n' });
  expect(await outcomeOf(sandbox)).toEqual([1, 'failed', ['a.txt']]);
});

test('it gives a verdict before the first commit, and where it may not list processes', async () => {
  const sandbox = await createSandbox(WORDS);
  const refusal = `const refuse = (module, name, refused) => {
    const real = module[name];
    module[name] = (first, ...rest) => { if (first === refused) throw new Error('EPERM'); return real(first, ...rest); };
  };
  refuse(require('node:fs'), 'readdirSync', '/proc');
  refuse(require('node:child_process'), 'execFileSync', '/bin/ps');
  require('node:module').syncBuiltinESMExports();`;
  sandbox.home.write({ 'refuse.cjs': refusal });
  const env = { NODE_OPTIONS: `--require ${join(sandbox.home.dir, 'refuse.cjs')}` };
  sandbox.write({ 'a.txt': 'bad\n' });
  expect(await outcomeOf(sandbox, [], { env })).toEqual([1, 'failed', ['a.txt']]);

  sandbox.repo.git('checkout', '--orphan', 'first');
  expect(await outcomeOf(sandbox)).toEqual([
    2,
    'not-checked',
    expect.arrayContaining(['a.txt', 'b.txt']),
  ]);
  sandbox.write({ 'a.txt': 'fine\n' });
  expect(await outcomeOf(sandbox)).toEqual([
    0,
    'passed',
    expect.arrayContaining(['a.txt', 'b.txt']),
  ]);
});
