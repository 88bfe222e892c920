// The rules of a verdict, with a test command that is quick to run: a script that prints TAP.
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import {
  checkContract,
  createFolder,
  createRepository,
  events,
  startSession,
  tools,
} from '@prebrief/testing';
import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { workshop } from '../../../tools/rig/workshop.js';
import { AT_STOP } from '../fixtures/fewer-runs.js';
import provider from './index.js';

/**
 * Each file in src/ is a test, which fails if the file says BAD. Each run is counted in an ignored
 * file.
 */
const RUN = `echo >> runs.log; [ ! -f hook.sh ] || . ./hook.sh
echo 'TAP version 13'; status=0
for file in src/*; do
  if grep -q SKIP "$file"; then continue; fi
  count=$((count + 1))
  if grep -q BAD "$file"; then echo "not ok - $file"; echo "# $(cat "$file")"; status=1; else echo "ok - $file"; fi
done
echo "1..$count"
exit $status`;
const FILES = {
  '.gitignore': '*.log\n.env\n*.db\ngen\n',
  'run.sh': RUN,
  'src/a': 'fine',
  'src/b': 'fine',
};

async function shop(files = {}, { options, ...setup } = {}) {
  const project = await workshop(
    provider,
    { ...FILES, ...files },
    { ...setup, options: { command: 'sh run.sh', ...options } },
  );
  const read = (name) => readFileSync(join(project.dir, name), 'utf8');
  return {
    ...project,
    read,
    runs: () => (existsSync(join(project.dir, 'runs.log')) ? read('runs.log').length : 0),
  };
}

const started = (project, runs) => vi.waitUntil(() => project.runs() === runs, { timeout: 60_000 });

/** The clock and the timers run as usual, but a test can move them on. */
function controlTime() {
  const toFake = ['Date', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] as const;
  vi.useFakeTimers({ toFake: [...toFake], shouldAdvanceTime: true, advanceTimeDelta: 5 });
  onTestFinished(() => void vi.useRealTimers());
}

it('keeps the contract', async () => {
  const folder = createFolder();
  onTestFinished(folder.remove);
  expect(await checkContract(provider, { cwd: folder.dir })).toEqual([]);
});

describe('what runs', () => {
  it('is the whole command, once in a green turn, and the receipt names it', async () => {
    const project = await shop();
    expect(await project.turn({ 'README.md': 'Code may read any file.' })).toMatchObject({
      model: '',
      user: 'Checked 1 file: 2 tests pass (sh run.sh)',
    });
    expect(project.runs()).toBe(1);
  });

  it('is nothing where the agent has just run the command and it passed', async () => {
    const project = await shop({}, AT_STOP);
    await project.edit({ 'src/a': 'finer' });
    await project.shell('sh run.sh 2>&1');
    expect((await project.send(events.stop())).verdicts).toMatchObject([{ outcome: 'passed' }]);
    expect(project.runs()).toBe(1);
  });

  it('is the command again after one that may have changed ignored files', async () => {
    const project = await shop({ 'hook.sh': '[ ! -f broken.db ] || exit 1' });
    await project.edit({ 'src/a': 'finer' });
    await project.shell('touch broken.db');
    expect((await project.send(events.stop())).verdicts[0].outcome).not.toBe('passed');
  });

  it('is nothing that the host or a guard refuses', async () => {
    const refusal = { message: 'your settings deny "sh run.sh"', fix: 'Allow it.' };
    const project = await shop({}, { permit: () => ({ refusal }) });
    expect((await project.turn({ 'src/a': 'BAD' })).user).toContain(
      'Not checked: your settings deny "sh run.sh"',
    );
    expect(project.runs()).toBe(0);
  });

  it('is nothing for the files that the entry leaves out', async () => {
    const project = await shop({}, { ...AT_STOP, options: { files: ['src/**', '!src/b'] } });
    expect(await project.turn({ 'README.md': '', 'src/b': 'BAD' })).toMatchObject({ outcomes: [] });
    expect(await project.turn({ 'src/a': 'BAD' })).toMatchObject({ outcomes: ['failed'] });
  });

  it('is said to be nothing where no command is found', async () => {
    const project = await shop({}, { options: { command: '' } });
    expect((await project.turn({ 'src/a': 'BAD' })).user).toContain(
      'Not checked: no test command was found',
    );
  });
});

describe('ages', () => {
  it('tells a new failure from an older one, holds once, and says when it is mended', async () => {
    const project = await shop({ 'src/b': 'BAD' });
    expect(await project.turn({ 'src/a': 'BAD' })).toMatchObject({
      isHeld: true,
      ages: { 'src/a': 'new', 'src/b': 'older' },
    });
    expect(await project.turn({ 'src/a': 'fine' })).toMatchObject({
      isHeld: false,
      user: expect.stringMatching(
        /src\/a passes again[\s\S]*1 test passes \(sh run.sh; 1 older failure\)/,
      ),
      // The last turn's run stands for this turn's earlier content.
      notes: [expect.stringMatching(/^Ran: /)],
    });
  });

  it.each([
    ['fails in another way', { 'src/b': 'BAD' }, { 'src/b': 'BAD, and worse' }],
    [
      'is followed by tests that did not run',
      { 'src/b': 'BAD', 'hook.sh': "trap 'echo Bail out!' EXIT" },
      { 'src/a': '' },
    ],
    ['has no name', { 'hook.sh': 'echo Lint fails; exit 1' }, { 'src/a': 'BAD' }],
  ])('is unknown for an older failure that %s', async (_, files, edit) => {
    expect(await (await shop(files, AT_STOP)).turn(edit)).toMatchObject({
      isHeld: false,
      outcomes: ['not-checked'],
    });
  });

  it('counts a failure of unknown age beside a new one, and shows the user one line of it', async () => {
    const project = await shop({ 'src/b': 'BAD' });
    const { user, model } = await project.turn({ 'src/a': 'BAD', 'src/b': 'BAD, and worse' });
    expect(user).toContain('1 new test failure (sh run.sh; 1 more that may be older)');
    expect(user).toContain('src/b may have failed before the edits too');
    expect(user).not.toContain('Your edits');
    expect(model).toContain('Your edits may or may not be the cause');
  });

  it('tells of an older failure once, however often the agent breaks and mends another', async () => {
    const project = await shop({ 'src/b': 'BAD' });
    let model = '';
    for (const text of ['BAD', 'finer', 'BAD again', 'finest'])
      model += (await project.edit({ 'src/a': text })).model;
    expect(model.match(/already failed/g)).toHaveLength(1);
  });

  it('stays unknown in later turns for a failure that the agent may have caused', async () => {
    const project = await shop({ 'hook.sh': 'echo Lint fails; exit 1' }, AT_STOP);
    expect((await project.turn({ 'hook.sh': '', 'src/a': 'BAD' })).ages).toEqual({
      'src/a': 'unknown',
    });
    expect((await project.turn({ 'src/b': 'finer' })).outcomes).toEqual(['not-checked']);
    expect((await project.turn({ 'src/b': 'finest' })).outcomes).toEqual(['not-checked']);
    expect((await project.turn({ 'src/a': 'fine' })).outcomes).toEqual(['passed']);
  });

  it('is unknown where a command has generated ignored code from the edits', async () => {
    const project = await shop(
      {
        'hook.sh': '[ ! -f gen/a.js ] || { rm -f src/c; ln -s ../gen/a.js src/c; }',
        '.gitignore': '*.log\ngen\nsrc/c',
      },
      AT_STOP,
    );
    await project.shell('echo BAD > schema; mkdir gen; cp schema gen/a.js');
    expect((await project.send(events.stop())).verdicts).toMatchObject([
      { outcome: 'not-checked' },
    ]);
  });

  it('is new for a new test, whose compiled file the run has left in an ignored folder', async () => {
    const project = await shop(
      {
        'hook.sh': 'cp lib/*.js src',
        'lib/a.js': '',
        '.gitignore': '*.log\nsrc/*.js',
      },
      AT_STOP,
    );
    expect((await project.turn({ 'lib/c.js': 'BAD' })).ages).toEqual({ 'src/c.js': 'new' });
  });

  it('is unknown for a new test, whose bundle has another name and stays without it', async () => {
    const project = await shop(
      {
        'hook.sh': 'for file in lib/*; do cp "$file" "src/$(cksum < "$file" | cut -c-5).js"; done',
        'lib/a.js': '',
        '.gitignore': '*.log\nsrc/*.js',
      },
      AT_STOP,
    );
    expect((await project.turn({ 'lib/c.js': 'BAD' })).outcomes).toEqual(['not-checked']);
  });

  it.each([
    ['behind a link, in silence', () => 'cp schema src/c 2> /dev/null'],
    [
      'by its path, and goes on after the error',
      (file) => `cp schema ${file}; ln -sf ${file} src/d`,
    ],
  ])('is unknown where a first step writes outside the project %s', async (how, hookFor) => {
    const outside = createFolder({ client: 'fine' });
    onTestFinished(outside.remove);
    const client = join(outside.dir, 'client');
    const isLinked = how.startsWith('behind');
    const project = await shop(
      { schema: 'fine', 'hook.sh': `${hookFor(client)}; trap 'rm -f src/d' EXIT` },
      { ...AT_STOP, prepare: (dir) => isLinked && symlinkSync(client, join(dir, 'src/c')) },
    );
    expect((await project.turn({ schema: 'BAD' })).outcomes).toEqual(['not-checked']);
  });

  it('is older beside generated code that the run without the edits makes anew', async () => {
    const project = await shop(
      { 'src/b': 'BAD', 'hook.sh': 'mkdir -p gen; cp src/a gen/a.js' },
      AT_STOP,
    );
    await project.shell('. ./hook.sh');
    expect((await project.turn({ 'src/a': 'finer' })).ages).toEqual({ 'src/b': 'older' });
  });

  it('is unknown where tests that passed without the edits have not reported', async () => {
    const project = await shop({ 'src/b': 'BAD' }, AT_STOP);
    // This stands for one of several programs, which crashes before it prints anything.
    expect((await project.turn({ 'src/a': 'SKIP' })).outcomes).toEqual(['not-checked']);
    expect((await project.turn({ 'src/c': 'fine' })).outcomes).toEqual(['not-checked']);
    expect((await project.turn({ 'src/a': 'fine', 'src/b': 'fine' })).outcomes).toEqual(['passed']);
  });

  it('is flaky for a test that passes on the same content', async () => {
    const project = await shop({
      'hook.sh': '[ "$(wc -l < runs.log)" != 1 ] || { echo 1..1; echo not ok - luck; exit 1; }',
    });
    expect(await project.turn({ 'src/a': 'finer' })).toMatchObject({
      isHeld: false,
      ages: { luck: 'flaky' },
    });
  });

  it('holds no turn for what has stopped working since the last one', async () => {
    const project = await shop(
      {
        'hook.sh': '[ ! -f down.db ] || { echo 1..1; echo not ok - connects; exit 1; }',
      },
      AT_STOP,
    );
    await project.turn({ 'src/a': 'finer' });
    project.write({ 'down.db': '' });
    expect(await project.turn({ 'src/a': 'finest' })).toMatchObject({
      isHeld: false,
      ages: { connects: 'unknown' },
    });
    // The edits may have been the cause after all, through a file outside the project.
    expect((await project.turn({ 'src/b': 'finer' })).ages).toEqual({ connects: 'unknown' });
  });

  it('blames an edit for a hang where the earlier content ends quickly', async () => {
    controlTime();
    const project = await shop({}, AT_STOP);
    const turn = project.turn({ 'hook.sh': 'sleep 600' });
    await started(project, 1);
    // A first run gets four fifths of the five minutes.
    vi.advanceTimersByTime(240_000);
    expect(await turn).toMatchObject({
      isHeld: true,
      model: expect.stringContaining('hangs'),
    });
  });
});

describe('a long run', () => {
  /** Each run waits for `go.log`, and takes it. */
  const GATE = {
    'hook.sh': '[ -f open.db ] || { until [ -f go.log ]; do sleep 0.02; done; rm go.log; }',
  };
  /** Timers don't notice this, as after a sleep of the machine. */
  const skip = (ms) => vi.setSystemTime(Date.now() + ms);
  beforeEach(controlTime);

  it('starts again after the machine has slept, and is not taken for a hang', async () => {
    const project = await shop(GATE, AT_STOP);
    const turn = project.turn({ 'src/a': 'finer' });
    await started(project, 1);
    skip(120_000);
    vi.advanceTimersByTime(1000);
    await started(project, 2);
    project.write({ 'go.log': '' });
    expect(await turn).toMatchObject({ isHeld: false, outcomes: ['passed'] });
  });

  it("goes on over the next turn where a person waits, and its break reaches the model and stays the agent's", async () => {
    const project = await shop(GATE, AT_STOP);
    const first = project.turn({ 'src/a': 'finer' });
    await started(project, 1);
    vi.advanceTimersByTime(33_000);
    project.write({ 'go.log': '' });
    await first;

    const { send, nextPush } = project.session();
    const stop = () => send({ ...events.stop(), attended: true });
    await project.edit({ 'src/a': 'BAD' });
    expect((await stop()).user).toContain('their result will follow');
    await started(project, 2);
    await send(events.prompt('Only a question'));
    await stop();
    project.write({ 'go.log': '', 'open.db': '' });
    let push = await nextPush();
    while (!push.news.userMessage) push = await nextPush();
    expect(push.news.userMessage).toContain('After the last turn: 1 new test failure');
    // The first turn's run, this one, and its repeat.
    expect(project.runs()).toBe(3);
    expect((await send(events.prompt('Go on'))).model).toContain('src/a');
    await project.edit({ 'src/b': 'finer' });
    expect((await project.turn({ 'src/b': 'finest' })).ages).toEqual({ 'src/a': 'new' });
  });

  it('is no hang where the agent has needed as long for it', async () => {
    const project = await shop({ 'hook.sh': '[ ! -f slow.db ] || sleep 600' }, AT_STOP);
    await project.edit({ 'src/a': 'finer' });
    await project.shell('sh run.sh', () => skip(600_000));
    await project.send(events.stop());
    await project.send(events.prompt('Go on'));
    project.write({ 'slow.db': '' });
    const turn = project.turn({ 'src/a': 'finest' });
    await started(project, 2);
    vi.advanceTimersByTime(240_000);
    expect(await turn).toMatchObject({
      isHeld: false,
      outcomes: ['not-checked'],
      user: expect.stringContaining('did not end within'),
    });
  });
});

describe('blame', () => {
  it('stays with the agent, and the status stays red, over later turns and a killed process', async () => {
    const project = await shop();
    const red = [{ state: 'failing', summary: '1 new test failure (sh run.sh)' }];
    await project.turn({ 'src/a': 'BAD' });
    expect((await project.send(events.subagentStop('A'))).statuses).toEqual(red);
    expect((await project.send(events.stop())).statuses).toEqual(red);
    await project.send(events.prompt('Go on'));
    expect(await project.turn({ 'src/b': 'finer' })).toMatchObject({
      isHeld: false,
      ages: { 'src/a': 'new' },
    });
    project.restart();
    expect(await project.turn({ 'src/b': 'finest' })).toMatchObject({ ages: { 'src/a': 'new' } });
    project.write({ 'src/a': 'mended by the user' });
    expect((await project.send(events.stop())).statuses).toEqual([]);
  });

  it("is not the agent's for what the user saves in a folder that has a script's name", async () => {
    const project = await shop();
    const { decision } = await project.shell('false && npm run src', () =>
      project.write({ 'src/a': 'BAD' }),
    );
    expect(decision).toBe('continue');
  });

  it('stays with the agent when the process is killed before the first run', async () => {
    const project = await shop({}, AT_STOP);
    await project.edit({ 'src/a': 'BAD' });
    project.restart();
    expect(await project.turn({ 'src/b': 'finer' })).toMatchObject({ ages: { 'src/a': 'new' } });
  });

  it('holds nothing in a turn that only wrote tests', async () => {
    const turn = await (await shop()).turn({ 'src/c.test.js': 'BAD' });
    expect(turn).toMatchObject({
      isHeld: false,
      outcomes: ['failed'],
      model: expect.stringContaining('src/c.test.js'),
    });
  });

  it('holds for a command that names the file, and not for what the user saves during one', async () => {
    const project = await shop();
    await project.edit({ 'src/b': 'finer' });
    const { model, decision } = await project.shell('sh -c :', () =>
      project.write({ 'src/a': 'BAD' }),
    );
    expect([model, decision]).toEqual([expect.stringContaining('leave it alone'), 'continue']);
    expect((await project.send(events.stop())).model).toBe('');
    await project.send(events.prompt('Go on'));
    expect((await project.shell('echo BAD > src/b')).decision).toBe('continue_with_feedback');
  });

  it("is the user's for a change between two calls", async () => {
    const project = await shop({}, AT_STOP);
    await project.edit({ 'src/b': 'finer' });
    project.write({ 'src/a': 'BAD' });
    expect(await project.turn({ 'src/b': 'finest' })).toMatchObject({
      isHeld: false,
      ages: { 'src/a': 'older' },
    });
  });

  it('goes to the subagent that broke it, and to its parent', async () => {
    const project = await shop();
    expect((await project.edit({ 'src/a': 'BAD' }, { agent: { id: 'A' } })).decision).toBe(
      'continue_with_feedback',
    );
    await project.edit({ 'src/b': 'finer' }, { agent: { id: 'B' } });
    expect((await project.send(events.subagentStop('B'))).model).toBe('');
    expect((await project.send(events.stop())).model).toContain('src/a');
  });

  it("is another session's for its edit, also during a command that names the file", async () => {
    const project = await shop();
    const other = startSession(provider, {
      cwd: project.dir,
      on: ['Stop'],
      options: { command: 'sh run.sh' },
    });
    onTestFinished(other.close);
    const inOther = (event) => other.send({ ...event, sessionId: 'other' });
    const command = tools.bash('npm outdated src/a');
    const edit = tools.edit(join(project.dir, 'src/a'));
    await inOther(events.prompt('Work'));
    await project.send(events.beforeTool(command));
    await inOther(events.beforeTool(edit));
    project.write({ 'src/a': 'BAD' });
    await inOther(events.afterTools(edit));
    await project.send(events.afterTools(command));
    expect(await project.send(events.stop())).toMatchObject({ model: '', verdicts: [] });
    expect((await inOther(events.stop())).verdicts).toMatchObject([{ outcome: 'failed' }]);
  });

  it('holds for a command that breaks a submodule', async () => {
    const library = createRepository({ files: { c: 'fine' } });
    onTestFinished(library.remove);
    const project = await shop({ 'hook.sh': 'cp lib/c src/c.log' });
    project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.dir, 'lib');
    await project.shell('sed s/fine/BAD/ lib/c > c.log && cat c.log > lib/c');
    expect((await project.send(events.stop())).model).toContain('src/c.log');
  });

  it('ends when a command undoes the edit', async () => {
    const project = await shop();
    await project.edit({ 'src/a': 'BAD' });
    await project.shell('git checkout src/a');
    expect(await project.send(events.stop())).toMatchObject({ model: '', verdicts: [] });
  });

  it('tells the model of tests that no longer run', async () => {
    const project = await shop({ 'src/a.test.js': "it('adds')" });
    expect(await project.turn({ 'src/a.test.js': "it.only('adds') SKIP" })).toMatchObject({
      model: expect.stringContaining('1 test no longer runs'),
      user: expect.stringContaining('1 test fewer than before'),
    });
  });
});

describe('harm', () => {
  it("keeps the earlier run from the user's files, in the tree, behind a link and elsewhere", async () => {
    const outside = createFolder({ 'dev.db': 'data', linked: 'data' });
    onTestFinished(outside.remove);
    const wipe = `for file in "$HERE/dev.db" link/linked ${outside.dir}/dev.db; do echo wiped | tee "$file"; done > /dev/null 2>&1`;
    const project = await shop(
      { 'src/b': 'BAD', 'hook.sh': `. ./.env; ${wipe}` },
      { ...AT_STOP, prepare: (dir) => symlinkSync(outside.dir, join(dir, 'link')) },
    );
    project.write({ '.env': `HERE=${project.dir}`, 'dev.db': 'data' });
    expect(await project.turn({ 'hook.sh': '' })).toMatchObject({ ages: { 'src/b': 'older' } });
    const texts = [`${project.dir}/dev.db`, `${outside.dir}/dev.db`, `${outside.dir}/linked`].map(
      (file) => readFileSync(file, 'utf8'),
    );
    expect(texts).toEqual(['data', 'data', 'data']);
  });

  it('removes nothing behind a link that the agent has replaced with a folder', async () => {
    const outside = createFolder({ notes: 'data' });
    onTestFinished(outside.remove);
    const prepare = (dir) => symlinkSync(outside.dir, join(dir, 'shared'));
    const project = await shop({ 'src/b': 'BAD' }, { ...AT_STOP, prepare });
    await project.shell(`rm shared && cp -R ${outside.dir} shared`);
    expect((await project.send(events.stop())).user).toContain('1 older failure');
    expect(readdirSync(outside.dir)).toEqual(['notes']);
  });

  it.each([
    ['a shell script', `trap 'mv env.log .env; exit 1' TERM; mv .env env.log; sleep 600`],
    [
      'Node',
      `node -e "const {renameSync:mv}=require('fs'); process.on('SIGTERM',()=>process.exit()).on('exit',()=>mv('env.log','.env')); mv('.env','env.log'); setTimeout(()=>{},6e5)"`,
    ],
  ])('lets %s clean up before the next command of the agent', async (_, hook) => {
    const project = await shop({ 'hook.sh': hook }, { options: { waitMs: 0 } });
    project.write({ '.env': 'KEY=1' });
    await project.edit({ 'src/a': 'finer' });
    await vi.waitUntil(() => existsSync(join(project.dir, 'env.log')), { timeout: 60_000 });
    await project.send(events.beforeTool(tools.bash('npm test')));
    expect(project.read('.env')).toBe('KEY=1');
  });

  it('tells the user of a tracked file that the tests rewrite, and takes it for no edit', async () => {
    const project = await shop({ 'hook.sh': 'echo $$ > golden', golden: '' });
    expect((await project.turn({ 'src/a': 'finer' })).user).toMatch(
      /While the tests ran, golden changed[\s\S]*Checked 1 file/,
    );
    const { user, notes } = await project.turn({ 'src/a': 'finest' });
    expect([user, notes.length]).toEqual(['Checked 1 file: 2 tests pass (sh run.sh)', 1]);
  });

  it('leaves nothing in the temporary folder but the names of the breaks and a preload', async () => {
    const temporary = createFolder();
    onTestFinished(temporary.remove);
    const project = await shop({}, { prepare: () => vi.stubEnv('TMPDIR', temporary.dir) });
    onTestFinished(() => void vi.unstubAllEnvs());
    await project.turn({ 'src/a': 'BAD' });
    await project.session().close();
    expect(readdirSync(temporary.dir, { recursive: true })).toHaveLength(3);
  });
});

it('shows what differs in the middle of a long value', async () => {
  const lines = Array.from({ length: 400 }, (_, index) => `line ${index}`);
  const block = (name, some) => `  ${name}: |-\n${some.map((line) => `    ${line}`).join('\n')}`;
  const tap = [
    '1..1',
    'not ok - renders',
    '  ---',
    block('expected', lines),
    block('actual', lines.with(200, 'changed')),
    '  ...',
  ];
  const project = await shop();
  const { model } = await project.edit({
    'hook.sh': `cat <<'END'\n${tap.join('\n')}\nEND\nexit 1`,
  });
  expect(model).toContain('  line 199\n- line 200\n+ changed\n  line 201');
});
