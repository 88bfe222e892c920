// "Older" needs proof. In each of these projects, a break could hide behind an older failure.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder, events } from '@prebrief/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { workshop } from '../../../tools/rig/workshop.js';
import { AT_STOP } from '../fixtures/fewer-runs.js';
import { javascriptProject, manifest, PROGRAMS } from '../fixtures/javascript.js';
import provider from './index.js';

/** Each of its arguments is a test, which fails if the file of that name says BAD. */
const CHECK = `echo "1..$#"; status=0
for file; do
  if grep -qs BAD "$file" || [ ! -f "$file" ]; then echo "not ok - $file"; status=1; else echo "ok - $file"; fi
done
exit $status`;

describe('a launcher that stops at an older failure', () => {
  const FILES = {
    'check.sh': CHECK,
    old: 'BAD',
    later: 'fine',
    'all.js': `for (const file of ['old', 'later'])
      require('node:child_process').execSync('sh check.sh ' + file, { stdio: 'inherit' });`,
  };

  it('leaves the edits unchecked, and says what to do', async () => {
    const project = await workshop(provider, FILES, { options: { command: 'node all.js' } });
    const { outcomes, user } = await project.turn({ later: 'BAD' });
    expect(outcomes).toEqual(['not-checked']);
    expect(user).toContain('1 older test failure may stop the command early');
  });

  it('still blames a break in a test that passed, though TAP names no file for that', async () => {
    const check = CHECK.replace(
      '"not ok - $file"',
      '"not ok - $file\\n  ---\\n  at: check.sh:1:1\\n  ..."',
    );
    const project = await workshop(
      provider,
      { ...FILES, 'check.sh': check.replaceAll('echo "not ok', 'printf "%b\\n" "not ok') },
      { options: { command: 'sh check.sh later old && sh check.sh later' } },
    );
    expect((await project.turn({ later: 'BAD' })).ages).toEqual({
      'check.sh > later': 'new',
      'check.sh > old': 'unknown',
    });
  });

  it.each([
    [
      'loads Mocha into its own process',
      'node all.js',
      { mocha: PROGRAMS.mocha },
      `process.argv.push('old.js'); require('./node_modules/mocha/bin/mocha.js');
      const goOn = () => process.exitCode || require('./later.js');
      process.once('beforeExit', () => process.on('exit', goOn));`,
      "it('is old', () => { throw new Error('old'); });",
    ],
    [
      'runs in Bun',
      'bun all.js',
      { bun: PROGRAMS.bun },
      `require('node:child_process').execFileSync('node', ['--test', 'old.js']); require('./later.js');`,
      "require('node:test')('is old', () => { throw new Error('old'); });",
    ],
  ])('does so too where it %s', async (_, line, programs, launcher, test) => {
    const files = { 'package.json': manifest(line), 'all.js': launcher, 'old.js': test };
    const project = await javascriptProject({ ...files, 'later.js': '' }, { programs });
    const { ages } = await project.turn({ 'later.js': 'process.exit(1)' });
    expect(ages).toEqual({ 'old.js > is old': 'unknown' });
  });

  it('does so too where the entry names a report', async () => {
    const options = { command: 'node all.js > out.tap', report: 'out.tap' };
    const project = await workshop(
      provider,
      { ...FILES, '.gitignore': '*.tap' },
      { ...AT_STOP, options },
    );
    expect((await project.turn({ later: 'BAD' })).outcomes).toEqual(['not-checked']);
  });
});

it.each([
  ['tells', {}, true],
  ["doesn't tell", { old: 'mended' }, false],
])('%s at the next prompt what a stop found, after the user saves %j', async (_, saved, isTold) => {
  const files = { 'check.sh': CHECK, old: 'BAD', other: 'fine' };
  const setup = { on: ['Stop'], options: { command: 'sh check.sh old' } };
  const project = await workshop(provider, files, setup);
  await project.edit({ other: 'edited' });
  await project.send(events.stop());
  project.write(saved);
  const { model } = await project.send(events.prompt('Go on'));
  expect(model.includes('old')).toBe(isTold);
});

it('gives a run in a copy a folder for caches where the user has none', async () => {
  const home = createFolder({});
  onTestFinished(home.remove);
  const command = `mkdir -p "\${XDG_CACHE_HOME:-${home.dir}/.cache}/x" && rm -rf ${home.dir}/.cache && sh check.sh old`;
  const setup = { env: { PATH: process.env.PATH, HOME: home.dir }, options: { command } };
  const project = await workshop(provider, { 'check.sh': CHECK, old: 'BAD' }, setup);
  expect((await project.turn({ other: 'new' })).ages).toEqual({ old: 'older' });
});

// Only Linux lets us see which files a run opens.
describe.skipIf(process.platform !== 'linux').each([
  ['under an overlay', {}],
  // With an `unshare` that fails, no overlay can be had.
  ['in a copy', { unshare: 'exit 1' }],
])('a file outside the project, %s,', (_, programs) => {
  async function shop(commandFor: (file: string) => string) {
    const outside = createFolder({ ...programs, client: 'fine' });
    const project = await workshop(
      provider,
      { 'check.sh': CHECK, schema: 'fine', old: 'BAD' },
      {
        ...AT_STOP,
        env: { PATH: `${outside.dir}:${process.env.PATH}` },
        options: { command: commandFor(join(outside.dir, 'client')) },
      },
    );
    onTestFinished(outside.remove);
    if ('unshare' in programs) chmodSync(join(outside.dir, 'unshare'), 0o755);
    return { ...project, client: () => readFileSync(join(outside.dir, 'client'), 'utf8') };
  }

  it('proves no failure older if the command writes it in silence', async () => {
    const project = await shop((file) => `echo $(cp schema ${file} 2>&-); sh check.sh ${file}`);
    const { outcomes, user } = await project.turn({ schema: 'BAD' });
    expect([outcomes, project.client()]).toEqual([['not-checked'], 'BAD']);
    expect(user).toContain('client may come from the edits');
  });

  it('proves none if the command removes it afterwards', async () => {
    const project = await shop(
      (file) =>
        `trap 'rm -rf ${file}s' EXIT; echo $({ mkdir ${file}s && cp schema ${file}s; } 2>&-); sh check.sh ${file}s/schema`,
    );
    expect((await project.turn({ schema: 'BAD' })).user).toContain(
      'schema may come from the edits',
    );
  });

  it('casts no doubt if the tests only read it, or only write a log beside it', async () => {
    const project = await shop(
      (file) => `echo $(cp schema ${file}.log 2>&-); sh check.sh ${file} old`,
    );
    expect((await project.turn({ schema: 'BAD' })).user).toContain('1 older failure');
  });
});
