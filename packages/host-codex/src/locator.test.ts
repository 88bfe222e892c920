import { join } from 'node:path';
import { createFolder, createRepository } from '@prebrief/testing';
import { afterAll, expect, test } from 'vitest';
import { locator } from './locator.js';

const repository = createRepository({ files: { 'app/a': '' } });
const home = createFolder();
afterAll(() => {
  repository.remove();
  home.remove();
});
const { dir } = repository;
repository.git('worktree', 'add', '--detach', join(home.dir, 'tree'));
repository.git('init', '--quiet', 'cloned');
home.write({ 'claimed/.git': `gitdir: ${dir}/.git/worktrees/tree\n` });

function isTrusted(config, folder = dir) {
  home.write({ '.codex/config.toml': config });
  return locator.isTrusted(folder, { HOME: home.dir });
}
const TRUSTED = `[projects."${dir}"]\ntrust_level = "trusted"\n`;

test.each([
  ['a table', TRUSTED, true],
  ['an inline table', `[projects]\n'${dir}' = { trust_level = 'trusted' }\n`, true],
  [
    'a table with spaces',
    `\ufeff[ projects . "${dir}" ] # Mine\r\n"trust_level"='trusted'\r\n`,
    true,
  ],
  ['a dotted key', `model = "x"\nprojects."${dir}".trust_level = "trusted"\n`, true],
  ['a value', `note = "${dir}"\ntrust_level = "trusted"\n`, false],
  ['a refusal', TRUSTED.replace('"trusted', '"untrusted'), false],
  ['a comment', TRUSTED.replace('trust_', '# trust_'), false],
  ["the next folder's level", `[projects."${dir}"]\n${TRUSTED.replace(dir, `${dir}-2`)}`, false],
])('trust is read from %s', (_, config, expected) => {
  expect(isTrusted(config)).toBe(expected);
});

test("trust covers a repository's folders and worktrees, and no repository in it or folder that claims it", () => {
  const folders = [
    join(dir, 'app'),
    join(home.dir, 'tree'),
    join(dir, 'cloned'),
    join(home.dir, 'claimed'),
  ];
  expect(folders.map((folder) => isTrusted(TRUSTED, folder))).toEqual([true, true, false, false]);
});
