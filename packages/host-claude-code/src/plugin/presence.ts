import { dirname } from 'node:path';
import { HOOK_EVENTS } from '@prebrief/core';
import { pluginRoot } from '@prebrief/host-kit';
import { shellWord } from '@prebrief/kit/process';
import { objectOr, type SettingsFile } from '@prebrief/runtime';

/**
 * The plugin has no hook on these events. A hook on a worktree event replaces the host's own
 * handling, FileChanged needs the names of the files, and MessageDisplay would start a shell for
 * each piece of a reply. `init` wires these in the settings where an entry listens to them.
 */
const LEFT_OUT = /^(Worktree|FileChanged|MessageDisplay)/;

/** The plugin can't know which entries will be declared, so it hears all that it safely can. */
export const PLUGIN_HOOKS = Object.keys(HOOK_EVENTS)
  .filter((event) => !LEFT_OUT.test(event))
  .map((event) => ({ event }));

/** Gives the name of the marketplace from which the settings turn the plugin on. */
export function pluginMarketplace(files: readonly SettingsFile[]): string | undefined {
  const plugins = new Map(
    files.flatMap(({ value }) => Object.entries(objectOr(value.enabledPlugins))),
  );
  const ours = [...plugins].find(([name, isOn]) => isOn === true && name.startsWith('prebrief@'));
  return ours?.[0].split('@')[1];
}

export const isPluginOn = (files: readonly SettingsFile[]): boolean =>
  Boolean(pluginRoot() ?? pluginMarketplace(files));

/**
 * For a command that the user has started by the plugin's path: how to install the plugin, if the
 * host doesn't have it. Inside a session, the host may have loaded it by a flag.
 */
export function pluginInstallLine(files: readonly SettingsFile[]): string | undefined {
  const root = pluginRoot();
  if (!root || pluginMarketplace(files) || process.env.CLAUDECODE) return undefined;
  return `claude plugin install prebrief --marketplace ${shellWord(dirname(root))}`;
}
