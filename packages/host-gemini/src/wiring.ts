import { type HookFile, textsOf, translatedWiring, valueAt } from '@prebrief/host-kit';
import { realPath } from '@prebrief/kit/paths';
import {
  type Diagnosis,
  type DraftFile,
  finding,
  type HostWiring,
  note,
  type ProjectDraft,
} from '@prebrief/runtime';
import { EVENTS, host } from './host.js';
import { locator, userFile } from './locator.js';

const NAME = 'prebrief';

/** Finds the setting with which a file turns Prebrief's hooks off. */
function checkSwitches({ label, path }: DraftFile): Diagnosis[] {
  if (valueAt(path, 'hooksConfig', 'enabled') === false)
    return [finding('hooks-disabled', { file: label, key: 'hooksConfig.enabled' })];
  if (!textsOf(valueAt(path, 'hooksConfig', 'disabled')).includes(NAME)) return [];
  const how = `Run: /hooks enable ${NAME}`;
  return [finding('hooks-unapproved', { host: host.title, events: 'any event', how })];
}

function check({ dir }: ProjectDraft, files: readonly HookFile[]): Diagnosis[] {
  if (files.length === 0) return [];
  const path = userFile(process.env);
  const inProject = files.filter(({ scope }) => scope === 'project');
  const findings = [{ label: path, path }, ...inProject].flatMap(checkSwitches);
  // Only the user's hooks run in a session that was started below the project.
  if (realPath(process.cwd()) !== dir && inProject.length === files.length)
    findings.push(note('host-in-subfolder', { host: host.title, dir }));
  return findings;
}

export const wiring: HostWiring = translatedWiring({
  host,
  locator,
  markers: ['.gemini', 'GEMINI.md'],
  userFile,
  allowsComments: true,
  // It puts the value of this variable into the line, in quotes of its own.
  route: { path: '$GEMINI_PROJECT_DIR/.claude/prebrief/hook.sh' },
  events: Object.keys(EVENTS),
  itemFor: (event, command) => ({
    // The automatic kind comes before every request, whether or not anything is compressed.
    ...(event === 'PreCompress' && { matcher: 'manual' }),
    hooks: [{ name: NAME, type: 'command', command, timeout: 600_000 }],
  }),
  check,
});
