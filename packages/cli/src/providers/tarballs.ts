// Keeps Prebrief's tarballs in the project, so that a teammate's install needs only the repository.
import { createHash } from 'node:crypto';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { membersOf } from '@prebrief/kit/packages';
import { checkoutOf, isInside, relativePath, stampOf } from '@prebrief/kit/paths';
import {
  dependenciesOf,
  isOurPackage,
  localPathOf,
  projectAddCommand,
  runManager,
  stemOf,
  tarballsIn,
} from '../package-manager.js';

/** The folder of a project that holds the tarballs. */
export const TARBALLS = '.prebrief';

/** The project's folder, and those of its workspace's packages. */
export const workspaceFolders = (projectDir: string): string[] => [
  projectDir,
  ...membersOf(projectDir),
];

/** Those of our packages that the package.json in `dir` takes from a file or a folder. */
function localPackagesOf(dir: string): { name: string; path: string; isOutside: boolean }[] {
  const checkout = checkoutOf(dir);
  return Object.entries(dependenciesOf(dir)).flatMap(([name, spec]) => {
    const path = isOurPackage(name) && localPathOf(spec, dir);
    return path && checkout ? { name, path, isOutside: !isInside(checkout, path) } : [];
  });
}

const allLocalPackages = (projectDir: string) =>
  workspaceFolders(projectDir).flatMap(localPackagesOf);

/** The tarballs and clones that the project takes our packages from, and that no teammate has. */
export const pathsOutside = (projectDir: string): string[] =>
  allLocalPackages(projectDir).flatMap(({ path, isOutside }) => (isOutside ? path : []));

/** Yarn 1 takes a tarball of a known name from its cache, so new content has to get a new name. */
function nameOfCopy(tarball: string): string {
  const digest = createHash('sha256').update(readFileSync(tarball)).digest('hex');
  return `${basename(tarball, '.tgz')}.${digest.slice(0, 8)}.tgz`;
}

/**
 * Copies the tarballs from outside into the project, and installs them from there. If the running
 * Prebrief's own is among them, this has to be the command's last step.
 */
export async function shareTarballs(projectDir: string): Promise<void> {
  const folder = join(projectDir, TARBALLS);
  // After an upgrade, only Prebrief itself comes from outside. Its providers are taken from beside it.
  const cli = allLocalPackages(projectDir).find(
    (each) => each.name === 'prebrief' && each.isOutside,
  );
  const besideCli = (name: string): string | undefined =>
    cli && join(dirname(cli.path), basename(cli.path).replace(/^(prebrief)?/, stemOf(name)));

  for (const dir of workspaceFolders(projectDir)) {
    const specs: string[] = [];
    for (const { name, path, isOutside } of localPackagesOf(dir)) {
      const tarball = isOutside ? path : besideCli(name);
      if (!tarball || !stampOf(tarball)) continue;
      const copy = join(folder, nameOfCopy(tarball));
      cpSync(tarball, copy);
      specs.push(`./${relativePath(dir, copy)}`);
    }
    if (specs.length > 0) await runManager(dir, projectAddCommand(dir, specs));
  }

  const used = allLocalPackages(projectDir);
  for (const tarball of new Set(used.flatMap(({ name }) => tarballsIn(folder, name)))) {
    if (!used.some(({ path }) => path === tarball)) rmSync(tarball);
  }
  // Many projects ignore all tarballs.
  writeFileSync(join(folder, '.gitignore'), '!*.tgz\n');
}
