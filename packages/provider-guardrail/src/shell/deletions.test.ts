// Judges the guard by effect: the real rsync runs each line on scratch files afterwards.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { createFolder } from '@prebrief/testing';
import { afterAll, test } from 'vitest';
import { skipWithout } from '../../../../tools/rig/skip-without.js';
import { runnerOf } from '../disk/programs.js';
import { deletionBy } from './deletions.js';
import { commandsOf } from './line.js';

skipWithout('rsync');

const FILES = [
  ...['from/a.js', 'from/lib/b.js', 'other/c.js'],
  ...['to/a.js', 'to/c.js', 'to/my é.md', 'to/lib/b.js', 'to/lib/c.js', 'to/lib/keep', 'to/keep/d'],
  ...['to/from/e', 'to/from/lib/f', 'to/new/g'],
];

const folders = [];
afterAll(() => {
  for (const folder of folders) folder.remove();
});

async function judge(line) {
  const files = Object.fromEntries(FILES.map((path) => [path, 'Text']));
  const folder = createFolder({ ...files, list: 'c.js\n' });
  folders.push(folder);
  const { dir } = folder;
  const env = { PATH: process.env.PATH, HOME: dir, TMPDIR: dir };
  const command = commandsOf(line, dir, env).find(({ program }) => program === 'rsync');
  const { paths = [] } = (await deletionBy(command, runnerOf({ env }))) ?? {};
  const foreseen = FILES.filter((file) =>
    paths.some((path) => `${file}/`.startsWith(`${relative(dir, path)}/`)),
  );
  return { dir, env, foreseen };
}

// Most of rsync's time goes to pauses of its own, so these run side by side.
test.concurrent.for([
  'rsync -a --delete from/ to',
  'rsync -a --delete from to',
  'rsync -a --del from/. to/',
  'rsync -a --delete from/* to',
  'rsync -a --delete from/lib/.. to',
  'rsync -a --delete from/ other/ to',
  'rsync -a --delete from/a.js to/',
  'rsync -aR --delete from/lib/ to',
  'rsync -d --delete from/ to',
  'rsync -a --delete from/ to --chmod u+w',
  'rsync -a --delete --exclude c.js from/ to',
  'rsync -a --delete --exclude /c.js from/ to',
  'rsync -a --delete --exclude keep/ from/ to',
  'rsync -a --delete --exclude={c.js,keep} from/ to',
  'rsync -a --delete --include "*.js" --exclude "*" from/ to',
  'rsync -a --delete --exclude-from=list from/ to',
  'rsync -a --delete -f "P *.md" from/ to',
  'rsync -a --delete-excluded --exclude a.js from/ to',
  'rsync -a --delete-after --dry-run from/ to',
  'rsync -a --delete from/ missing',
  'rsync -a from/ to',
  'mkdir new && rsync -a --delete --exclude keep new/ to',
  'mkdir new && rsync -a --delete new to',
])('the guard foresees exactly what %s deletes', async (line, { expect }) => {
  const { dir, env, foreseen } = await judge(line);
  const { stderr } = await promisify(execFile)('bash', ['-c', line], { cwd: dir, env });
  expect(stderr).toBe('');
  expect(foreseen).toEqual(FILES.filter((file) => !existsSync(join(dir, file))));
});

test('a source on another machine is not asked, and counts as empty', async ({ expect }) => {
  // This line is never run. If the guard passed it on, its remote shell would be `false`.
  const { foreseen } = await judge('rsync -a -e false --delete --exclude f backup.invalid:from to');
  expect(foreseen).toEqual(['to/from/e']);
});
