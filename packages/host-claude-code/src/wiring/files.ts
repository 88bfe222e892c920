import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { ancestors } from '@prebrief/kit/paths';
import {
  type DraftFile,
  type Owner,
  type ProjectDraft,
  type Scope,
  type SettingsFile,
  SettingsStore,
} from '@prebrief/runtime';
import { MOD_FILES, MOD_FOLDER } from '../mod/files.js';
import { managedPlaces } from '../settings-places.js';
import { withRestored } from './adopt.js';
import { wiredHooks } from './hooks.js';
import { BASE_NEEDS, hookNeeds, spareNeeds, unmet } from './needs.js';
import { withWiring } from './wire.js';

export function modFiles(project: ProjectDraft, owner: Owner): (DraftFile & { text: string })[] {
  const { path, label } = project.place(owner);
  const generated = { folder: label.replace(/settings\.json$/, `${MOD_FOLDER}/`), under: dirname(path) };
  return Object.entries(MOD_FILES).map(([name, text]) => ({
    path: join(generated.under, MOD_FOLDER, name),
    label: generated.folder + name,
    generated,
    text,
  }));
}

export const hasHooks = (files: readonly SettingsFile[]): boolean =>
  files.some(({ value }) => wiredHooks(value).length > 0);

/** Drafts the hooks and the mod for the entries as they stand in the draft. */
export async function wire(project: ProjectDraft, owner: Owner): Promise<void> {
  const prepared = await project.prepare(project.entries([owner]));
  const needs = [...BASE_NEEDS, ...hookNeeds(prepared), ...spareNeeds(prepared)];
  project.edit(owner, (text) => withWiring(text, needs));
  for (const file of modFiles(project, owner)) {
    // Git may check the files out with other line ends.
    if (project.draft.read(file)?.replaceAll('\r\n', '\n') !== file.text) project.draft.write(file, file.text);
  }
  if (owner === 'project') await wireLocal(project);
}

/** What only this person's entries need stays out of the shared file. */
async function wireLocal(project: ProjectDraft): Promise<void> {
  const wired = project.files(['user', 'project']).flatMap(({ value }) => wiredHooks(value));
  const isShared = (scope: Scope): boolean => scope !== 'local' && hasHooks(project.files([scope]));
  // An optional hook waits for the next `init` of the file whose entry wants it.
  const prepared = await project.prepare([...project.entries(), ...new SettingsStore(managedPlaces()).read().entries]);
  const wanted = prepared.flatMap((each) =>
    hookNeeds([each]).filter(({ optional }) => !optional || !isShared(each.entry.scope)),
  );
  const hasOwn = prepared.some(({ entry }) => entry.scope !== 'project');
  const needs = unmet([...BASE_NEEDS, ...wanted, ...(hasOwn ? spareNeeds(prepared) : [])], wired);
  project.edit('local', (text) => withWiring(text, needs));
}

export async function rewire(project: ProjectDraft, added?: Scope): Promise<void> {
  const isWired = (scope: Scope): boolean => hasHooks(project.files([scope]));
  const isEdited = (scope: Scope): boolean =>
    project.draft.changes.some(({ path }) => path === project.place(scope).path);
  // Where only the user's settings are wired, the local file takes the hooks that this project's entries need.
  const isOnUserWiring = isWired('user') && (isEdited('local') || isEdited('project'));
  const hasLocal = added === 'local' || isWired('local') || isWired('project') || isOnUserWiring;
  for (const owner of ['user', 'project'] as const) {
    const isDue = added === owner || (isEdited(owner) && isWired(owner));
    if (!isDue || project.realScope(owner) !== owner) continue;
    const mod = modFiles(project, owner);
    const wasDeleted = isWired(owner) && mod.every((file) => project.draft.read(file) === undefined);
    await wire(project, owner);
    // Whoever deleted the mod chose the command hook. Only `init` brings it back.
    if (wasDeleted) for (const file of mod) project.draft.write(file, undefined);
  }
  if (hasLocal) await wireLocal(project);
}

export function unwire(project: ProjectDraft, owner: Owner): void {
  for (const scope of owner === 'user' ? [owner] : ([owner, 'local'] as const)) {
    project.edit(scope, (text) => withWiring(withRestored(text), []));
  }
  for (const file of modFiles(project, owner)) project.draft.write(file, undefined);
}

/** Whether the wiring will find a `prebrief`: in the project's modules, or on PATH other than through npx. */
export function isReachable({ dir }: ProjectDraft, owner: Owner): boolean {
  const onPath = (process.env.PATH ?? '').split(delimiter).filter((folder) => !/node_modules[\\/]\.bin$/.test(folder));
  const inProject = owner === 'project' ? ancestors(dir).map((each) => join(each, 'node_modules', '.bin')) : [];
  return [...inProject, ...onPath].some((folder) => existsSync(join(folder, 'prebrief')));
}
