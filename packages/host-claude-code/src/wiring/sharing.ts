import { spawnSync } from 'node:child_process';
import { type KnownProblem, type Owner, type ProjectDraft, problemOf } from '@prebrief/runtime';
import { MOD_FOLDER } from '../mod/files.js';
import { isLeftToPlugin } from './files.js';
import { LAUNCHER, LAUNCHER_FOLDER } from './launcher.js';

/** Many projects ignore all of `.claude` but its settings. */
export function ignoredLauncher({ dir }: ProjectDraft): KnownProblem | undefined {
  const file = `.claude/${LAUNCHER}`;
  const { stdout } = spawnSync('git', ['check-ignore', '.claude/settings.json', file], { cwd: dir, encoding: 'utf8' });
  const folders = `.claude/${LAUNCHER_FOLDER} .claude/${MOD_FOLDER}*`;
  return stdout === `${file}\n` ? problemOf('launcher-ignored', { file, folders }) : undefined;
}

export function nextSteps(project: ProjectDraft, owner: Owner): string[] {
  if (isLeftToPlugin(project, owner)) return ['The plugin runs these entries, for everyone who has installed it.'];
  const ignored = owner === 'project' && ignoredLauncher(project);
  return ignored ? [ignored.line] : [];
}
