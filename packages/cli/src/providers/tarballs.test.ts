import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { shareTarballs } from './tarballs.js';

const PACKAGES = { prebrief: 'prebrief', '@prebrief/provider-file': 'prebrief-provider-file' };

test('an upgrade of Prebrief brings its providers along, and leaves no old tarball', async () => {
  const theirs = 'prebrief-provider-theirs-1.0.0.tgz';
  const folder = createFolder({
    'app/.git/HEAD': '',
    'app/package.json': {},
    [`app/.prebrief/${theirs}`]: '',
  });
  onTestFinished(folder.remove);
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('npm_config_cache', join(folder.dir, 'cache'));
  vi.stubEnv('npm_config_offline', 'true');
  const app = join(folder.dir, 'app');

  /** Packs both packages, asks for those that are named, and gives the build of each installed one. */
  async function upgrade(version, build, ...names) {
    for (const [name, stem] of Object.entries(PACKAGES)) {
      folder.write({ 'package/package.json': { name, version }, 'package/build': build });
      execFileSync('tar', ['-czf', `${stem}-${version}.tgz`, 'package'], { cwd: folder.dir });
    }
    // This is what the user's own install leaves in package.json.
    const { devDependencies = {} } = JSON.parse(readFileSync(join(app, 'package.json'), 'utf8'));
    for (const name of names) devDependencies[name] = `file:../${PACKAGES[name]}-${version}.tgz`;
    folder.write({ 'app/package.json': { devDependencies } });
    await shareTarballs(app);
    return Object.keys(PACKAGES).map((name) =>
      readFileSync(join(app, 'node_modules', name, 'build'), 'utf8'),
    );
  }

  await upgrade('1.2.0', 'first', ...Object.keys(PACKAGES));
  expect(await upgrade('1.3.0', 'second', 'prebrief')).toEqual(['second', 'second']);
  const namesBefore = readdirSync(join(app, '.prebrief'));
  // A clone that is built again between releases gives other content under the same name.
  expect(await upgrade('1.3.0', 'third', 'prebrief')).toEqual(['third', 'third']);
  expect(readdirSync(join(app, '.prebrief'))).not.toEqual(namesBefore);
  expect(readdirSync(join(app, '.prebrief'))).toEqual([
    '.gitignore',
    expect.stringMatching(/^prebrief-1\.3\.0\.\w{8}\.tgz$/),
    expect.stringMatching(/^prebrief-provider-file-1\.3\.0\.\w{8}\.tgz$/),
    theirs,
  ]);
});
