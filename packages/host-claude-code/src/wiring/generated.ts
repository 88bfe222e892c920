import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type DraftFile, folderNames, installedProviders, type Owner, type ProjectDraft } from '@prebrief/runtime';
import { MOD_FILES, MOD_FOLDER } from '../mod/files.js';
import { LAUNCHER_FILES, LAUNCHER_FOLDER } from './launcher.js';
import type { Need } from './needs.js';
import { SKILL_HOOK, SKILL_HOOK_FOLDER, skillHookTexts } from './skill-hook.js';

/** A file that `init` writes whole. */
export type GeneratedFile = DraftFile & { text: string };

function filesIn(project: ProjectDraft, owner: Owner, folder: string, texts: Record<string, string>): GeneratedFile[] {
  const { path, label } = project.place(owner);
  const generated = { folder: label.replace(/settings\.json$/, `${folder}/`), under: dirname(path) };
  return Object.entries(texts).map(([name, text]) => ({
    path: join(generated.under, folder, name),
    label: generated.folder + name,
    generated,
    text,
  }));
}

export const modFiles = (project: ProjectDraft, owner: Owner): GeneratedFile[] =>
  filesIn(project, owner, MOD_FOLDER, MOD_FILES);

export const launcherFiles = (project: ProjectDraft, owner: Owner): GeneratedFile[] =>
  filesIn(project, owner, LAUNCHER_FOLDER, LAUNCHER_FILES);

export const skillHookFiles = (project: ProjectDraft, owner: Owner): GeneratedFile[] =>
  filesIn(project, owner, SKILL_HOOK_FOLDER, skillHookTexts(owner));

/** That hook, if the draft has it unchanged in the user's folder or the project's. */
export const skillHooks = (project: ProjectDraft): Need[] =>
  (['user', 'project'] as const).flatMap((owner) =>
    skillHookFiles(project, owner).every((file) => isSame(file, project.draft.read(file))) ? SKILL_HOOK : [],
  );

/** The skills of a provider's package, or of the mod, by their paths in it. */
function skillsIn(dir: string): Record<string, string> {
  const paths = folderNames(join(dir, 'skills')).map((name) => `skills/${name}/SKILL.md`);
  return Object.fromEntries(
    paths.filter((path) => existsSync(join(dir, path))).map((path) => [path, readFileSync(join(dir, path), 'utf8')]),
  );
}

/** The skills of the declared providers. The host takes the mod's folder for a plugin, and finds them there. */
export function skillFiles(project: ProjectDraft, owner: Owner): GeneratedFile[] {
  const declared = project.entries([owner]).flatMap(({ provider, enabled }) => (enabled === false ? [] : provider));
  return installedProviders(project.installation)
    .filter(({ name, packageName }) => declared.includes(name) || declared.includes(packageName))
    .flatMap(({ dir }) => filesIn(project, owner, MOD_FOLDER, skillsIn(dir)));
}

export const writtenSkills = (project: ProjectDraft, owner: Owner): GeneratedFile[] =>
  filesIn(project, owner, MOD_FOLDER, skillsIn(join(dirname(project.place(owner).path), MOD_FOLDER)));

/**
 * Git may check a file out with other line ends, JSON and Markdown take no comment that keeps a formatter away, and
 * Prettier sets the semicolon even of a statement that it ignores.
 */
export function isSame({ path, text }: GeneratedFile, found: string | undefined): boolean {
  const layout = /\.(json|md)$/.test(path) ? /\s/g : /;?\r?$/gm;
  return found?.replace(layout, '') === text.replace(layout, '');
}
