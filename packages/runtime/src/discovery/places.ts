import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { folderNames } from '../files.js';
import type { Scope } from '../settings/schema.js';
import { installFolders } from './checkout.js';
import { manifestOf } from './manifest.js';
import { providerNameOf } from './names.js';
import { archivedPackages } from './plug-n-play.js';

/** Where packages are looked for. */
export interface Installation {
  projectDir: string;
  /** The folder of the `prebrief` package. */
  cliDir: string;
  /** Whether no code of the project's may be loaded for now. Default: it may. */
  isUntrusted?(): boolean;
  /** Whether the project lists a package, or it lies among Prebrief's tarballs. Default: no. */
  knows?(packageName: string): boolean;
  /** The command line that installs a package. Default: npm's. */
  installLine?(packageName: string): string;
}

const moduleFolders = (dir: string): string[] =>
  installFolders(dir).flatMap((each) =>
    basename(each) === 'node_modules' ? [] : join(each, 'node_modules'),
  );

/** The folder of the host's plugin that this copy is a part of. */
export const pluginOf = (cliDir: string): string | undefined =>
  existsSync(join(cliDir, 'dist', 'in-plugin.txt')) ? join(cliDir, '../..') : undefined;

/** An update replaces a plugin whole, so the providers that a user adds to it live here. */
export const pluginAdditions = (): string => join(homedir(), '.prebrief');

function cliFolders(cliDir: string): string[] {
  const plugin = pluginOf(cliDir);
  if (!plugin) return moduleFolders(cliDir);
  const globals = join(process.env.npm_config_prefix ?? join(process.execPath, '../..'), 'lib');
  return [plugin, pluginAdditions(), globals].map((dir) => join(dir, 'node_modules'));
}

/**
 * An install from a git URL keeps its providers as `packages/provider-*`, beside `packages/cli`.
 */
export const siblingsOf = (cliDir: string): string[] =>
  basename(cliDir) === 'cli' ? [dirname(cliDir)] : [];

/**
 * The folders that may hold one of the packages, in the order that an entry of this scope searches
 * them.
 */
export function packageFolders(
  packages: readonly string[],
  scope: Scope,
  { projectDir, cliDir }: Installation,
): { packageName: string; dir: string }[] {
  const inProject = (name: string): string[] => [
    ...moduleFolders(projectDir).map((modules) => join(modules, name)),
    ...archivedPackages(projectDir).flatMap(([each, dir]) => (each === name ? dir : [])),
  ];
  const besideCli = (name: string): string[] => [
    ...(name.startsWith('@prebrief/')
      ? siblingsOf(cliDir).map((dir) => join(dir, basename(name)))
      : []),
    ...cliFolders(cliDir).map((modules) => join(modules, name)),
  ];
  return (scope === 'user' ? [besideCli, inProject] : [inProject, besideCli]).flatMap((foldersOf) =>
    packages.flatMap((packageName) => foldersOf(packageName).map((dir) => ({ packageName, dir }))),
  );
}

/**
 * Every provider package within reach, with the name that settings use for it and its nearest
 * folder.
 */
export function installedProviders(
  installation: Installation,
): { name: string; packageName: string; dir: string }[] {
  const { projectDir, cliDir } = installation;
  const inModules = [...moduleFolders(projectDir), ...cliFolders(cliDir)].flatMap((modules) =>
    folderNames(modules)
      .flatMap((name) =>
        name.startsWith('@')
          ? folderNames(join(modules, name)).map((inner) => `${name}/${inner}`)
          : name,
      )
      .map((packageName) => [packageName, join(modules, packageName)] as const),
  );
  const siblings = siblingsOf(cliDir)
    .flatMap((dir) => folderNames(dir).map((folder) => join(dir, folder)))
    .map((dir) => [String(manifestOf(dir)?.name), dir] as const);
  return [...new Map([...archivedPackages(projectDir), ...inModules, ...siblings].reverse())]
    .sort()
    .flatMap(([packageName, dir]) => {
      const name = providerNameOf(packageName);
      return name ? { name, packageName, dir } : [];
    });
}
