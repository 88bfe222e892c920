// The commands that run, add and remove packages, for the way in which this Prebrief was installed.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { packageManagerOf, readManifest } from '@prebrief/kit/packages';
import { ancestors } from '@prebrief/kit/paths';
import { runCommand, shellWord } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import {
  folderNames,
  type Installation,
  installFolders,
  joinLines,
  linkedFolder,
  manifestOf,
  plain,
  pluginAdditions,
  pluginOf,
} from '@prebrief/runtime';
import { cliDir } from './installation.js';

export const shellLine = (words: readonly string[]): string => words.map(shellWord).join(' ');

export const isOurPackage = (name: string): boolean =>
  /^(@prebrief\/|prebrief(-workspace)?$)/.test(name);

/** The version, path or URL of each package that a folder's package.json lists. */
export function dependenciesOf(dir: string): Record<string, string> {
  const { dependencies, devDependencies } = readManifest(dir);
  return { ...dependencies, ...devDependencies };
}

/** The file or folder that a dependency is taken from, unless it comes over the network. */
export function localPathOf(spec: string, dir: string): string | undefined {
  const path = /^(?:git\+file:\/\/|file:|(?=[./]))([^#]+)/.exec(spec)?.[1];
  return path && resolve(dir, path);
}

/**
 * Where the tarballs that came with this Prebrief may lie. There is no such folder if it came from
 * a registry. A package.json that lists Prebrief tells which it was. A global install has none, so
 * a packed Prebrief also notes the folder that it was packed to.
 */
export function tarballFolders({ projectDir, cliDir }: Installation): string[] {
  const note = readText(join(cliDir, 'dist/packed-to.txt'));
  const packedTo = note ? [note] : [];
  for (const dir of installFolders(projectDir)) {
    const spec = dependenciesOf(dir).prebrief;
    if (!spec) continue;
    const path = localPathOf(spec, dir);
    return path ? [dirname(path), ...packedTo] : [];
  }
  return packedTo;
}

/** What the name of a package's tarball has before the version. */
export const stemOf = (packageName: string): string =>
  packageName.replace('@', '').replace('/', '-');

/** A package's tarballs in a folder, of any version. */
export const tarballsIn = (dir: string, packageName: string): string[] =>
  folderNames(dir)
    .filter((file) => /^(.*?)-\d+\.\d+\.\d+.*\.tgz$/.exec(file)?.[1] === stemOf(packageName))
    .map((file) => join(dir, file));

/** Of several versions, it is the one that this Prebrief has, or else the last. */
export function tarballOf(packageName: string, installation: Installation): string | undefined {
  const found = tarballFolders(installation).flatMap((dir) => tarballsIn(dir, packageName));
  const { version } = readManifest(installation.cliDir);
  return found.find((file) => basename(file).includes(`-${version}.`)) ?? found.at(-1);
}

/** `npx prebrief` without an install runs a copy that no hook finds. */
const isTemporary = ({ cliDir }: Installation): boolean => /[\\/](_npx|dlx)[\\/]/.test(cliDir);

/** The folder whose `node_modules` holds this Prebrief. */
function ownerOf(installation: Installation): string | undefined {
  const [owner, rest] = installation.cliDir.split(
    /[\\/](?:node_modules|\.pnpm|\.yarn(?=[\\/]unplugged))[\\/]/,
  );
  return rest === undefined || isTemporary(installation) ? undefined : owner;
}

/** The folder of a global install, which is any owner of this Prebrief but the project. */
function globalFolder(installation: Installation): string | undefined {
  const owner = ownerOf(installation);
  return owner && installFolders(installation.projectDir).includes(owner) ? undefined : owner;
}

/** What the user types to run this Prebrief. */
export function cliCommand(installation: Installation): string {
  const plugin = pluginOf(installation.cliDir);
  if (plugin) return shellWord(join(plugin, 'bin/prebrief'));
  if (globalFolder(installation)) return 'prebrief';
  const owner = ownerOf(installation);
  // In a worktree, npx wouldn't find the main checkout's, and would ask the registry.
  if (owner && !ancestors(installation.projectDir).includes(owner))
    return shellWord(join(linkedFolder(installation), 'dist/prebrief.cjs'));
  return /\.yarn[\\/]unplugged/.test(installation.cliDir) ? 'yarn prebrief' : 'npx prebrief';
}

function globalAddCommand(folder: string, specs: readonly string[]): string[] {
  if (/[\\/]global[\\/]\d+$/.test(folder)) return ['pnpm', 'add', '--global', ...specs];
  if (/[\\/]yarn[\\/](data[\\/])?global$/i.test(folder)) return ['yarn', 'global', 'add', ...specs];
  if (/[\\/]install[\\/]global$/.test(folder)) return ['bun', 'add', '--global', ...specs];
  if (manifestOf(folder)) return ['npm', 'install', ...specs, '--prefix', folder];
  const prefix = basename(folder) === 'lib' ? dirname(folder) : folder;
  const isNodesOwn = prefix === join(process.execPath, '../..');
  return ['npm', 'install', '--global', ...specs, ...(isNodesOwn ? [] : ['--prefix', prefix])];
}

export function projectAddCommand(dir: string, specs: readonly string[]): string[] {
  const manager = packageManagerOf(dir);
  if (manager === 'npm') return ['npm', 'install', '--save-dev', ...specs];
  // pnpm and Yarn 1 refuse to add to a workspace's root unless told. Later Yarns refuse the flag.
  const command = [manager, 'add', '-D'];
  if (manager === 'pnpm' && existsSync(join(dir, 'pnpm-workspace.yaml'))) command.push('-w');
  const isFirstYarn =
    manager === 'yarn' && readText(join(dir, 'yarn.lock')).includes('lockfile v1');
  if (isFirstYarn && readManifest(dir).workspaces) command.push('-W');
  return [...command, ...specs];
}

/** The command, as words, that adds packages where this Prebrief finds them. */
export function addCommand(specs: readonly string[], installation: Installation): string[] {
  const { projectDir } = installation;
  const isPlugin = pluginOf(installation.cliDir);
  if (isPlugin && !manifestOf(projectDir))
    return ['npm', 'install', ...specs, '--prefix', pluginAdditions()];
  const folder = !isPlugin && globalFolder(installation);
  return folder ? globalAddCommand(folder, specs) : projectAddCommand(projectDir, specs);
}

/** The command that removes what `adding` adds. */
export const undoing = (adding: readonly string[]): string[] =>
  adding
    .filter((word) => word !== '-D')
    .map((word) => word.replace(/^install$/, 'uninstall').replace(/^add$/, 'remove'));

/** Takes each package from where Prebrief itself came from. */
export function installCommand(names: readonly string[], installation: Installation): string[] {
  const { version } = readManifest(installation.cliDir);
  // The newest release of one of our providers may need a newer Prebrief.
  const specOf = (name: string): string =>
    tarballOf(name, installation) ?? (isOurPackage(name) ? `${name}@${version}` : name);
  const all = isTemporary(installation) ? ['prebrief', ...names] : names;
  return addCommand(all.map(specOf), installation);
}

/** This Prebrief, as it serves a project. */
export function installationFor(projectDir: string): Installation {
  const installation: Installation = {
    projectDir,
    cliDir,
    knows: (name) => name in dependenciesOf(projectDir) || !!tarballOf(name, installation),
    installLine: (name) => shellLine(installCommand([name], installation)),
  };
  return installation;
}

const INSTALL_MS = 8 * 60_000;

/** Runs a package manager's command. Throws with the end of its output if it fails. */
export async function runManager(dir: string, command: readonly string[]): Promise<void> {
  const [file = '', ...args] = command;
  const deadline = Date.now() + INSTALL_MS;
  const run = await runCommand({ file, args, cwd: dir, env: process.env, deadline });
  if (run.exitCode === 0) return;
  const lastLines = plain(`${run.stdout}\n${run.stderr}`).split('\n').slice(-12);
  throw new Error(
    joinLines(
      'The install failed.',
      run.end === 'not-started' ? `${file} was not found.` : lastLines.join('\n'),
      run.end === 'timed-out' ? 'It took over eight minutes.' : '',
      `To try it yourself: ${shellLine(command)}`,
    ),
  );
}
