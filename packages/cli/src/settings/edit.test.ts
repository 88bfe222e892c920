import { createFolder } from '@prebrief/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { removeGroup, turnOff, turnOn } from './edit.js';
import { groupsOf } from './groups.js';
import { withProject } from './project.js';

/** Runs `work` on an unwired project whose files have these `onStop` lists. */
function inProject(lists, work) {
  const paths = {
    shared: 'team/shared.json',
    user: 'home/settings.json',
    project: '.claude/settings.json',
    local: '.claude/settings.local.json',
  };
  const base = (scope) =>
    lists.shared && scope === 'project' ? { extends: './team/shared.json' } : {};
  const files = Object.entries(lists).map(([scope, onStop]) => [
    paths[scope],
    scope === 'shared' ? { onStop } : { additionalContext: { ...base(scope), onStop } },
  ]);
  const folder = createFolder(Object.fromEntries(files));
  vi.stubEnv('CLAUDE_CONFIG_DIR', `${folder.dir}/home`);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    folder.remove();
  });
  return withProject((project) => work(project, () => groupsOf(project.entries())), folder.dir);
}

const entries = ['a', { provider: 'a', size: 1 }, { provider: 'a', id: 'one', size: 1 }];
const places = [
  ['project', 'project'],
  ['project', 'local'],
  ['user', 'user'],
  ['user', 'local'],
  ['local', 'local'],
];

test.each(entries.flatMap((entry) => places.map((pair) => [entry, ...pair])))(
  '%j of the %s, turned off in %s and on again, is as it was',
  (entry, home, scope) =>
    inProject({ [home]: [entry, 'b'] }, async (project, groups) => {
      const lists = () => project.files().map(({ value }) => value.additionalContext);
      const before = lists();
      await turnOff(project, groups()[0], scope);
      expect(groups().map(({ enabled }) => enabled)).toEqual([false, true]);
      await turnOn(project, groups()[0]);
      expect(lists()).toEqual(before);
    }),
);

test.each(
  [...entries, './mine.mjs', { provider: 'a', path: './a.md' }].flatMap((entry) =>
    ['project', 'local'].map((scope) => [entry, scope]),
  ),
)('%j of a shared file, turned off in %s and on again, is as it was', (entry, scope) =>
  inProject({ shared: [entry], project: ['b'] }, async (project, groups) => {
    const lists = () => project.files().map(({ value }) => value.additionalContext);
    const before = lists();
    await turnOff(project, groups()[0], scope);
    expect(groups().map(({ enabled }) => enabled)).toEqual([false, true]);
    await turnOn(project, groups()[0]);
    expect(lists()).toEqual(before);
  }),
);

test.each(entries.slice(1))('%j can be turned on where its shared file has it off', (entry) =>
  inProject({ shared: [{ ...entry, enabled: false }], project: [] }, async (project, groups) => {
    await turnOn(project, groups()[0]);
    expect(groups()).toMatchObject([{ enabled: true, fields: { size: 1 } }]);
  }),
);

test('an entry that a bare switch turned off can be turned on', () =>
  inProject(
    { project: [{ provider: 'a', size: 1 }], local: [{ provider: 'a', enabled: false }] },
    async (project, groups) => {
      await turnOn(project, groups()[0]);
      expect(groups()).toMatchObject([{ enabled: true, fields: { size: 1 } }]);
    },
  ));

test('removing takes twins and a local "off" along, and leaves other entries', () =>
  inProject(
    { project: ['a', 'b', 'a'], local: [{ provider: 'a', enabled: false }] },
    async (project, groups) => {
      await removeGroup(project, groups()[0]);
      expect(project.files().map(({ value }) => value)).toEqual([
        {},
        { additionalContext: { onStop: ['b'] } },
        {},
      ]);
    },
  ));

test('a lone entry that is not in a list can be removed', () =>
  inProject({ project: 'a' }, async (project, groups) => {
    await removeGroup(project, groups()[0]);
    expect(project.files(['project'])[0].value).toEqual({});
  }));
