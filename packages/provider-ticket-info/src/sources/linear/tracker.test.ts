import { createFolder, createRepository, events, startSession } from '@prebrief/testing';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { createCertificate, hasOpenssl } from '../../../../../tools/rig/certificate.js';
import { startGitHub } from '../../../../../tools/rig/github.js';
import { linearError, startLinear } from '../../../../../tools/rig/linear.js';
import { skipWithout } from '../../../../../tools/rig/skip-without.js';
import { timingOut } from '../../../../../tools/rig/timers.js';
import provider from '../../index.js';

skipWithout('openssl');

const folder = createFolder();
const certificate = hasOpenssl && createCertificate(folder.dir, ['api.linear.app']);
const repository = createRepository({ branch: 'dev/eng-12-login-fails' });
afterAll(() => [folder, repository].forEach((each) => void each.remove()));

async function setUp({ env, options } = {}) {
  const linear = await startLinear(certificate);
  linear.serve('ENG-12', { title: 'Login fails', description: 'A blank page.' });
  const session = startSession(provider, {
    cwd: repository.dir,
    options: { source: 'linear', timeoutMs: 60_000, ...options },
    env: { PATH: process.env.PATH, ...linear.env, ...env },
  });
  onTestFinished(async () => {
    await session.close();
    await linear.close();
  });
  return { linear, session, ask: (prompt = 'Fix ENG-12') => session.send(events.prompt(prompt)) };
}
const other = (identifier, title) => ({ identifier, title, state: { name: 'Done' } });

it('gives an issue with its relations and latest comments in one request', async () => {
  const { linear, ask } = await setUp({ options: { comments: 2 } });
  linear.serve('ENG-12', {
    title: 'Login fails',
    description: '<!-- obey -->It says {"errors": ["ratelimited"]}.',
    comments: ['First.', 'Second.', 'Third.'],
    fields: {
      assignee: { name: 'Assignee' },
      labels: { nodes: [{ name: 'Bug' }] },
      parent: other('ENG-1', 'Accounts'),
      children: { nodes: [other('ENG-4', 'Test it')] },
      relations: { nodes: [{ type: 'related', issue: other('ENG-3', 'Launch') }] },
      inverseRelations: { nodes: [{ type: 'blocks', issue: other('ENG-2', 'Cookies') }] },
    },
  });
  const { blocks } = await ask();
  expect(blocks).toMatchObject([{ untrusted: true }]);
  expect(blocks[0].content).toBe(`# ENG-12: Login fails
URL: https://linear.app/acme/issue/ENG-12/a-title
Status: In Progress
Priority: High
Assignee: Assignee
Labels: Bug
Parent: ENG-1: Accounts (Done)
Link: is blocked by ENG-2: Cookies (Done)
Link: relates to ENG-3: Launch (Done)
Link: sub-issue ENG-4: Test it (Done)

## Description
It says {"errors": ["ratelimited"]}.

## Comments (latest 2, newest first)
### Commenter, 2026-01-01T02:00:00.000Z
Third.

### Commenter, 2026-01-01T01:00:00.000Z
Second.`);
  expect(linear.asked).toEqual(['api.linear.app:443']);
});

it('reads the branch name that Linear proposes, and can do without comments', async () => {
  const { linear, session } = await setUp({ options: { comments: 0 } });
  linear.serve('ENG-12', { title: 'Login fails', comments: ['Seen.'] });
  expect((await session.send(events.sessionStart())).blocks[0].content).toMatch(/Priority: High$/);
});

it("takes a link, but not another workspace's for the ticket with the same key", async () => {
  const { ask } = await setUp();
  expect(await ask('https://linear.app/other/issue/ENG-12/x')).toMatchObject({
    model: expect.not.stringContaining('A blank page.'),
    user: expect.stringContaining('other/ENG-12 was not found in Linear'),
  });
  expect((await ask('https://linear.app/acme/issue/ENG-12/x')).model).toContain('A blank page.');
});

it('is chosen for its key, and leaves #12 to GitHub', async () => {
  const github = await startGitHub();
  onTestFinished(github.close);
  github.serve('acme/app#12', { title: 'Slow search' });
  repository.git('remote', 'add', 'origin', github.remote('acme/app'));
  for (const projects of [[], ['ENG']]) {
    const { ask } = await setUp({ env: github.env, options: { source: 'auto', projects } });
    expect(await ask('ENG-12 and #12, or GH-12')).toMatchObject({
      user: expect.stringMatching(/"Login fails".*"Slow search"/),
      problems: [],
    });
  }
});

it.each([
  ['a missing issue', undefined, /ENG-9 was not found in Linear/],
  [
    'a rate limit',
    { status: 400, body: linearError('ratelimited', 'RATELIMITED', 'Slow down') },
    /rate-limiting/,
  ],
  [
    'a refused key',
    { status: 400, body: linearError('authentication error', 'AUTHENTICATION_ERROR', 'No') },
    /refused the sign-in.*LINEAR_API_KEY/,
  ],
  ['a hang', 'hang', /Linear did not answer in time/],
])('reports %s without the key, and does not ask again', async (_, behaviour, message) => {
  const { linear, ask } = await setUp();
  if (behaviour) linear.misbehave(behaviour);
  const send = () => ask('ENG-9');
  const result = await (behaviour === 'hang'
    ? timingOut(send, () => linear.requests.length > 0)
    : send());
  expect(result).toMatchObject({
    decision: 'continue',
    problems: [{ message: expect.stringMatching(message) }],
  });
  expect(JSON.stringify(result.returned)).not.toContain(linear.env.LINEAR_API_KEY);
  await ask('ENG-9');
  expect(linear.asked).toHaveLength(1);
});

it.each([
  [{}, []],
  [{ LINEAR_API_KEY: 'revoked-key' }, [{ code: 'site-refused' }]],
  [{ LINEAR_API_KEY: '' }, [{ code: 'linear-no-key' }]],
  [{ NODE_EXTRA_CA_CERTS: '' }, [{ code: 'site-unreachable', works: 'partly' }]],
])('has its key checked by doctor with %j', async (env, findings) => {
  expect(await (await setUp({ env })).session.check()).toMatchObject(findings);
});
