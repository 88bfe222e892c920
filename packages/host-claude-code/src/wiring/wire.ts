// What `init`, `uninstall` and the commands that edit entries do for Claude Code.
import {
  draftFiles,
  findProject,
  ignoredScript,
  isReachable,
  managedPlaces,
  pluginRoot,
  scriptFiles,
  settingsPlace,
} from '@prebrief/host-kit';
import {
  type HostWiring,
  type Owner,
  type ProjectDraft,
  projectCli,
  type Scope,
  SettingsStore,
} from '@prebrief/runtime';
import { checkHooks } from '../doctor/hooks.js';
import { checkHost } from '../doctor/version.js';
import { checkWiring } from '../doctor/wiring.js';
import { host } from '../host.js';
import { isPluginOn, PLUGIN_HOOKS, pluginInstallLine } from '../plugin/presence.js';
import { adopt, restore, withPresentPrefixes, withRestored } from './adopt.js';
import {
  GUARDS_FOLDER,
  guardsFiles,
  MOD_FOLDER,
  modFiles,
  skillFiles,
  writtenSkills,
} from './generated.js';
import { type Need, wiredHooks, withNotice, withWiring } from './hooks.js';
import { needsOf, SKILL_COMMAND } from './needs.js';

/** The hook that comes with `guardsFiles`. */
const GUARDS_HOOK: Need = { event: SKILL_COMMAND };

const isWired = (project: ProjectDraft, scope: Scope): boolean =>
  wiredHooks(project.files([scope])).length > 0;

/**
 * The plugin needs no wiring. A project with its own install does, for the teammates who have no
 * plugin, and so does one with adopted hooks.
 */
const isLeftToPlugin = (project: ProjectDraft, owner: Owner): boolean =>
  pluginRoot() !== undefined &&
  (owner === 'user' || !projectCli(project.dir)) &&
  !isWired(project, owner) &&
  !project.entries([owner]).some(({ adopted }) => adopted);

const draftHooks = (project: ProjectDraft, scope: Scope, needs: readonly Need[]): void =>
  project.edit(scope, (text) => withWiring(withPresentPrefixes(text, scope), needs, scope));

async function wireShared(project: ProjectDraft, owner: Owner, withMod = true): Promise<void> {
  if (isLeftToPlugin(project, owner)) {
    if (owner === 'project') project.edit(owner, withNotice);
    return;
  }
  const prepared = await project.prepare(project.entries([owner]));
  draftHooks(project, owner, needsOf(prepared, [GUARDS_HOOK]));
  draftFiles(project, [...scriptFiles(project, owner), ...guardsFiles(project, owner)]);
  if (!withMod) return;
  const skills = skillFiles(project, owner);
  for (const written of writtenSkills(project, owner))
    if (!skills.some(({ path }) => path === written.path)) project.draft.write(written, undefined);
  draftFiles(project, [...modFiles(project, owner), ...skills]);
}

/** The hooks that only one person's entries need stay out of the team's file. */
async function wireLocal(project: ProjectDraft): Promise<void> {
  const wired: Need[] = wiredHooks(project.files(['user', 'project']));
  if (wired.length > 0) wired.push(GUARDS_HOOK);
  if (isLeftToPlugin(project, 'project')) wired.push(...PLUGIN_HOOKS);
  const managed = new SettingsStore(managedPlaces()).read().entries;
  const prepared = await project.prepare([...project.entries(), ...managed]);
  draftHooks(project, 'local', needsOf(prepared, wired));
  // An adopted hook calls the script too.
  const isCalled = project.draft.read(project.place('local'))?.includes('prebrief.local/hook.sh');
  draftFiles(project, scriptFiles(project, 'local'), isCalled === true);
}

/** Drafts the hooks, the script and the mod for the entries as they stand in the draft. */
export async function wire(project: ProjectDraft, owner: Owner): Promise<void> {
  await wireShared(project, owner);
  if (owner === 'project') await wireLocal(project);
}

export async function rewire(project: ProjectDraft, added?: Scope): Promise<void> {
  const isEdited = (scope: Scope): boolean =>
    project.draft.changes.some(({ path }) => path === project.place(scope).path);
  // Where only the user's settings are wired, the local file takes the hooks for the project.
  const isOnUserWiring = isWired(project, 'user') && (isEdited('local') || isEdited('project'));
  for (const owner of ['user', 'project'] as const) {
    const wasWired = isWired(project, owner);
    const isDue = added === owner || (wasWired && isEdited(owner));
    if (!isDue || project.realScope(owner) !== owner) continue;
    // Whoever deleted the mod chose the command hook, and only `init` brings the mod back.
    const hasMod = modFiles(project, owner).some((file) => project.draft.read(file) !== undefined);
    await wireShared(project, owner, hasMod || !wasWired);
  }
  const isProjectWired = isWired(project, 'project') || isWired(project, 'local');
  if ((added && added !== 'user') || isProjectWired || isOnUserWiring) await wireLocal(project);
}

export function unwire(project: ProjectDraft, owner: Owner): void {
  const scopes: Scope[] = owner === 'user' ? [owner] : [owner, 'local'];
  for (const scope of scopes)
    project.edit(scope, (text) => withWiring(withRestored(text), [], scope));
  for (const filesOf of [modFiles, writtenSkills, guardsFiles])
    draftFiles(project, filesOf(project, owner), false);
  if (owner === 'project') draftFiles(project, scriptFiles(project, 'local'), false);
}

const SETTINGS = '.claude/settings.json';

export const wiring: HostWiring = {
  host,
  findProject,
  settingsFile: settingsPlace,
  sharedPaths: [
    SETTINGS,
    ...['prebrief', MOD_FOLDER, GUARDS_FOLDER].map((folder) => `.claude/${folder}/`),
  ],
  isWired: (_, files) => wiredHooks(files).length > 0 || isPluginOn(files),
  nextSteps(project, owner) {
    if (isLeftToPlugin(project, owner)) {
      const install = pluginInstallLine(project.files());
      const steps = ['The plugin runs these entries, for everyone who has installed it.'];
      return install ? [...steps, `You have not installed it yet. Run: ${install}`] : steps;
    }
    return owner === 'project' ? ignoredScript(project, SETTINGS).map(({ line }) => line) : [];
  },
  isReachable: (project, owner) => isReachable(project, owner) || pluginRoot() !== undefined,
  wire,
  rewire,
  unwire,
  examine: async (project, examination) => ({
    host: await checkHost(project, examination),
    wiring: checkWiring(project, examination),
    hooks: checkHooks(project, examination),
  }),
  adoption: { adopt, restore },
};
