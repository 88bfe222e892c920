// Judges lostWork by effect: real commands in scratch repositories, and the built `prebrief restore`.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { tidyLosses } from '@prebrief/kit/losses';
import { createFolder, createRepository, events, startSession, tools } from '@prebrief/testing';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { installedModules } from '../../../../tools/rig/packs.js';
import { copyCompiledCode } from '../../../../tools/rig/sandbox.js';

const CLI = join(installedModules(), 'prebrief/dist/prebrief.cjs');
const { default: lostWork } = await import(
  join(installedModules(), '@prebrief/provider-lost-work/dist/index.js')
);
const prose = (word) =>
  Array.from({ length: 20 }, (_, line) => `${word} ${word}${line} = "x"\n`).join('');
const [BINARY] = fc.sample(fc.uint8Array({ minLength: 500, maxLength: 900 }), {
  seed: 23,
  numRuns: 1,
});

/** A repository with every kind of uncommitted work, and a session in it. */
function project() {
  const home = createFolder();
  copyCompiledCode(home.dir);
  const files = {
    '.gitignore': '.env\ndata/\ndist/\n*.o\n',
    '.gitattributes': '*.txt text\n',
    'src/app.js': prose('app'),
    'src/clean.js': prose('clean'),
    'staged.txt': prose('staged'),
    'wipe.sh': 'git reset -q --hard; git clean -qfdx; exit 1\n',
  };
  const repo = createRepository({ files });
  repo.write({
    'src/app.js': `${prose('app')}one more line\n`,
    'staged.txt': `${prose('staged')}mixed\r\nendings\n`,
    'notes/plan é.md': prose('plan'),
    'notes/run': BINARY,
    'notes/empty': '',
    '.env': 'PORT=1\n',
    'data/dev.db': Buffer.from(BINARY).reverse(),
    'dist/app.js': 'built',
    'main.o': 'compiled',
  });
  repo.git('add', 'staged.txt');
  const at = (path) => join(repo.dir, path);
  fs.chmodSync(at('.env'), 0o600);
  fs.chmodSync(at('notes/run'), 0o750);
  fs.symlinkSync('../nowhere', at('notes/link'));

  const env = { PATH: process.env.PATH, HOME: home.dir, TMPDIR: home.dir };
  const session = startSession(lostWork, { cwd: repo.dir, env });
  onTestFinished(async () => {
    await session.close();
    for (const folder of [repo, home]) folder.remove();
  });
  const shell = (command) => spawnSync('sh', ['-c', command], { cwd: repo.dir, env }).status;
  const run = async (command) => {
    const call = tools.bash(command);
    expect((await session.send(events.beforeTool(call))).problems).toEqual([]);
    const result = await session.send(
      shell(command) ? events.toolFailure(call, 'Failed') : events.afterTools(call),
    );
    expect(result.problems).toEqual([]);
    return result;
  };
  const restore = (args, cwd = repo.dir) => {
    const { stdout, stderr } = spawnSync(process.execPath, [CLI, 'restore', ...args], {
      cwd,
      env,
      encoding: 'utf8',
    });
    return stdout + stderr;
  };
  const contents = () =>
    fs
      .readdirSync(repo.dir, { recursive: true })
      .filter(
        (path) => !/^(\.git|dist)(\/|$)|\.o$/.test(path) && !fs.lstatSync(at(path)).isDirectory(),
      )
      .sort()
      .map((path) => {
        const stats = fs.lstatSync(at(path));
        return [
          path,
          stats.mode,
          stats.isFile() ? fs.readFileSync(at(path), 'latin1') : fs.readlinkSync(at(path)),
        ];
      });
  return { repo, home, session, at, shell, run, restore, contents };
}

/** Each line with the files that its report must name. No two of its commands hit the same file. */
const LOSING = [
  [
    `python3 -c "import shutil; shutil.rmtree('data')"; node -e "fs.writeFileSync('src/app.js', 'other')"`,
    ['data/dev.db', 'src/app.js'],
  ],
  ['sh wipe.sh', ['.env']],
  [
    'git checkout -q -- src; : > .env; cp src/clean.js notes/run',
    ['src/app.js', '.env', 'notes/run'],
  ],
  [
    'git checkout -q src && echo more >> src/app.js; find data -type f -delete',
    ['src/app.js', 'data/dev.db'],
  ],
  [
    'git reset -q --hard && git reflog expire --expire=now --all && git gc -q --prune=now',
    ['staged.txt'],
  ],
  ['git stash -qu && git stash drop -q', ['notes/']],
  ['rm -r notes && echo file > notes', ['notes/']],
];

test.each(LOSING)('what is lost comes back whole: %s', async (command, names) => {
  const { run, restore, contents } = project();
  const before = contents();
  const { model, user } = await run(command);
  expect(contents()).not.toEqual(before);
  for (const text of [model, user]) expect(text).toContain('prebrief restore');
  for (const name of names) expect(model).toContain(name);
  expect(model).not.toMatch(/dist|main\.o/);
  restore(['--yes']);
  expect(contents()).toEqual(before);
});

test('so it does in seeded runs of several commands in one session', async () => {
  const { run, restore, contents } = project();
  const before = contents();
  const lines = fc.shuffledSubarray(
    LOSING.map(([line]) => line),
    { minLength: 2, maxLength: 3 },
  );
  for (const commands of fc.sample(lines, { seed: 5, numRuns: 3 })) {
    await run(commands.join('; '));
    restore(['--yes']);
    expect(contents(), commands.join('; ')).toEqual(before);
  }
});

test.each(['rm -rf .git', 'rm -rf .git && git init -q', 'rm -rf "$PWD"'])(
  'history comes back too: %s',
  async (line) => {
    const { repo, run, restore, contents } = project();
    await run('git commit -qm Staged');
    const all = () => [
      contents(),
      repo.git('log'),
      repo.git('status', '--short'),
      repo.git('fsck'),
    ];
    repo.write({ 'staged.txt': 'anew' });
    const before = all();
    expect((await run(line)).model).toContain('in .git');
    restore(['--yes'], dirname(repo.dir));
    expect(all()).toEqual(before);
  },
);

test('nothing is said of commands that lose no work', async () => {
  const { run, session, repo, at } = project();
  await session.send(events.beforeTool(tools.edit(at('try.js'))));
  repo.write({ 'try.js': prose('try') });
  for (const command of [
    'node try.js; rm try.js',
    'mkdir probe && echo scratch > probe/out.json',
    'rm -r probe',
    'mv notes docs && mv .env data/env',
    'git stash -qu',
    'git stash pop -q',
    `sed -i.o "s/\\"/'/g; s/ = /=/; s/$/;/" src/app.js docs/plan*`,
    'sed -i.o s/more/further/ src/app.js && echo end >> staged.txt',
    'sed -i.o s/clean1/broken/ src/clean.js',
    'sed -i.o s/broken/clean1/ src/clean.js',
    'rm -rf dist main.o src/clean.js',
    'sed -i.o s/plan1/step1/ docs/plan* && git add -A && git commit -qm All && git reset -q --hard HEAD~',
  ]) {
    const { model, user } = await run(command);
    expect(model + user, command).toBe('');
  }
});

test("a file that the agent made is work when a command wipes it in passing, and a moved one stays the user's", async () => {
  const { run } = project();
  await run('echo feature > src/new.js; mv notes/run moved');
  expect((await run('rm -r moved src')).model).toContain('in moved, src/app.js, src/new.js.');
});

test('restore shows what it would write, and keeps the newer content that it replaces', async () => {
  const { repo, home, run, restore, at } = project();
  const gitHolds = () => [
    repo.git('for-each-ref'),
    repo.git('count-objects'),
    fs.readFileSync(at('.git/index')),
  ];
  const before = gitHolds();
  expect(restore([])).toContain('No loss was reported here.');
  await run('rm .env src/app.js');
  repo.write({ '.env': 'NEWER=1\n' });
  expect(restore([])).toMatch(/replace +\.env\n +create +src\/app\.js\n.*Add --yes/);
  expect(restore(['other'])).toContain('Nothing is kept of other.');

  const [, name] = /prebrief restore (\S+)/.exec(restore(['--yes', '.env']));
  expect([fs.readFileSync(at('.env'), 'utf8'), fs.existsSync(at('src/app.js'))]).toEqual([
    'PORT=1\n',
    false,
  ]);
  restore(['--yes', name]);
  expect(fs.readFileSync(at('.env'), 'utf8')).toBe('NEWER=1\n');
  expect(restore(['--list'])).toContain('rm .env src/app.js\n  .env\n  src/app.js');
  expect(fs.statSync(join(home.dir, '.prebrief/lost-work')).mode & 0o777).toBe(0o700);
  expect(gitHolds()).toEqual(before);
});

test('an edit in place and an interrupted command are kept without a word, beyond the session', async () => {
  const { run, shell, session, restore, contents } = project();
  const before = contents();
  await run('sed -i.o s/more/less/ src/app.js; git branch a');
  await run('git branch -m a a/b; git reset -q');
  await session.send(events.beforeTool(tools.bash('rm -rf dist notes data')));
  shell('rm -rf dist notes data');
  await session.close();
  restore(['--yes']);
  restore(['--yes', 'src']);
  expect(contents()).toEqual(before);
});

test('a loss is told once, also beside another command, and its restoring is no new loss', async () => {
  const { session, shell, run } = project();
  const beside = tools.bash('ls');
  await session.send(events.beforeTool(beside));
  expect((await run('echo OTHER=2 > .env')).user).toContain('.env');
  expect((await session.send(events.afterTools(beside))).user).toBe('');
  expect((await run(`node '${CLI}' restore --yes`)).user).toBe('');
  expect(shell('grep PORT .env')).toBe(0);
});

test.each(['rm data/vast', ': > data/vast'])(
  'a large file may be moved, and comes back after %s',
  async (command) => {
    const { run, at, restore } = project();
    fs.writeFileSync(at('huge'), 'Start');
    fs.truncateSync(at('huge'), 4e7);
    expect((await run('mv huge data/vast')).user).toBe('');
    expect((await run(command)).user).toContain('wiped uncommitted work in data/vast.');
    restore(['--yes']);
    expect(fs.statSync(at('data/vast')).size).toBe(4e7);
  },
);

test('a file that is too large to copy may be moved, is kept when deleted, and is named when emptied', async () => {
  const { run, at, home } = project();
  for (const name of ['huge', 'other']) {
    fs.writeFileSync(at(name), name);
    fs.truncateSync(at(name), 3e8);
  }
  expect((await run('mv huge data/vast')).user).toBe('');
  const { user } = await run('rm data/vast; : > other');
  expect(user).toContain('wiped uncommitted work in data/vast.');
  expect(user).toContain('Gone, and could not be kept: other.');
  const [loss] = tidyLosses({ HOME: home.dir });
  expect(fs.statSync(join(loss.folder, 'files/data/vast')).size).toBe(3e8);
});

test('what vanishes between commands is kept, and told if one went on in the background', async () => {
  const { run, shell, session, repo, at, restore, contents } = project();
  await run('ls');
  shell('rm .env');
  expect((await session.send(events.prompt('Go on'))).user).toBe('');
  restore(['--yes', '.env']);

  await run('true &');
  const edit = tools.edit(at('src/app.js'));
  await session.send(events.beforeTool(edit));
  repo.write({ 'src/app.js': prose('rewritten') });
  expect((await session.send(events.afterTools(edit))).user).toBe('');
  const before = contents();
  shell('rm src/app.js');
  const { model } = await session.send(events.beforeTool(tools.bash('ls')));
  expect(model).toContain('An earlier command, or the user, wiped uncommitted work in src/app.js.');
  restore(['--yes']);
  expect(contents()).toEqual(before);
  expect(fs.readFileSync(at('.env'), 'utf8')).toBe('PORT=1\n');
});
