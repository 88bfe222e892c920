import { join } from 'node:path';
import { type HookFile, initCommand, translatedWiring, valueAt } from '@prebrief/host-kit';
import { checkoutOf } from '@prebrief/kit/paths';
import {
  type Diagnosis,
  finding,
  type HostWiring,
  note,
  type ProjectDraft,
} from '@prebrief/runtime';
import { EVENTS, host } from './host.js';
import { homeOf, locator } from './locator.js';
import { SETTINGS } from './permit.js';

/** What to do about a project that lies below its repository's root, where no hooks are read. */
function belowRoot(dir: string): string[] {
  const root = checkoutOf(dir) ?? dir;
  if (root === dir) return [];
  return [
    `Copilot CLI reads hooks only at a repository's root. Put the entries in ${root}, and run init there.`,
  ];
}

function check(project: ProjectDraft, files: readonly HookFile[]): Diagnosis[] {
  const init = initCommand(project.cli, 'project', host.name);
  const [misplaced] = belowRoot(project.dir);
  if (misplaced) return [finding('wiring-absent', { host: host.title, init }, misplaced)];
  if (files.length === 0) {
    const isBorrowed = project.wiring.isWired(project, project.files(['project']));
    return isBorrowed
      ? [note('hooks-borrowed', { host: host.title, other: project.wiring.host.title, init })]
      : [];
  }
  return [...files, ...SETTINGS.map((label) => ({ label, path: join(project.dir, label) }))]
    .filter(({ path }) => valueAt(path, 'disableAllHooks') === true)
    .map(({ label }) => finding('hooks-disabled', { file: label, key: 'disableAllHooks' }));
}

export const wiring: HostWiring = translatedWiring({
  host,
  locator,
  markers: [
    '.github/copilot-instructions.md',
    '.github/copilot',
    '.github/hooks',
    '.github/instructions',
    '.github/agents',
  ],
  userFile: (env) => join(homeOf(env), 'hooks/prebrief.json'),
  blank: '{\n  "version": 1\n}\n',
  events: EVENTS,
  // On Windows it runs only a `powershell` line, and the start's says that the guards are off.
  itemFor: (event, bash) => ({
    type: 'command',
    bash,
    ...(event === 'SessionStart' && { powershell: bash.replace(/#.*/, '') }),
    timeoutSec: 600,
  }),
  nextSteps: (dir, owner) => (owner === 'project' ? belowRoot(dir) : []),
  check,
});
