import { events, runProvider } from '@prebrief/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startStandIn } from '../../../tools/rig/stand-in.js';
import * as exported from './index.js';

const loaded = vi.hoisted(() => []);
// The clients take long to load, and only the attempt matters here.
vi.mock('jira.js', () => loaded.push('jira.js') && {});
vi.mock('jira.js/version2', () => ({}));
vi.mock('jira.js/version3', () => ({}));
vi.mock('@octokit/rest', () => loaded.push('@octokit/rest') && {});

it('exports only the provider', () => expect(Object.keys(exported)).toEqual(['default']));

it('loads no client until a prompt names a ticket', async () => {
  const send = (prompt, source, env) =>
    runProvider(exported.default, events.prompt(prompt), {
      env,
      options: { source, timeoutMs: 60_000 },
    });
  await send('Use UTF-8 in step #1', 'jira');
  await send('Use UTF-8 in step #1', 'github');
  expect((await send('ENG-1', 'jira')).user).toContain('No Jira site is set');
  expect(loaded).toEqual([]);
  const jira = await startStandIn(() => ({ status: 404, body: {} }));
  onTestFinished(() => jira.close());
  await send('ENG-1', 'jira', { JIRA_BASE_URL: jira.origin });
  expect(loaded).toEqual(['jira.js']);
});
