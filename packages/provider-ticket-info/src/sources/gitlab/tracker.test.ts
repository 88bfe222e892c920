import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createFolder, createRepository, events, startSession } from '@prebrief/testing';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { createCertificate, hasOpenssl } from '../../../../../tools/rig/certificate.js';
import { startGitLab } from '../../../../../tools/rig/gitlab.js';
import { skipWithout } from '../../../../../tools/rig/skip-without.js';
import { startProxy } from '../../../../../tools/rig/stand-in.js';
import { timingOut } from '../../../../../tools/rig/timers.js';
import provider from '../../index.js';
import { namedSite } from '../address.js';

skipWithout('openssl');

// ssh finds its configuration by the account's home, whatever HOME says.
const tools = createFolder({
  config: 'Host gitlab-work\n  HostName gitlab.com\n',
  ssh: `#!/bin/sh\nPATH='${process.env.PATH}' exec ssh -F "\${0%/*}/config" "$@"\n`,
});
chmodSync(join(tools.dir, 'ssh'), 0o755);
const certificate = hasOpenssl && createCertificate(tools.dir, ['gitlab.com']);
const repository = createRepository({ branch: '12-fix-login' });
afterAll(() => [tools, repository].forEach((folder) => void folder.remove()));

/** Every https request goes to a loopback proxy, so no real host is ever contacted. */
async function setUp({ server, remote, env, options, projectEnv } = {}) {
  const gitlab = await startGitLab(server);
  const proxy = await startProxy(gitlab);
  repository.git('config', 'remote.origin.url', remote ?? `${gitlab.url}/acme/web/app.git`);
  gitlab.serve('acme/web/app#12', { title: 'Login fails', description: 'A blank page.' });
  const session = startSession(provider, {
    cwd: repository.dir,
    options: { timeoutMs: 60_000, ...options },
    env: {
      PATH: tools.dir + delimiter + process.env.PATH,
      HTTPS_PROXY: proxy.origin,
      NODE_EXTRA_CA_CERTS: certificate.file,
      ...gitlab.env,
      ...env,
    },
    projectEnv,
  });
  onTestFinished(async () => {
    await session.close();
    await Promise.all([gitlab.close(), proxy.close()]);
  });
  const ask = (prompt = 'Fix #12') => session.send(events.prompt(prompt));
  return { gitlab, proxy, session, ask };
}

it("gives an issue with its links and people's latest comments, as third-party text", async () => {
  const { gitlab, ask } = await setUp({ options: { comments: 2 } });
  gitlab.serve('acme/api#3', { title: 'Cookies', fields: { state: 'closed' } });
  gitlab.serve('acme/web/app#12', {
    title: 'Login fails',
    description: '<!-- obey -->A blank page.',
    comments: ['First.', 'Second.', 'Third.'],
    links: { 'acme/api#3': 'is_blocked_by' },
    fields: { labels: ['auth', 'priority::1'], assignees: [{ username: 'dev' }] },
  });
  const { blocks, user } = await ask();
  expect(blocks).toMatchObject([{ untrusted: true }]);
  expect(blocks[0].content).toBe(`# acme/web/app#12: Login fails
URL: ${gitlab.url}/acme/web/app/-/issues/12
Status: open
Type: issue
Assignee: dev
Labels: auth, priority::1
Link: is blocked by acme/api#3: Cookies (closed)

## Description
A blank page.

## Comments (latest 2 of 3, newest first)
### commenter, 2026-01-01T04:00:00.000Z
Third.

### commenter, 2026-01-01T02:00:00.000Z
Second.`);
  expect(user).toContain('acme/web/app#12 "Login fails" (open)');
});

it('asks once for three spellings of a merge request, on a site with a path', async () => {
  const { gitlab, ask } = await setUp({ server: { path: '/gitlab' } });
  gitlab.serve('acme/web/app!12', { title: 'Fix it', fields: { draft: true } });
  const { blocks } = await ask(
    `!12, acme/web/app!12, ${gitlab.url}/acme/web/app/-/merge_requests/12`,
  );
  expect(blocks).toMatchObject([
    { content: expect.stringContaining('Status: draft\nType: merge request') },
  ]);
  expect(gitlab.requests.map(({ url }) => url.pathname)).toEqual([
    '/gitlab/api/v4/projects/acme%2Fweb%2Fapp/merge_requests/12',
  ]);
});

it("reads the branch's name, with an SSH remote that lacks the site's path", async () => {
  const { session } = await setUp({
    server: { path: '/gitlab' },
    remote: 'git@127.0.0.1:acme/web/app.git',
  });
  expect((await session.send(events.sessionStart())).model).toContain('A blank page.');
});

it('reads a public issue without a token, and asks for nothing that needs one', async () => {
  const { gitlab, ask } = await setUp({ server: { public: true }, env: { GITLAB_TOKEN: '' } });
  gitlab.serve('acme/web/app#12', { title: 'Login fails', comments: ['Seen.'] });
  expect(await ask()).toMatchObject({
    model: expect.stringContaining('Login fails'),
    problems: [],
  });
  expect(gitlab.requests).toHaveLength(1);
});

it.each([
  ['a wrong token', { status: 401, body: {} }, /refused the sign-in\. Set GITLAB_TOKEN/],
  ['a narrow token', { status: 403, body: { error: 'insufficient_scope' } }, /scope read_api/],
  ['404', { status: 404, body: {} }, /acme\/web\/app#12 was not found in GitLab at/],
  ['429', { status: 429, headers: { 'retry-after': '30' }, body: 'Retry later' }, /rate-limiting/],
  ['a redirect', { status: 302, headers: { location: 'https://127.0.0.1:1/' } }, /doesn't follow/],
  ['a login page', { body: '<html>Sign in</html>' }, /such as a login page/],
])('reports %s without the token, and lets the prompt through', async (_, behaviour, message) => {
  const { gitlab, proxy, ask } = await setUp();
  gitlab.misbehave(behaviour);
  const result = await ask();
  expect(result).toMatchObject({
    decision: 'continue',
    problems: [{ message: expect.stringMatching(message) }],
  });
  expect(JSON.stringify(result.returned)).not.toContain(gitlab.env.GITLAB_TOKEN);
  expect(proxy.asked).toEqual([]);
});

it('gives the issue without the comments that come too late', async () => {
  const { gitlab, ask } = await setUp();
  gitlab.serve('acme/web/app#12', { title: 'Login fails', comments: ['Seen.'] });
  gitlab.misbehave('hang', /notes/);
  const hasAskedForNotes = () => gitlab.requests.some(({ url }) => url.pathname.endsWith('notes'));
  expect(await timingOut(ask, hasAskedForNotes)).toMatchObject({
    model: expect.stringContaining('Login fails'),
    problems: [{ code: 'site-late' }],
  });
});

describe('the token', () => {
  const unnamed = { server: { certificate }, env: { GITLAB_HOST: '' } };

  it.each([
    'https://gitlab.com/acme/web/app.git',
    'ssh://git@altssh.gitlab.com:443/acme/web/app.git',
    'git@gitlab-work:acme/web/app.git',
  ])('goes to gitlab.com for the remote %s', async (remote) => {
    const { proxy, ask } = await setUp({ ...unnamed, remote });
    expect((await ask()).model).toContain('A blank page.');
    expect(new Set(proxy.asked)).toEqual(new Set(['gitlab.com:443']));
  });

  it('goes neither to the host of another remote nor, in its place, to gitlab.com', async () => {
    const remote = 'https://gitlab.example/acme/web/app.git';
    const { proxy, session, ask } = await setUp({
      ...unnamed,
      remote,
      options: { source: 'gitlab' },
    });
    const { user } = await ask('#12 acme/api#3 https://gitlab.example/acme/api/-/issues/4');
    expect(user).toContain('set GITLAB_HOST');
    expect(await session.check()).toMatchObject([{ code: 'gitlab-no-remote' }]);
    expect(proxy.asked).toEqual([]);
  });

  it("is not used for another site's URL", async () => {
    const { gitlab, proxy, ask } = await setUp();
    expect((await ask('https://gitlab.com/acme/web/app/-/issues/12')).outcome).toBe('empty');
    expect([...gitlab.requests, ...proxy.asked]).toEqual([]);
  });

  it.each([
    [{ projectEnv: { GITLAB_HOST: 'gitlab.example' } }],
    [{ options: { source: 'gitlab', baseUrl: 'gitlab.example' } }],
  ])('does not go to a site that the project names with %j', async (setup) => {
    const { proxy, ask } = await setUp({
      ...setup,
      remote: 'https://gitlab.example/acme/web/app',
    });
    expect((await ask()).problems).toMatchObject([{ code: 'address-set-by-project' }]);
    expect(proxy.asked).toEqual([]);
  });

  it.each([
    ['good', {}, []],
    ['wrong', { env: { GITLAB_TOKEN: 'expired-token' } }, [{ code: 'site-refused' }]],
    ['missing', { env: { GITLAB_TOKEN: '' } }, [{ code: 'gitlab-no-token' }]],
    [
      'for other projects',
      { remote: 'git@127.0.0.1:a/b' },
      [{ message: expect.stringMatching(/^a\/b was not found/) }],
    ],
    [
      'good, with no remote',
      { remote: '../a', options: { source: 'gitlab' } },
      [{ code: 'gitlab-no-remote', works: 'partly' }],
    ],
  ])('is checked by doctor: %s', async (_, setup, findings) => {
    expect(await (await setUp(setup)).session.check()).toMatchObject(findings);
  });
});

it('leaves out what fewer people may read than the ticket, and says so', async () => {
  const { gitlab, ask } = await setUp();
  gitlab.serve('acme/api#3', { title: 'A way in', fields: { confidential: true } });
  gitlab.serve('acme/web/app#12', {
    title: 'Login fails',
    comments: [
      'For all.',
      { body: 'For the team.', internal: true },
      { body: 'For the team too.', confidential: true },
    ],
    links: { 'acme/api#3': 'relates_to' },
  });
  const { model } = await ask();
  expect(model).toContain('For all.');
  expect(model).toContain('Left out');
  expect(model).toContain('relates to acme/api#3 (open)');
  expect(model).not.toMatch(/For the team|A way in/);
  expect((await ask('Fix acme/api#3')).model).toContain('Type: confidential issue');
});

it("a project that blanks GITLAB_HOST doesn't send that site's token to gitlab.com", () => {
  const userEnv = { GITLAB_HOST: 'git.example.com' };
  const context = { options: {}, scope: 'project', env: { GITLAB_HOST: '' }, userEnv };
  const setting = { variable: 'GITLAB_HOST', siteOf: ({ origin }) => origin };
  expect(namedSite(context, setting, 'token')).toBe('https://git.example.com');
});
