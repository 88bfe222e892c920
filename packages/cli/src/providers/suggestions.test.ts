import { createFolder, createRepository } from '@prebrief/testing';
import { expect, onTestFinished, test } from 'vitest';
import { signsOf } from './suggestions.js';

const env = { PATH: process.env.PATH };

test.each([
  [{}, {}],
  [
    { 'package.json': { scripts: { test: 'vitest run' } }, 'biome.json': {}, 'tsconfig.json': {} },
    { tests: 'Vitest', linter: 'Biome and TypeScript' },
  ],
  [{ 'package.json': '\ufeff{"devDependencies": {"jest": "*"}}' }, { tests: 'Jest' }],
  [{ 'package.json': '{ broken' }, {}],
  [
    { 'pyproject.toml': Buffer.from('\ufeff[tool.ruff]\r\n[tool.pytest.ini_options]\r\n', 'utf16le') },
    { tests: 'pytest', linter: 'Ruff' },
  ],
  [{ 'mypy.ini': '', 'pyproject.toml': '[tool.pyright]', 'go.work': '' }, { linter: 'mypy and Pyright and go vet' }],
  [{ '.claude/context/api.md': '# API' }, { documents: '.claude/context' }],
])('files of project %# give their signs', async (files, signs) => {
  const folder = createFolder(files);
  onTestFinished(folder.remove);
  expect(await signsOf(folder.dir, env)).toEqual(signs);
});

test.each([
  ['git@github.com:acme/shop.git', true],
  ['https://GitHub.example.com/acme/shop', true],
  ['https://git.example.com/acme/shop', true],
  ['https://gitlab.example.com/acme/github-tools.git', false],
])('remote %s is on GitHub: %s', async (url, isGitHub) => {
  const repository = createRepository();
  onTestFinished(repository.remove);
  repository.git('remote', 'add', 'origin', url);
  const { github } = await signsOf(repository.dir, { ...env, GH_HOST: 'git.example.com' });
  expect(github !== undefined).toBe(isGitHub);
});
