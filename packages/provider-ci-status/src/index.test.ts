import { checkContract, createRepository, events, startSession } from '@prebrief/testing';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startGitHub } from '../../../tools/rig/github.js';
import * as exported from './index.js';

const provider = exported.default;

async function setUp({ server, env, options, projectEnv } = {}) {
  const github = await startGitHub(server);
  const repository = createRepository({ branch: 'feat/login', files: { 'a.txt': 'a' } });
  repository.git('remote', 'add', 'origin', github.remote('acme/app'));
  const sha = repository.git('rev-parse', 'HEAD');
  const userEnv = { PATH: process.env.PATH, ...github.env, ...env };
  const setup = { cwd: repository.dir, env: userEnv, projectEnv, options: { timeoutMs: 60_000, ...options } };
  const session = startSession(provider, { ...setup, on: ['SessionStart'] });
  onTestFinished(async () => {
    await session.close();
    await github.close();
    repository.remove();
  });
  const serve = (branch, name = 'feat/login') => github.serveBranch('acme/app', name, { sha, ...branch });
  serve({ pull, checks: [passing] });
  const start = (source) => session.send(events.sessionStart(source));
  return { github, repository, sha, setup, session, serve, start, prompt: () => session.send(events.prompt('Hi')) };
}
const pull = { number: 7, title: 'Add a login' };
const passing = { name: 'test', conclusion: 'success' };
const failing = { name: 'test', conclusion: 'failure' };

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
  const { github, sha, serve, start } = await setUp();
  const reviews = ['a CHANGES_REQUESTED', 'a APPROVED', 'b CHANGES_REQUESTED', 'b COMMENTED', 'c DISMISSED'];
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
  expect(blocks).toMatchObject([{ type: 'ci_status', untrusted: true }]);
  expect(blocks[0].content).toBe(`Branch: feat/login
Pull request: #7 "Add a login" (open, into main)
URL: ${github.origin}/acme/app/pull/7
Reviews: changes requested by b; approved by a; waiting for d, team web
Checks: 2 failing, 1 pending, 1 passed, 1 skipped, for commit ${sha.slice(0, 7)} (the local HEAD)
Pending: e2e
Failing: test (failure) - ${github.origin}/acme/app/runs/2
  a.ts:3 failure: Expected 2 arguments
  b.ts:1 warning: Deprecated
Failing: deploy (error) - ${github.origin}/ci/deploy`);
  expect(user).toBe('Briefing Claude: PR #7 needing changes with CI failing (test, deploy).');
});

it('finds a failure on a later page', async () => {
  const { serve, start } = await setUp();
  serve({ checks: [...Array.from({ length: 230 }, () => ({ ...passing })), failing] });
  expect((await start()).model).toMatch(/Pull request: none\nChecks: 1 failing, 230 passed/);
});

it("says what the token can't read, and does not call that passing", async () => {
  const { github, start } = await setUp();
  github.misbehave({ status: 403, body: { message: 'Resource not accessible' } }, /check-runs/);
  expect((await start()).user).toContain('PR #7 open with CI not readable with this token');
});

describe('the commit', () => {
  it('is called older once, however many commits follow', async () => {
    const { repository, start, prompt } = await setUp();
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
    const { repository, sha, serve, start } = await setUp();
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
    const { github, repository, serve, start } = await setUp();
    repository.git('remote', 'rename', 'origin', 'upstream');
    repository.git('remote', 'add', 'origin', github.remote('me/app'));
    serve({ pull: { ...pull, from: 'me' } });
    expect((await start()).user).toContain('PR #7 open');
  });

  it.each([
    ['other-name', 'PR #8'],
    ['main', 'PR #7'],
  ])('that tracks origin/%s has %s', async (name, expected) => {
    const { repository, sha, serve, start } = await setUp();
    repository.git('update-ref', `refs/remotes/origin/${name}`, sha);
    repository.git('branch', `--set-upstream-to=origin/${name}`);
    serve({ pull: { ...pull, number: 8 } }, name);
    expect((await start()).user).toContain(expected);
  });

  it('shows a merged pull request only while it is at that commit', async () => {
    const { repository, serve, start } = await setUp();
    serve({ pull: { ...pull, fields: { state: 'closed', merged_at: '2026-01-01T00:00:00Z' } }, checks: [passing] });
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
    const { repository, start } = await setUp();
    repository.git(...command);
    expect(await start()).toMatchObject({ outcome: 'empty', model: '', user: '', notes: [expect.any(String)] });
  });

  it("is followed after a switch, with nothing of the last one's", async () => {
    const { repository, serve, start, prompt } = await setUp();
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
    const { github, start } = await setUp({ server: { public: true }, env: { GH_TOKEN: undefined } });
    expect((await start()).user).toContain('CI passing');
    const before = github.requests.length;
    skip(300_000);
    await start('resume');
    expect(github.requests).toHaveLength(before);
  });
});

describe('failures', () => {
  it('gives one line when GitHub hangs, and recovers by itself', async () => {
    const { github, start, prompt } = await setUp({ options: { timeoutMs: 3000, refreshSeconds: 1 } });
    github.hang();
    expect((await start()).user).toMatch(/^[^\n]*GitHub at \S+ did not answer in time[^\n]*$/);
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
    const { repository, setup } = await setUp();
    const check = (env) => startSession(provider, { cwd: setup.cwd, env }).check();
    expect(await check(setup.env)).toEqual([]);
    expect(await check({ ...setup.env, GH_TOKEN: '' })).toMatchObject([
      { fix: expect.stringContaining('gh auth login') },
    ]);
    repository.git('remote', 'remove', 'origin');
    expect(await check(setup.env)).toMatchObject([{ message: expect.stringContaining('No git remote') }]);
  });
});
