// What `doctor` checks of Claude Code's wiring, and of the Prebrief that it leads to.
import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import {
  areOnDisk,
  checkWiredFile,
  hookPath,
  initCommand,
  isReachable,
  MANAGED_FOLDER,
  pluginRoot,
  textAt,
  textOf,
  wiringReport,
} from '@prebrief/host-kit';
import { realPath } from '@prebrief/kit/paths';
import {
  asFinding,
  type Diagnosis,
  type Examination,
  finding,
  isDisabled,
  note,
  type Owner,
  objectOr,
  ok,
  type ProjectDraft,
  projectCli,
  SETTINGS_KEY,
  type SettingsFile,
} from '@prebrief/runtime';
import { isSandboxed } from '../permit.js';
import { isPluginOn, pluginInstallLine, pluginMarketplace } from '../plugin/presence.js';
import { guardsFiles, modFiles } from '../wiring/generated.js';
import { wiredHooks, withWiring } from '../wiring/hooks.js';
import { merged, missingWiring } from '../wiring/needs.js';

/** Gives the folder that the plugin was installed from, which is where the host runs it. */
function installedFrom(files: readonly SettingsFile[]): string | undefined {
  const name = pluginMarketplace(files) ?? '';
  const marketplaces = files.map(({ value }) => objectOr(value.extraKnownMarketplaces)[name]);
  const { source, path } = objectOr(objectOr(marketplaces.findLast(Boolean)).source);
  return source === 'directory' && textOf(path)?.startsWith('/') ? textOf(path) : undefined;
}

/** Says which of the copies of Prebrief within reach a session runs. */
function checkCopy({ dir }: ProjectDraft, files: readonly SettingsFile[]): Diagnosis[] {
  const own = projectCli(dir);
  const onPath = hookPath(pluginRoot())
    .map((each) => join(each, 'prebrief'))
    .find(existsSync);
  const folder = pluginRoot() ?? installedFrom(files);
  // The host says nothing when a plugin's folder is gone.
  const isGone = folder !== undefined && !existsSync(folder);
  const [first, ...others] = [
    own && `the project's own install (${relative(dir, dirname(dirname(own.file)))})`,
    onPath && `the prebrief on PATH (${onPath})`,
    isPluginOn(files) && !isGone && `the plugin${folder ? ` (${folder})` : ''}`,
  ].filter(Boolean);
  const rest = others.length > 0 ? ` It takes the place of ${others.join(' and ')}.` : '';
  const findings = first ? [ok(`Running: ${first}.${rest}`)] : [];
  return isGone ? [...findings, finding('plugin-moved', { folder })] : findings;
}

const host = 'Claude Code';

export const hasMod = (project: ProjectDraft, owner: Owner): boolean =>
  modFiles(project, owner).some(({ path }) => existsSync(path));

/** Finds the settings that keep entries from running, however well they are wired. */
function checkSwitches(project: ProjectDraft, files: readonly SettingsFile[]): Diagnosis[] {
  const findings: Diagnosis[] = [];
  const key = 'disableAllHooks';
  const hooksSwitch = files.findLast(({ value }) => key in value);
  if (hooksSwitch?.value[key] === true)
    findings.push(finding('hooks-disabled', { file: hooksSwitch.file, key }));

  const ownSwitch = files.findLast(({ value }) => 'PREBRIEF_DISABLE' in objectOr(value.env));
  const PREBRIEF_DISABLE = objectOr(ownSwitch?.value.env).PREBRIEF_DISABLE?.toString();
  if (isDisabled({ PREBRIEF_DISABLE }))
    findings.push(finding('prebrief-disabled', {}, `Remove it from "env" in ${ownSwitch?.file}.`));

  // The host keeps a copy of the settings that it gets from an organization's server.
  const file = join(dirname(project.place('user').path), 'remote-settings.json');
  if (textAt(file).includes(`"${SETTINGS_KEY}"`))
    findings.push(finding('settings-out-of-reach', { file, folder: MANAGED_FOLDER }));
  return findings;
}

/** Checks the wording of a file's hooks, and the files that `init` wrote beside it. */
function checkFile(project: ProjectDraft, file: SettingsFile): Diagnosis[] {
  const { scope, file: label } = file;
  const hooks = wiredHooks([file]);
  // Whether these hooks are all that the entries need is checked for all the files together.
  const text = JSON.stringify(file.value);
  const isCurrent = withWiring(text, merged(hooks), scope) === text;
  const findings = checkWiredFile(project, { label, scope, hooks, isCurrent });
  if (scope === 'local' || findings.some(({ level }) => level === 'note')) return findings;

  const place = { file: label, init: initCommand(project.cli, scope) };
  if (!areOnDisk(guardsFiles(project, scope))) findings.push(note('wiring-skills', place));
  if (hasMod(project, scope) && !areOnDisk(modFiles(project, scope)))
    findings.push(finding('mod-outdated', place));
  return findings;
}

export function checkWiring(project: ProjectDraft, { files, prepared }: Examination): Diagnosis[] {
  const findings = checkSwitches(project, files);
  const wiredFiles = files.filter((file) => wiredHooks([file]).length > 0);
  const install = pluginInstallLine(files);
  const hasPlugin = isPluginOn(files) && !install;
  if (wiredFiles.length === 0 && !hasPlugin) {
    const isUsers = prepared.length > 0 && prepared.every(({ entry }) => entry.scope === 'user');
    const init = install ?? initCommand(project.cli, isUsers ? 'user' : 'project');
    return [...findings, finding('wiring-absent', { host, init })];
  }

  const missing = missingWiring(prepared, files, project.cli, 'command');
  findings.push(...missing.filter(({ code }) => code === 'wiring-incomplete').map(asFinding));
  // `init` mends neither an administrator's files nor the local file of a worktree's main checkout.
  for (const file of wiredFiles)
    if (file.file === project.place(file.scope).label) findings.push(...checkFile(project, file));
  // Doctor's trial run happens outside the host's sandbox. So it could pass even though the sandbox
  // keeps every session from running a check.
  const hasChecks = prepared.some(
    ({ entry, provider }) => entry.event !== 'PreToolUse' && provider?.traits.tracksEdits,
  );
  if (hasChecks && isSandboxed(files)) findings.push(note('host-sandboxed', { host }));
  if (realPath(process.cwd()) !== project.dir)
    findings.push(note('host-in-subfolder', { host, dir: project.dir }));

  const places = wiredFiles.map(({ file }) => file).join(' and ');
  const good = places ? `Wired in ${places}.` : 'Wired by the plugin.';
  const report = wiringReport(findings, hasPlugin || isReachable(project, 'project'), good);
  return [...report, ...checkCopy(project, files)];
}
