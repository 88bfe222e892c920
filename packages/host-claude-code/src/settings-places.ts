import { homedir } from 'node:os';
import { join } from 'node:path';
import { realPath } from '@prebrief/kit/paths';
import type { Environment, Scope, SettingsPlace } from '@prebrief/runtime';

export function settingsPlace(scope: Scope, projectDir: string, env: Environment): SettingsPlace {
  if (scope === 'user') {
    const path = join(realPath(env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude')), 'settings.json');
    return { scope, path, label: env.CLAUDE_CONFIG_DIR ? path : '~/.claude/settings.json' };
  }
  const label = scope === 'project' ? '.claude/settings.json' : '.claude/settings.local.json';
  return { scope, path: join(projectDir, label), label };
}

/** The files that hold entries, in the order they add up. In the home folder, the project's file is the user's. */
export function settingsPlaces(projectDir: string, env: Environment): SettingsPlace[] {
  const places = (['user', 'project', 'local'] as const).map((scope) => settingsPlace(scope, projectDir, env));
  return places.filter(({ path }, index) => places.findIndex((place) => place.path === path) === index);
}
