import { createRepository } from '@prebrief/testing';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { parseRemote, readHostedRemotes } from './remote.js';

it('reads every form of a remote', () => {
  const forms = [
    'https://H/P',
    'https://me@H:8443/P.git/',
    'git@H:P.git',
    'ssh://git@H:22/P.git',
    'git://H/P',
    'H:/P',
  ];
  const name = fc.stringMatching(/^[a-z][a-z0-9-]{0,9}$/);
  fc.assert(
    fc.property(
      fc.constantFrom(...forms),
      name,
      name,
      fc.constantFrom('', '.js'),
      (form, owner, stem, suffix) => {
        const url = form.replace('H', 'git.example').replace('P', `${owner}/${stem}${suffix}`);
        expect(parseRemote(url)).toMatchObject({ host: 'git.example', owner, repo: stem + suffix });
      },
    ),
    { seed: 1 },
  );
});

it.each(['ssh://git@ssh.github.com:443/a/b', 'https://GitHub.com/a/b'])(
  'takes %s for github.com',
  (url) => expect(parseRemote(url).host).toBe('github.com'),
);

it.each([
  ['ssh://git@github.com-work/acme/app', 'github.com-work'],
  ['_Work:acme/app', '_Work'],
  ['git@github+work:acme/app', 'github+work'],
  ['w:acme/app', 'w'],
])('keeps the SSH alias in %s as it is written', (url, sshName) =>
  expect(parseRemote(url)).toMatchObject({ owner: 'acme', repo: 'app', sshName }),
);

it('does not take a look-alike for github.com', () => {
  expect(parseRemote('https://github.com-x.example/a/b').host).toBe('github.com-x.example');
});

it.each([
  '/srv/a/b.git',
  'C:/a/b',
  '../b',
  'https://git.example/a/../b',
  'git@-x:a/b',
  'https://git.example/a/..',
])('finds no repository in %s', (url) => expect(parseRemote(url)).toBeUndefined());

it('reads nested groups', () =>
  expect(parseRemote('git@git.example:a.b/c/d.git')).toMatchObject({ owner: 'a.b/c', repo: 'd' }));

it('prefers upstream to origin, and origin to the rest', async () => {
  const { dir, git, remove } = createRepository();
  onTestFinished(remove);
  for (const name of ['colleague', 'origin', 'upstream'])
    git('remote', 'add', name, `git@git.example:${name}/app`);
  const remotes = await readHostedRemotes({ cwd: dir, env: { PATH: process.env.PATH } });
  expect(remotes.map(({ owner }) => owner)).toEqual(['upstream', 'origin', 'colleague']);
});
