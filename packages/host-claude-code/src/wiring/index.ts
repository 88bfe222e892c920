import { findProject, isReachable, pluginRoot, settingsPlace } from '@prebrief/host-kit';
import type { HostWiring } from '@prebrief/runtime';
import { checkHooks } from '../doctor/hooks.js';
import { checkHost } from '../doctor/version.js';
import { checkWiring } from '../doctor/wiring.js';
import { host } from '../host.js';
import { MOD_FOLDER } from '../mod/files.js';
import { isPluginOn } from '../plugin/presence.js';
import { adopt, restore } from './adopt.js';
import { hasHooks, rewire, unwire, wire } from './files.js';
import { nextSteps } from './sharing.js';
import { SKILL_HOOK_FOLDER } from './skill-hook.js';

export const wiring: HostWiring = {
  host,
  findProject,
  settingsFile: settingsPlace,
  sharedPaths: [
    '.claude/settings.json',
    '.claude/prebrief/',
    `.claude/${MOD_FOLDER}/`,
    `.claude/${SKILL_HOOK_FOLDER}/`,
  ],
  isWired: (_, files) => hasHooks(files) || isPluginOn(files),
  nextSteps,
  isReachable: (project, owner) => isReachable(project, owner) || pluginRoot() !== undefined,
  wire,
  rewire,
  unwire,
  examine: async (project, { files, prepared, session }) => ({
    host: await checkHost(project, { files, prepared, session }),
    wiring: checkWiring(project, files, prepared),
    hooks: checkHooks(project, files, prepared),
  }),
  adoption: { adopt, restore },
};
