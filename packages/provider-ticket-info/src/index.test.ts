import { events, runProvider } from '@prebrief/testing';
import { expect, it, vi } from 'vitest';
import * as exported from './index.js';

const loaded = vi.hoisted(() => []);
vi.mock('jira.js', (original) => loaded.push('jira.js') && original());
vi.mock('@prebrief/github', (original) => loaded.push('github') && original());

it('exports only the provider', () => expect(Object.keys(exported)).toEqual(['default']));

it('loads no client until a prompt names a ticket', async () => {
  const send = (prompt, source) =>
    runProvider(exported.default, events.prompt(prompt), { options: { source, timeoutMs: 60_000 } });
  await send('Use UTF-8 in step #1', 'jira');
  await send('Use UTF-8 in step #1', 'github');
  expect(loaded).toEqual([]);
  expect((await send('ENG-1', 'jira')).user).toContain('No Jira site is set');
  expect(loaded.sort()).toEqual(['github', 'jira.js']);
});
