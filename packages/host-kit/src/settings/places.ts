import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { realPath } from '@prebrief/kit/paths';
import {
  type Environment,
  folderNames,
  mainCheckout,
  type Scope,
  type SettingsPlace,
} from '@prebrief/runtime';
import { hostFlag, hostLoads } from '../host-process.js';

export function settingsPlace(scope: Scope, projectDir: string, env: Environment): SettingsPlace {
  if (scope === 'user') {
    const path = join(
      realPath(env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude')),
      'settings.json',
    );
    return {
      scope,
      path,
      projectDir,
      label: env.CLAUDE_CONFIG_DIR ? path : '~/.claude/settings.json',
    };
  }
  const label = scope === 'project' ? '.claude/settings.json' : '.claude/settings.local.json';
  return { scope, path: join(projectDir, label), projectDir, label };
}

/** In a worktree or a subfolder, the host also reads the local file of the main checkout's root. */
export function mainLocalPlace(projectDir: string): SettingsPlace[] {
  const main = mainCheckout(projectDir);
  if (!main || main === projectDir) return [];
  const { path } = settingsPlace('local', main, {});
  return [{ scope: 'local', path, label: path, projectDir: main }];
}

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};
export const MANAGED_FOLDER = MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code';

/** An administrator's files. Like the user's, they can't come with a cloned repository. */
export function managedPlaces(folder = MANAGED_FOLDER): SettingsPlace[] {
  const dropIns = folderNames(join(folder, 'managed-settings.d')).filter((name) =>
    /^[^.].*\.json$/.test(name),
  );
  return [
    'managed-settings.json',
    ...dropIns.sort().map((name) => join('managed-settings.d', name)),
  ]
    .map((name) => join(folder, name))
    .filter((path) => existsSync(path))
    .map((path) => ({ scope: 'user', path, label: path, isFixed: true }));
}

/** What the host was given with `--settings`: JSON, or a file's path from where it was started. */
function flagPlace(projectDir: string, env: Environment): SettingsPlace[] {
  const value = hostFlag(env, '--settings')?.trim();
  if (!value) return [];
  const place = { scope: 'local', isFixed: true } as const;
  if (value.startsWith('{')) return [{ ...place, path: '', label: '--settings', text: value }];
  const paths = [projectDir, mainCheckout(projectDir) ?? projectDir].map((dir) =>
    resolve(dir, value),
  );
  return [
    {
      ...place,
      path: paths.find((path) => existsSync(path)) ?? resolve(projectDir, value),
      label: value,
    },
  ];
}

/**
 * Gives all the places that entries are read from, in the order in which they add up. In the home
 * folder, the project's file is the user's, and is listed once.
 */
export function settingsPlaces(projectDir: string, env: Environment): SettingsPlace[] {
  const own = (scope: Scope): SettingsPlace => settingsPlace(scope, projectDir, env);
  const loads = hostLoads(env);
  const places = [own('user'), own('project'), ...mainLocalPlace(projectDir), own('local')]
    .filter(({ path }, index, all) => all.findIndex((place) => place.path === path) === index)
    .filter(({ scope }) => loads(scope));
  return [
    ...places,
    ...[...flagPlace(projectDir, env), ...managedPlaces()].map((place) => ({
      ...place,
      projectDir,
    })),
  ];
}
