import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { hookPath, pluginRoot, textOf } from '@prebrief/host-kit';
import {
  type Diagnosis,
  finding,
  objectOr,
  ok,
  type ProjectDraft,
  projectCli,
  type SettingsFile,
} from '@prebrief/runtime';
import { isPluginOn, pluginMarketplace } from '../plugin/presence.js';

/** Gives the folder that the plugin was installed from, which is where the host runs it. */
function installedFrom(files: readonly SettingsFile[]): string | undefined {
  const name = pluginMarketplace(files) ?? '';
  const marketplaces = files.map(({ value }) => objectOr(value.extraKnownMarketplaces)[name]);
  const { source, path } = objectOr(objectOr(marketplaces.findLast(Boolean)).source);
  return source === 'directory' && textOf(path)?.startsWith('/') ? textOf(path) : undefined;
}

/** Says which of the copies of Prebrief within reach a session runs. */
export function checkCopy({ dir }: ProjectDraft, files: readonly SettingsFile[]): Diagnosis[] {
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
