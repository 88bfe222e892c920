import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createFolder, createRepository, events, startSession } from '@prebrief/testing';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { createCertificate, hasOpenssl } from '../../../../../tools/rig/certificate.js';
import { startGitHub } from '../../../../../tools/rig/github.js';
import { startProxy } from '../../../../../tools/rig/stand-in.js';
import { timingOut } from '../../../../../tools/rig/timers.js';
import provider from '../../index.js';

// Like gh, this prints an enterprise token for any host, and otherwise only a stored login.
const tools = createFolder({
  gh: `#!/bin/sh
[ -n "$GH_ENTERPRISE_TOKEN" ] && echo "$GH_ENTERPRISE_TOKEN" && exit
[ "$*" = "auth token --hostname $LOGIN_HOST" ] && echo "$LOGIN"`,
});
chmodSync(join(tools.dir, 'gh'), 0o755);
const repository = createRepository({ branch: '12-fix-login' });
afterAll(() => {
  tools.remove();
  repository.remove();
});

/** Every https request goes to a loopback proxy, so no real host is ever contacted. */
async function setUp({ server, remote, env = (own) => own, options, projectEnv } = {}) {
  const github = await startGitHub(server);
  const proxy = await startProxy(github);
  repository.git('config', 'remote.origin.url', remote ?? github.remote('acme/app'));
  github.serve('acme/app#12', { title: 'Login fails', body: 'It shows a blank page.' });
  const session = startSession(provider, {
    cwd: repository.dir,
    options: { source: 'github', timeoutMs: 60_000, ...options },
    env: {
      PATH: tools.dir + delimiter + process.env.PATH,
      HTTPS_PROXY: proxy.origin,
      ...env(github.env),
    },
    projectEnv,
  });
  onTestFinished(async () => {
    await session.close();
    await Promise.all([github.close(), proxy.close()]);
  });
  return {
    github,
    proxy,
    session,
    ask: (prompt = 'Fix #12') => session.send(events.prompt(prompt)),
  };
}

it('gives an issue with its relations and latest comments', async () => {
  const { github, ask } = await setUp();
  github.serve('acme/app#13', { title: 'Test it' });
  github.serve('acme/app#12', {
    title: 'Login fails',
    body: '<!-- template -->\r\nIt shows a blank page.',
    comments: Array.from({ length: 121 }, (_, index) => `Remark ${index + 1}.`),
    subIssues: ['acme/app#13'],
    fields: {
      type: { name: 'Bug' },
      labels: [{ name: 'auth' }, { id: 7 }],
      assignees: [{ login: 'dev' }],
      parent_issue_url: `${github.env.GITHUB_API_URL}/repos/acme/app/issues/1`,
    },
  });
  const { blocks, user } = await ask();
  expect(blocks[0].content).toContain(`# acme/app#12: Login fails
URL: ${github.origin}/acme/app/issues/12
Status: open
Type: Bug
Assignee: dev
Labels: auth
Parent: acme/app#1
Link: sub-issue acme/app#13: Test it (open)

## Description
It shows a blank page.`);
  expect(blocks[0].content.match(/Remark \d+/g)).toEqual([
    'Remark 121',
    'Remark 120',
    'Remark 119',
  ]);
  expect(user).toBe('Briefing Claude: acme/app#12 "Login fails" (open).');
  expect(github.requests.every(({ url }) => url.pathname.startsWith('/api/v3/repos/'))).toBe(true);
});

it('gives a pull request, and one block for three spellings', async () => {
  const { github, ask } = await setUp();
  github.serve('acme/app#5', {
    title: 'Fix',
    fields: { state: 'closed', pull_request: { merged_at: '2026-01-01' } },
  });
  const { blocks } = await ask(`#5, acme/app#5 and ${github.origin}/acme/app/pull/5`);
  expect(blocks).toMatchObject([
    { content: expect.stringContaining('Status: merged\nType: Pull request') },
  ]);
  expect(github.requests).toHaveLength(1);
});

it("looks in a fork's upstream, and at the branch name", async () => {
  const { github, session } = await setUp();
  onTestFinished(() => void repository.git('remote', 'remove', 'upstream'));
  repository.git('remote', 'rename', 'origin', 'upstream');
  repository.git('remote', 'add', 'origin', github.remote('me/app'));
  expect((await session.send(events.sessionStart())).model).toContain('blank page');
});

it('makes no request for colours and steps, and keeps quiet about a wrong guess', async () => {
  const { github, ask } = await setUp();
  expect((await ask('color: #123456, step #1')).outcome).toBe('empty');
  expect(github.requests).toEqual([]);
  expect(await ask('src/app.ts#40')).toMatchObject({ model: '', user: '' });
});

it('follows a transferred issue', async () => {
  const { github, ask } = await setUp();
  github.serve('acme/api#3', { title: 'Moved', comments: ['Here now.'] });
  github.misbehave(
    { status: 301, headers: { location: `${github.env.GITHUB_API_URL}/repos/acme/api/issues/3` } },
    /app/,
  );
  expect((await ask()).model).toMatch(/acme\/api#3: Moved.*Here now/s);
});

it('reads a public repository without a token, and asks for one otherwise', async () => {
  const env = ({ GITHUB_API_URL }) => ({ GITHUB_API_URL });
  expect((await (await setUp({ env, server: { public: true } })).ask()).model).toContain(
    'blank page',
  );
  expect((await (await setUp({ env })).ask()).user).toMatch(/was not found.*gh auth login/);
});

it.each([
  ['401', { status: 401, body: {} }, /refused the sign-in\. Put a valid token in GH_TOKEN/],
  ['404', { status: 404, body: {} }, /acme\/app#12 was not found/],
  ['410', { status: 410, body: {} }, /acme\/app#12 was deleted/],
  [
    'a limit as 403',
    { status: 403, headers: { 'x-ratelimit-remaining': '0' }, body: {} },
    /rate-limiting/,
  ],
  ['a limit as 429', { status: 429, headers: { 'retry-after': '30' }, body: {} }, /rate-limiting/],
  ['500', { status: 500, body: {} }, /failed with status 500/],
  ['a closed port', undefined, /can't be reached \(ECONNREFUSED\)/],
  ['a login page', { body: '<html>Log in</html>' }, /such as a login page/],
])('reports %s in one line', async (_, behaviour, message) => {
  const { github, ask } = await setUp();
  await (behaviour ? github.misbehave(behaviour) : github.close());
  expect(await ask()).toMatchObject({
    decision: 'continue',
    problems: [{ message: expect.stringMatching(message) }],
  });
});

it.each(['hang', 'hang-in-body'])('reports a %s in one line', async (behaviour) => {
  const { github, ask } = await setUp();
  github.misbehave(behaviour);
  expect(await timingOut(ask, () => github.requests.length > 0)).toMatchObject({
    decision: 'continue',
    problems: [{ code: 'site-late' }],
  });
});

describe.skipIf(!hasOpenssl || process.platform === 'win32')('where a token goes', () => {
  const certificate = hasOpenssl && createCertificate(tools.dir, ['api.github.com', 'git.example']);
  const overTls = (remote, env, more = {}) =>
    setUp({
      server: { certificate, public: true },
      remote: `git@${remote}:acme/app.git`,
      env: ({ GH_TOKEN }) => ({ NODE_EXTRA_CA_CERTS: certificate.file, ...env(GH_TOKEN) }),
      ...more,
    });

  it.each([
    ['github.com', (token) => ({ GH_TOKEN: token, GITHUB_TOKEN: 'other' })],
    ['github.com', (token) => ({ GH_TOKEN: '', GITHUB_TOKEN: `${token}\n` })],
    ['github.com', (token) => ({ LOGIN_HOST: 'github.com', LOGIN: token })],
    ['git.example', (token) => ({ LOGIN_HOST: 'git.example', LOGIN: token, GH_TOKEN: 'other' })],
    [
      'git.example',
      (token) => ({ GH_HOST: 'git.example', GH_ENTERPRISE_TOKEN: token, GH_TOKEN: 'other' }),
    ],
  ])('to %s, which it is for (%#)', async (host, env) => {
    const { github, proxy, ask } = await overTls(host, env);
    expect((await ask()).model).toContain('blank page');
    expect(proxy.asked).toEqual([host === 'github.com' ? 'api.github.com:443' : 'git.example:443']);
    expect(github.requests[0].headers.authorization).toBe(`token ${github.env.GH_TOKEN}`);
  });

  it("not from github.com to the user's own server", async () => {
    const { github, ask } = await overTls('git.example', (token) => ({
      GH_HOST: 'git.example',
      GH_TOKEN: token,
    }));
    expect((await ask()).model).toContain('blank page');
    expect(github.requests[0].headers.authorization).toBeUndefined();
  });

  it.each([
    [{}, /No git remote here is on a known GitHub host.*gh auth login/],
    [{ LOGIN_HOST: 'git.example', LOGIN: 'x' }, /No git remote here/],
    [{ GH_HOST: 'git.example' }, /GH_HOST comes from the project's settings.*in your shell/],
    [
      { GITHUB_API_URL: 'https://git.example/api/v3' },
      /GITHUB_API_URL comes from the project's settings/,
    ],
  ])(
    'not to a host that a remote, a URL or the project chose with %j',
    async (projectEnv, message) => {
      const tokens = (token) => ({ GH_TOKEN: token, GH_ENTERPRISE_TOKEN: token });
      const { proxy, ask } = await overTls('git.example', tokens, { projectEnv });
      expect((await ask('#12 https://git.example/acme/app/issues/13')).user).toMatch(message);
      expect(proxy.asked).toEqual([]);
    },
  );
});

it.each([
  ['work', 'github.com', true],
  ['Work443', 'ssh.github.com', true],
  ['github-work', 'gitlab.example', false],
])('asks ssh about the alias %s, which is for %s', async (alias, host, isGitHub) => {
  // ssh finds its configuration by the account's home, whatever HOME says.
  const own = createFolder({
    config: `Host ${alias}\n  HostName ${host}\n`,
    ssh: `#!/bin/sh\nPATH='${process.env.PATH}' exec ssh -F "\${0%/*}/config" "$@"\n`,
  });
  onTestFinished(() => own.remove());
  chmodSync(join(own.dir, 'ssh'), 0o755);
  const { github, ask } = await setUp({
    remote: `git@${alias}:acme/app`,
    env: (env) => ({
      ...env,
      GITHUB_API_URL: new URL(env.GITHUB_API_URL).origin,
      PATH: [own.dir, tools.dir, process.env.PATH].join(delimiter),
    }),
  });
  expect((await ask()).model.includes('blank page')).toBe(isGitHub);
  expect(github.requests.length > 0).toBe(isGitHub);
});
