import { existsSync, rmdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import {
  BASE_NEEDS,
  hookNeeds,
  MOD_FILES,
  MOD_FOLDER,
  unmet,
  wiredHooks,
  withRestored,
  withWiring,
} from '@prebrief/claude-code';
import { ancestors } from '@prebrief/kit/paths';
import type { Scope } from '@prebrief/runtime';
import type { Change } from './draft.js';
import type { Project } from './project.js';

/** The scopes that hold a mod and the basic hooks. */
export type Owner = Exclude<Scope, 'local'>;

export function modFiles(project: Project, owner: Owner): (Pick<Change, 'path' | 'label'> & { text: string })[] {
  const settings = project.place(owner);
  return Object.entries(MOD_FILES).map(([name, text]) => ({
    path: join(dirname(settings.path), MOD_FOLDER, name),
    label: settings.label.replace(/settings\.json$/, `${MOD_FOLDER}/${name}`),
    text,
  }));
}

/** Drafts both doors for the entries as they stand in the draft. */
export async function wire(project: Project, owner: Owner): Promise<void> {
  const needs = [...BASE_NEEDS, ...hookNeeds(await project.prepare(project.entries([owner])))];
  project.edit(owner, (text) => withWiring(text, needs));
  for (const file of modFiles(project, owner)) {
    // Git may check the files out with other line ends.
    if (project.draft.read(file)?.replaceAll('\r\n', '\n') !== file.text) project.draft.write(file, file.text);
  }
  if (owner === 'project') await wireLocal(project);
}

/** What only this person's entries need stays out of the shared file. */
export async function wireLocal(project: Project): Promise<void> {
  const wired = project.files(['user', 'project']).flatMap(({ value }) => wiredHooks(value));
  const isShared = (scope: Scope): boolean =>
    scope !== 'local' && project.files([scope]).some(({ value }) => wiredHooks(value).length > 0);
  // An optional hook waits for the next `init` of the file whose entry wants it.
  const wanted = (await project.prepare()).flatMap((each) =>
    hookNeeds([each]).filter(({ optional }) => !optional || !isShared(each.entry.scope)),
  );
  const needs = unmet([...BASE_NEEDS, ...wanted], wired);
  project.edit('local', (text) => withWiring(text, needs));
}

export function unwire(project: Project, owner: Owner): void {
  for (const scope of owner === 'user' ? [owner] : ([owner, 'local'] as const)) {
    project.edit(scope, (text) => withWiring(withRestored(text), []));
  }
  for (const file of modFiles(project, owner)) project.draft.write(file, undefined);
}

/** Removes the mod's folders, unless they hold something of the user's. */
export function removeEmptyModFolders(project: Project, owner: Owner): void {
  const base = dirname(project.place(owner).path);
  const folders = new Set(modFiles(project, owner).flatMap(({ path }) => ancestors(dirname(path))));
  for (const folder of [...folders].filter((each) => each.length > base.length).sort((a, b) => b.length - a.length)) {
    try {
      rmdirSync(folder);
    } catch {
      // Not empty, or not there.
    }
  }
}

/** Whether the wiring will find a `prebrief`: in the project's modules, or on PATH other than through npx. */
export function isReachable({ dir }: Project, owner: Owner): boolean {
  const onPath = (process.env.PATH ?? '').split(delimiter).filter((folder) => !/node_modules[\\/]\.bin$/.test(folder));
  const inProject = owner === 'project' ? ancestors(dir).map((each) => join(each, 'node_modules', '.bin')) : [];
  return [...inProject, ...onPath].some((folder) => existsSync(join(folder, 'prebrief')));
}
