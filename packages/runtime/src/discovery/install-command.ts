import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isJsonObject } from '../json.js';
import { manifestOf } from './manifest.js';
import { ancestors, folderNames, type Installation, siblingsOf } from './places.js';

const LOCKFILES = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
};

function packageManagerOf(projectDir: string): string {
  for (const dir of ancestors(projectDir)) {
    const declared = /^(npm|pnpm|yarn|bun)@/.exec(String(manifestOf(dir)?.packageManager))?.[1];
    const found = declared ?? Object.entries(LOCKFILES).find(([file]) => existsSync(join(dir, file)))?.[1];
    if (found) return found;
  }
  return 'npm';
}

/** The package's tarball, where Prebrief itself came from a folder of tarballs that is still there. */
function tarballOf(packageName: string, { projectDir, cliDir }: Installation): string | undefined {
  const { dependencies, devDependencies } = manifestOf(projectDir) ?? {};
  const spec = [dependencies, devDependencies].filter(isJsonObject).find((each) => each.prebrief)?.prebrief;
  const origin = join(cliDir, 'dist', 'packed-to.txt');
  const folders = [
    ...(typeof spec === 'string' && spec.endsWith('.tgz') ? [dirname(spec.replace(/^file:/, ''))] : []),
    ...(existsSync(origin) ? [readFileSync(origin, 'utf8')] : []),
  ].map((folder) => resolve(projectDir, folder));
  const stem = packageName.replace('@', '').replace('/', '-');
  const isIt = (file: string): boolean => file.replace(/-\d+\.\d+\.\d+.*\.tgz$/, '') === stem;
  return folders.flatMap((folder) => folderNames(folder).flatMap((file) => (isIt(file) ? join(folder, file) : [])))[0];
}

function isGlobal({ projectDir, cliDir }: Installation): boolean {
  const owner = cliDir.split(/[\\/]node_modules[\\/]/)[0] ?? cliDir;
  return owner !== cliDir && !ancestors(projectDir).includes(owner);
}

/** What the user types to run this Prebrief. */
export const cliCommand = (installation: Installation): string =>
  isGlobal(installation) ? 'prebrief' : 'npx prebrief';

/** The command, as words, that installs these packages where this Prebrief finds them. */
export function installCommand(packageNames: readonly string[], installation: Installation): string[] {
  const { projectDir } = installation;
  const specs = packageNames.map((name) => tarballOf(name, installation) ?? name);
  if (isGlobal(installation) || !ancestors(projectDir).some(manifestOf))
    return ['npm', 'install', '--global', ...specs];
  const manager = packageManagerOf(projectDir);
  if (manager === 'npm') return ['npm', 'install', '--save-dev', ...specs];
  const atWorkspaceRoot = manager === 'pnpm' && existsSync(join(projectDir, 'pnpm-workspace.yaml'));
  return [manager, 'add', '-D', ...(atWorkspaceRoot ? ['-w'] : []), ...specs];
}

/** One of our packages as a tarball or a built folder, where this Prebrief didn't come from a registry. */
export function localCopyOf(packageName: string, installation: Installation): string | undefined {
  const siblings = siblingsOf(installation.cliDir).map((dir) => join(dir, basename(packageName)));
  return siblings.find((dir) => manifestOf(dir)?.name === packageName) ?? tarballOf(packageName, installation);
}
