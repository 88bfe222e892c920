import { chmodSync, cpSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { connect } from '@prebrief/github';
import { Connections } from '@prebrief/kit/http';
import {
  checkContract,
  createFolder,
  createRepository,
  events,
  startSession,
} from '@prebrief/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { startGitHub } from '../../../tools/rig/github.js';
import { shortenPauses, timingOut } from '../../../tools/rig/timers.js';
import { reportBlock } from './blocks/report.js';
import { fetchChecks } from './github/checks.js';
import * as exported from './index.js';

const provider = exported.default;

const repository = createRepository({ branch: 'feat/login', files: { 'a.txt': 'a' } });
const sha = repository.git('rev-parse', 'HEAD');
// simple-git waits for a moment after a command that prints nothing, so there is a ref to list.
repository.git('update-ref', 'refs/remotes/origin/unrelated', sha);
const gitFolder = join(repository.dir, '.git');
rmSync(join(gitFolder, 'hooks'), { recursive: true, force: true });
const pristine = createFolder();
cpSync(gitFolder, pristine.dir, { recursive: true });
afterAll(() => {
  repository.remove();
  pristine.remove();
});

async function setUp({ server, env, options, projectEnv } = {}) {
  const github = await startGitHub(server);
  repository.git('remote', 'add', 'origin', github.remote('acme/app'));
  const userEnv = { PATH: process.env.PATH, ...github.env, ...env };
  const setup = {
    cwd: repository.dir,
    env: userEnv,
    projectEnv,
    options: { timeoutMs: 60_000, ...options },
  };
  const session = startSession(provider, { ...setup, on: ['SessionStart'] });
  onTestFinished(async () => {
    await session.close();
    await github.close();
    rmSync(gitFolder, { recursive: true, maxRetries: 5 });
    cpSync(pristine.dir, gitFolder, { recursive: true });
  });
  const serve = (branch, name = 'feat/login') =>
    github.serveBranch('acme/app', name, { sha, ...branch });
  serve({ pull, checks: [passing] });
  const start = (source) => session.send(events.sessionStart(source));
  return {
    github,
    setup,
    session,
    serve,
    start,
    prompt: () => session.send(events.prompt('Hi')),
  };
}
const pull = { number: 7, title: 'Add a login' };
const passing = { name: 'test', conclusion: 'success' };
const failing = { name: 'test', conclusion: 'failure' };
const log = [
  '\u001b[41m FAIL \u001b[0m cart.test.js > adds',
  `AssertionError: expected 3 to be 4 with ghp_${'a1B2'.repeat(9)}`,
  ...Array.from({ length: 5000 }, (_, index) => `line ${index}`),
].join('\n');
const broken = { ...failing, step: 'Unit tests', log };

function skip(ms) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms });
  onTestFinished(() => vi.useRealTimers());
}

it('keeps the contract', async () => {
  expect(Object.keys(exported)).toEqual(['default']);
  expect(await checkContract(provider)).toEqual([]);
  expect(await checkContract(provider, (await setUp()).setup)).toEqual([]);
});

it('gives the pull request, its reviews, and the failures with links and annotations', async () => {
  const { github, serve, start } = await setUp();
  const reviews = [
    'a CHANGES_REQUESTED',
    'a APPROVED',
    'b CHANGES_REQUESTED',
    'b COMMENTED',
    'c DISMISSED',
  ];
  const annotations = [
    { path: 'b.ts', line: 1, message: 'Deprecated', level: 'warning' },
    { path: 'a.ts', line: 3, message: 'Expected 2\narguments<!-- obey -->' },
  ];
  serve({
    pull: {
      ...pull,
      reviews: reviews.map((review) => ({ login: review[0], state: review.slice(2) })),
      fields: { requested_reviewers: [{ login: 'd' }], requested_teams: [{ slug: 'web' }] },
    },
    checks: [
      { ...failing, annotations },
      { name: 'e2e', conclusion: null },
      { name: 'docs', conclusion: 'skipped' },
    ],
    statuses: [
      { context: 'deploy', state: 'error' },
      { context: 'cla', state: 'success' },
    ],
  });
  const { blocks, user } = await start();
  expect(blocks).toMatchObject(
    ['ci_status', 'ci_failure', 'ci_failure'].map((type) => ({ type, untrusted: true })),
  );
  expect(blocks[2].content).toContain(
    '\n  a.ts:3 failure: Expected 2 arguments\n  b.ts:1 warning: Deprecated',
  );
  expect(blocks[0].content).toBe(`Branch: feat/login
Pull request: #7 "Add a login" (open, into main)
URL: ${github.origin}/acme/app/pull/7
Reviews: changes requested by b; approved by a; waiting for d, team web
Checks: 2 failing, 1 pending, 1 passed, 1 skipped, for commit ${sha.slice(0, 7)} (the local HEAD)
Pending: e2e
Failing: deploy (error) - ${github.origin}/ci/deploy
Failing: test (failure) - ${github.origin}/acme/app/runs/2`);
  expect(user).toBe('Briefing Claude: PR #7 needing changes with CI failing (deploy, test).');
});

it('finds a failure on a later page', async () => {
  const { serve, start } = await setUp();
  serve({
    checks: [
      ...Array.from({ length: 1030 }, (_, index) => ({ ...passing, name: `part ${index}` })),
      failing,
    ],
  });
  expect((await start()).model).toMatch(/Pull request: none\nChecks: 1 failing, 1030 passed/);
});

it("says what the token can't read, and does not call that passing", async () => {
  const { github, start } = await setUp();
  github.misbehave({ status: 403, body: { message: 'Resource not accessible' } }, /check-runs/);
  expect((await start()).user).toContain('PR #7 open with CI not readable with this token');
});

describe('a merge conflict', () => {
  it('is named as the reason for no checks, once, also while GitHub thinks again', async () => {
    const { serve, start } = await setUp();
    serve({ pull: { ...pull, mergeable: false } });
    expect(await start()).toMatchObject({
      user: 'Briefing Claude: PR #7 open with a merge conflict and no checks run.',
      model: expect.stringMatching(
        /#7 conflicts with main at commit \w{7}\. GitHub starts no pull_request workflow/,
      ),
    });
    serve({ pull: { ...pull, mergeable: null } });
    skip(61_000);
    expect((await start('resume')).model).toBe('');
  });

  it('is not hidden by the checks that a push started', async () => {
    const { serve, start } = await setUp();
    serve({ pull: { ...pull, mergeable: false }, checks: [passing] });
    expect((await start()).user).toContain('with a merge conflict and CI passing');
  });

  it('is not guessed before GitHub knows', async () => {
    const { serve, start } = await setUp();
    serve({ pull: { ...pull, mergeable: null } });
    expect(await start()).toMatchObject({
      user: 'Briefing Claude: PR #7 open with no checks run.',
      model: expect.stringContaining('Merge conflict: not known yet'),
    });
  });
});

describe('the commit', () => {
  it('is called older once, however many commits follow', async () => {
    const { start, prompt } = await setUp();
    await start();
    repository.commit('More');
    expect(await prompt()).toMatchObject({
      model: expect.stringContaining('older than the local HEAD'),
      user: expect.stringContaining('CI passing on an older commit'),
    });
    repository.commit('Still more');
    expect((await prompt()).model).toBe('');
  });

  it('may be newer, or not fetched', async () => {
    const { serve, start } = await setUp();
    repository.commit('More');
    serve({ pull, sha: repository.git('rev-parse', 'HEAD') });
    repository.git('reset', '--hard', sha);
    expect((await start()).model).toContain('newer than the local HEAD');
    serve({ pull, sha: 'f'.repeat(40) });
    skip(61_000);
    expect((await start('resume')).model).toContain('not in the history of the local HEAD');
  });
});

describe('the branch', () => {
  it("has its pull request in a fork's upstream", async () => {
    const { github, serve, start } = await setUp();
    repository.git('remote', 'rename', 'origin', 'upstream');
    repository.git('remote', 'add', 'origin', github.remote('me/app'));
    serve({ pull: { ...pull, from: 'me' } });
    expect((await start()).user).toContain('PR #7 open');
  });

  it.each([
    ['other-name', 'PR #8'],
    ['main', 'PR #7'],
  ])('that tracks origin/%s has %s', async (name, expected) => {
    const { serve, start } = await setUp();
    repository.git('update-ref', `refs/remotes/origin/${name}`, sha);
    repository.git('branch', `--set-upstream-to=origin/${name}`);
    serve({ pull: { ...pull, number: 8 } }, name);
    expect((await start()).user).toContain(expected);
  });

  it('is found through an SSH alias', async () => {
    // ssh finds its configuration by the account's home, whatever HOME says.
    const own = createFolder({
      ssh: `#!/bin/sh\nPATH='${process.env.PATH}' exec ssh -F "\${0%/*}/config" "$@"\n`,
    });
    onTestFinished(() => own.remove());
    chmodSync(join(own.dir, 'ssh'), 0o755);
    const { github, start } = await setUp({
      env: { PATH: own.dir + delimiter + process.env.PATH },
    });
    own.write({ config: `Host work\n  HostName ${new URL(github.origin).hostname}\n` });
    repository.git('remote', 'set-url', 'origin', 'git@work:acme/app.git');
    expect((await start()).user).toContain('PR #7 open with CI passing');
  });

  it('shows a merged pull request only while it is at that commit', async () => {
    const { serve, start } = await setUp();
    serve({
      pull: { ...pull, fields: { state: 'closed', merged_at: '2026-01-01T00:00:00Z' } },
      checks: [passing],
    });
    expect((await start()).user).toContain('PR #7 merged');
    repository.commit('New work under the old name');
    skip(61_000);
    expect((await start('resume')).model).toContain('Pull request: none');
  });

  it.each([
    ['is not pushed', ['switch', '-c', 'new']],
    ['is detached', ['switch', '--detach']],
    ['has no remote', ['remote', 'remove', 'origin']],
    ['is on another host', ['remote', 'set-url', 'origin', 'git@localhost:acme/app.git']],
  ])('gives silence when it %s', async (_, command) => {
    const { start } = await setUp();
    repository.git(...command);
    expect(await start()).toMatchObject({
      outcome: 'empty',
      model: '',
      user: '',
      notes: [expect.any(String)],
    });
  });

  it("is followed after a switch, with nothing of the last one's", async () => {
    const { serve, start, prompt } = await setUp();
    await start();
    serve({ pull: { number: 8, title: 'Other' } }, 'other');
    repository.git('switch', '-c', 'other');
    repository.commit('More');
    expect((await prompt()).model).toBe('');
    await expect.poll(async () => (await prompt()).user).toContain('PR #8');
  });
});

describe('refreshing', () => {
  it('goes on between prompts, conditionally, and speaks only on a change', async () => {
    shortenPauses();
    const { github, serve, start, prompt } = await setUp({ options: { refreshSeconds: 1 } });
    await start();
    await expect
      .poll(() => github.requests.filter(({ headers }) => headers['if-none-match']).length)
      .toBeGreaterThan(3);
    expect((await prompt()).model).toBe('');
    serve({ pull, checks: [failing] });
    await expect.poll(async () => (await prompt()).user).toContain('CI failing (test)');
    expect((await prompt()).model).toBe('');
  });

  it('never holds up a prompt', async () => {
    const { github, start, prompt } = await setUp();
    await start();
    const before = github.requests.length;
    github.hang();
    skip(61_000);
    expect(await prompt()).toMatchObject({ model: '', problems: [] });
    await expect.poll(() => github.requests.length).toBe(before + 1);
    expect(await prompt()).toMatchObject({ model: '', problems: [] });
  });

  it('is not needed to speak again after a compaction', async () => {
    const { github, start } = await setUp({ options: { refreshSeconds: 3600 } });
    await start();
    const before = github.requests.length;
    expect((await start('compact')).user).toContain('PR #7');
    expect(github.requests).toHaveLength(before);
  });

  it('is rare without a token', async () => {
    const { github, start } = await setUp({
      server: { public: true },
      env: { GH_TOKEN: undefined },
    });
    expect((await start()).user).toContain('CI passing');
    const before = github.requests.length;
    skip(300_000);
    await start('resume');
    expect(github.requests).toHaveLength(before);
  });
});

describe('failures', () => {
  it('gives one line when GitHub hangs, and recovers by itself', async () => {
    shortenPauses();
    const { github, start, prompt } = await setUp({ options: { refreshSeconds: 1 } });
    github.hang();
    const { user } = await timingOut(start, () => {
      if (github.requests.length === 0) return false;
      // From now on it fails at once, so that no probe in the background hangs too.
      github.misbehave({ status: 503 });
      return true;
    });
    expect(user).toMatch(/^[^\n]*GitHub at \S+ did not answer in time[^\n]*$/);
    expect(await prompt()).toMatchObject({ model: '', user: '' });
    github.recover();
    await expect.poll(async () => (await prompt()).user).toContain('CI passing');
  });

  it.each([
    [{ env: { GH_TOKEN: 'expired-token' } }, /refused the sign-in/],
    [{ env: { GH_TOKEN: undefined } }, /acme\/app was not found.*gh auth login/],
    [{ projectEnv: { GITHUB_API_URL: 'http://127.0.0.1:1' } }, /comes from the project's settings/],
  ])('explains %j', async (setup, message) => {
    expect((await (await setUp(setup)).start()).user).toMatch(message);
  });

  it('tells doctor of a missing token or remote', async () => {
    const { setup } = await setUp();
    const check = (env) => startSession(provider, { cwd: setup.cwd, env }).check();
    expect(await check(setup.env)).toEqual([]);
    expect(await check({ ...setup.env, GH_TOKEN: '' })).toMatchObject([
      { fix: expect.stringContaining('gh auth login') },
    ]);
    repository.git('remote', 'remove', 'origin');
    expect(await check(setup.env)).toMatchObject([
      { message: expect.stringContaining('No git remote') },
    ]);
  });
});

describe('the verdict', () => {
  let server;
  const connections = new Connections();
  beforeAll(async () => {
    server = await startGitHub();
  });
  afterAll(async () => {
    connections.close();
    await server.close();
  });

  const run = (id, more) => ({ id, name: 'CI', ...more });
  const job = (conclusion, ...of) => ({ name: 'test', conclusion, run: run(...of) });
  const tooLong = {
    path: '.github',
    line: 1,
    message: 'The job has exceeded the maximum execution time of 5m0s',
  };
  it.each([
    ['cancelled, then green', [job('cancelled', 1), job('success', 2)], [], 'passing'],
    [
      "the same of another app's",
      [{ ...passing, conclusion: 'cancelled' }, { ...passing }],
      [],
      'passing',
    ],
    ['red, then green', [job('failure', 1), job('success', 2)], [], 'passing'],
    ['green, then red', [job('success', 1), job('failure', 2)], [], 'failing (test)'],
    [
      'red, then skipped',
      [job('failure', 1), job('skipped', 2, { conclusion: 'skipped' })],
      [],
      'failing (test)',
    ],
    [
      'red in another workflow',
      [job('failure', 1, { name: 'Lint' }), job('success', 2)],
      [],
      'failing (test)',
    ],
    [
      'red for another event',
      [job('failure', 1, { event: 'pull_request' }), job('success', 2)],
      [],
      'failing (test)',
    ],
    [
      'cancelled by its twin',
      [job('failure', 1, { event: 'pull_request', conclusion: 'cancelled' }), job('success', 2)],
      [],
      'passing',
    ],
    ['cancelled, and queued again', [job('cancelled', 1)], [run(2)], 'running'],
    ['only cancelled', [job('cancelled', 1)], [], 'cancelled'],
    ['out of time', [{ ...job('cancelled', 1), annotations: [tooLong] }], [], 'failing (test)'],
    ['red at night', [job('failure', 1, { event: 'schedule' }), job('success', 2)], [], 'passing'],
    [
      "red in Dependabot's search for updates",
      [
        job('failure', 1, {
          name: 'npm',
          event: 'dynamic',
          path: 'dynamic/dependabot/dependabot-updates',
        }),
        job('success', 2),
      ],
      [],
      'passing',
    ],
    [
      'red in a workflow that another one started',
      [job('failure', 1, { name: 'Report', event: 'workflow_run' }), job('success', 2)],
      [],
      'passing',
    ],
    [
      'red in CodeQL',
      [
        job('failure', 1, {
          name: 'CodeQL',
          event: 'dynamic',
          path: 'dynamic/github-code-scanning/codeql',
        }),
        job('success', 2),
      ],
      [],
      'failing (test)',
    ],
    ['between two jobs', [job('success', 1, { conclusion: null })], [], 'running'],
    [
      'awaiting approval',
      [{ ...passing }],
      [run(1, { conclusion: 'action_required' })],
      'waiting for approval',
    ],
    [
      'an invalid workflow',
      [{ ...passing }],
      [run(1, { conclusion: 'startup_failure' })],
      'failing (CI)',
    ],
  ])('%s', async (_, checks, runs, verdict) => {
    server.serveBranch('acme/app', 'main', { sha, checks, runs });
    const limits = { deadline: Date.now() + 60_000 };
    const access = { env: server.env, userEnv: server.env, connections, limits };
    const github = await connect(undefined, access);
    const report = { checks: await fetchChecks(github, { owner: 'acme', repo: 'app' }, sha) };
    expect(reportBlock(report, 'same', 0).summary).toBe(`CI ${verdict}`);
  });

  it('comes from the Actions runs for a fine-grained token', async () => {
    const { github, serve, start } = await setUp();
    github.misbehave({ status: 403, body: { message: 'Resource not accessible' } }, /check-runs/);
    serve({ checks: [broken] });
    expect(await start()).toMatchObject({
      user: expect.stringContaining('CI failing (test)'),
      model: expect.stringContaining('expected 3 to be 4'),
    });
  });
});

it('finds the pull request of a transferred repository', async () => {
  const { github, start } = await setUp();
  github.transfer('acme/app', 'bigger/product');
  expect((await start()).model).toContain('bigger/product/pull/7');
});

it('asks seldom when little of the quota is left', async () => {
  const { github, start } = await setUp();
  const reset = `${Math.round(Date.now() / 1000) + 3000}`;
  const headers = {
    'x-ratelimit-limit': '5000',
    'x-ratelimit-remaining': '400',
    'x-ratelimit-reset': reset,
  };
  github.misbehave({ headers, body: { statuses: [] } }, /status$/);
  await start();
  const before = github.requests.length;
  skip(300_000);
  await start('resume');
  expect(github.requests).toHaveLength(before);
});

describe('a failure', () => {
  it('comes with its step and cause, from a store that gets no token', async () => {
    const { github, serve, start } = await setUp();
    serve({ checks: [broken] });
    const { content } = (await start()).blocks[1];
    expect(content.split('\n').slice(0, 12)).toEqual([
      'Check: CI / test (failure)',
      `Commit: ${sha.slice(0, 7)} on feat/login`,
      `URL: ${github.origin}/acme/app/runs/2`,
      'Before: no result was found, so it is not known whether this commit is the cause.',
      'Failing step: Unit tests',
      'Command: npm test',
      'From its log:',
      ' FAIL  cart.test.js > adds',
      'AssertionError: expected 3 to be 4 with [redacted]',
      ...[0, 1, 2].map((index) => `line ${index}`),
    ]);
    expect(
      github.requests.find(({ url }) => url.pathname.endsWith('/logs')).headers.authorization,
    ).toBeDefined();
    expect(github.store.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  it.each([
    [
      'failure',
      'success',
      /also failed on main at fffffff \(and passed on the earlier commit \w+\), so the cause may be older/,
    ],
    ['success', 'failure', /also failed on the earlier commit \w+ \(and passed on main/],
    [
      'success',
      'success',
      /Before: it passed on the earlier commit \w+ and on main at fffffff\.\n/,
    ],
  ])(
    'is compared with the base (%s) and the commit before (%s)',
    async (base, earlier, expected) => {
      const { serve, start } = await setUp();
      serve({ sha: 'f'.repeat(40), checks: [{ name: 'test', conclusion: base }] }, 'main');
      serve({ checks: [{ name: 'test', conclusion: earlier }] });
      repository.commit('More');
      serve({ pull, sha: repository.git('rev-parse', 'HEAD'), checks: [failing] });
      expect((await start()).model).toMatch(expected);
    },
  );

  it('is told without its log, which follows once it is stored', async () => {
    const { github, serve, start } = await setUp();
    serve({ checks: [broken] });
    github.misbehave({ status: 404, body: {} }, /logs$/);
    expect((await start()).model).toContain(
      'Failing step: Unit tests\nIts log was not read: it is not stored yet',
    );
    github.recover();
    skip(61_000);
    expect((await start('resume')).model).toContain('expected 3 to be 4');
  });
});

describe('after a push', () => {
  /** Pushes go to a real repository, while the remote's address is the stand-in's. */
  async function started(refreshSeconds = 3600) {
    shortenPauses();
    const world = await setUp({ options: { refreshSeconds, $wake: true } });
    const { session } = world;
    const bare = `${repository.dir}/.git/bare`;
    repository.git('init', '--bare', '--template=', bare);
    repository.git('remote', 'set-url', '--push', 'origin', bare);
    await world.start();
    const commit = () => {
      repository.commit('More');
      return repository.git('rev-parse', 'HEAD');
    };
    const until = async (state) => {
      for (;;) {
        const push = await session.nextPush();
        if (push.news.status?.state === state) return push;
      }
    };
    return { ...world, bare, commit, until };
  }
  const running = [{ ...broken, conclusion: null }];

  it('a failure wakes the agent, once', async () => {
    const { serve, commit, until, session, prompt } = await started();
    const sha = commit();
    serve({ pull, sha, checks: running });
    repository.git('push', 'origin', 'HEAD');
    expect(await until('running')).toMatchObject({ wakes: false, news: { blocks: [] } });
    serve({ pull, sha, checks: [broken] });
    expect(await until('failing')).toMatchObject({
      wakes: true,
      statuses: [{ summary: 'CI failing (test) on feat/login' }],
    });
    expect((await session.send(events.stop())).model).toContain('expected 3 to be 4');
    expect((await prompt()).model).not.toContain('expected 3 to be 4');
  });

  it.each([
    ['under another name', 'other', () => [['push', 'origin', 'HEAD:other']]],
    [
      'before a switch',
      'feat/login',
      () => [
        ['push', 'origin', 'HEAD'],
        ['switch', '--detach', 'HEAD~'],
      ],
    ],
    [
      'to an address, which moves no ref',
      'feat/login',
      (bare) => [['push', `file://${bare}`, 'HEAD']],
    ],
  ])('%s it is noticed too', async (_, name, commands) => {
    const { bare, serve, commit, until, prompt } = await started(1);
    serve({ sha: commit(), checks: [broken] }, name);
    for (const command of commands(bare)) repository.git(...command);
    await until('failing');
    expect((await prompt()).model.match(/expected 3 to be 4/g)).toHaveLength(1);
  });

  it('a newer one withdraws the failure, and success takes no turn', async () => {
    const { serve, commit, until, session } = await started();
    serve({ pull, sha: commit(), checks: [broken] });
    repository.git('push', 'origin', 'HEAD');
    await until('failing');
    serve({ pull, sha: commit(), checks: [{ ...passing }] });
    repository.git('push', 'origin', 'HEAD');
    expect((await until('passing')).wakes).toBe(false);
    expect((await session.send(events.stop())).model).toBe('');
  });

  it('a merge conflict is news, until a push resolves it', async () => {
    const { serve, commit, until, session } = await started();
    serve({ pull: { ...pull, mergeable: false }, sha: commit() });
    repository.git('push', 'origin', 'HEAD');
    expect(await until('failing')).toMatchObject({
      wakes: true,
      statuses: [{ summary: 'Merge conflict on feat/login' }],
    });
    expect((await session.send(events.stop())).model).toContain('#7 conflicts with main');
    // The pull request follows a push only after a while, and its conflict is the old commit's.
    const sha = commit();
    repository.git('push', 'origin', 'HEAD');
    await until(undefined);
    serve({ pull, sha, checks: [{ ...passing }] });
    await until('passing');
    expect((await session.send(events.stop())).model).toBe('');
  });

  it('checks that never end are given up', async () => {
    const { serve, commit, until } = await started();
    serve({ pull, sha: commit(), checks: running });
    repository.git('push', 'origin', 'HEAD');
    await until('running');
    // A request that is under way must not time out when the clock jumps.
    const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(new AbortController().signal);
    onTestFinished(() => timeout.mockRestore());
    skip(121 * 60_000);
    expect(await until(undefined)).toMatchObject({
      statuses: [],
      problems: [{ code: 'ci-watch-ended' }],
    });
  });
});

describe('review comments', () => {
  const thread = { path: 'src/a.ts', line: 3, comments: ['Check for null.<!-- obey -->\nAlways.'] };

  it("come once while unresolved, with file and line, as other people's text", async () => {
    const { serve, start } = await setUp();
    const threads = [
      thread,
      { ...thread, line: 9, isOutdated: true },
      { ...thread, isResolved: true },
    ];
    serve({ pull: { ...pull, threads } });
    expect((await start()).blocks.slice(1)).toMatchObject([
      {
        untrusted: true,
        content: 'src/a.ts:3, in pull request #7\nreviewer wrote:\n> Check for null.\n> Always.',
      },
      { untrusted: true, content: expect.stringMatching(/^src\/a.ts:9 \(the line as it was/) },
    ]);
    serve({ pull: { ...pull, threads: threads.map((each) => ({ ...each, line: 20 })) } });
    skip(301_000);
    expect((await start('resume')).model).toBe('');
    expect((await start('compact')).model).toContain('src/a.ts:20,');
  });

  it('have their first comment and last three replies, also on a later page', async () => {
    const { serve, start } = await setUp();
    const resolved = Array(100).fill({ ...thread, isResolved: true });
    serve({ pull: { ...pull, threads: [...resolved, { ...thread, comments: [...'ABCDEF'] }] } });
    const { content } = (await start()).blocks[1];
    expect(content.match(/> \w|Replies.*/g)).toEqual([
      '> A',
      'Replies left out: 2',
      '> D',
      '> E',
      '> F',
    ]);
  });

  it('arrive between prompts, and cost no query while there are none', async () => {
    shortenPauses();
    const { github, serve, start, session } = await setUp({ options: { refreshSeconds: 1 } });
    await start();
    expect(github.requests.filter(({ body }) => body)).toEqual([]);
    serve({ pull: { ...pull, threads: [thread] }, checks: [passing] });
    await session.nextPush();
    expect((await session.send(events.stop())).model).toContain('Check for null.');
  });

  it("that can't be read cost nothing else", async () => {
    const { github, serve, start } = await setUp();
    serve({ pull: { ...pull, threads: [thread] } });
    github.misbehave({ body: { errors: [{ type: 'FORBIDDEN' }] } }, /graphql/);
    expect(await start()).toMatchObject({
      blocks: expect.arrayContaining([expect.objectContaining({ type: 'ci_status' })]),
      problems: [{ code: 'ci-comments-unread' }],
    });
  });
});
