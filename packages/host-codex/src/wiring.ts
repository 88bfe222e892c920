import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { type Hook, type HookFile, translatedWiring } from '@prebrief/host-kit';
import { realPath } from '@prebrief/kit/paths';
import {
  canonical,
  type Diagnosis,
  finding,
  type HostWiring,
  ok,
  type ProjectDraft,
} from '@prebrief/runtime';
import { EVENTS, host } from './host.js';
import { configFileOf, configured, homeOf, locator, mainCheckoutOf } from './locator.js';

const APPROVE =
  'Start Codex, and trust the hooks when it asks you to review them, or later with /hooks.';

/** Codex records an approval under the hook's place in its file, with a hash of the hook. */
function isApproved({ event, handler, path }: Hook, files: readonly string[]): boolean {
  const [, , group, , index] = path;
  const name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
  const identity = canonical({ event_name: name, hooks: [{ async: false, ...handler }] });
  const hash = `sha256:${createHash('sha256').update(identity).digest('hex')}`;
  return files.some((file) => {
    const key = `${file}:${name}:${group}:${index}`;
    const { trusted_hash, enabled } = Object(configured(process.env, 'hooks', 'state', key));
    return trusted_hash === hash && enabled !== false;
  });
}

function check({ dir }: ProjectDraft, files: readonly HookFile[]): Diagnosis[] {
  if (files.length === 0) return [];
  if (configured(process.env, 'features', 'hooks') === false)
    return [finding('hooks-disabled', { file: configFileOf(process.env), key: 'hooks = false' })];
  // In a worktree, the approval of the main checkout's file counts too.
  const inMain = join(mainCheckoutOf(dir) ?? dir, locator.file);
  const approved = files.flatMap(({ path, scope, hooks }) => {
    const paths = [path, realPath(path), scope === 'project' ? inMain : path];
    return hooks.filter((hook) => isApproved(hook, paths));
  });
  // One approved hook for an event is enough.
  const events = EVENTS.filter((event) => !approved.some((hook) => hook.event === event));
  if (events.length === 0) return [ok('Its hooks are approved.')];
  return [
    finding('hooks-unapproved', { host: host.title, events: events.join(', '), how: APPROVE }),
  ];
}

export const wiring: HostWiring = translatedWiring({
  host,
  locator,
  markers: ['.codex', 'AGENTS.md'],
  userFile: (env) => join(homeOf(env), 'hooks.json'),
  keys: ['description', 'hooks'],
  events: EVENTS,
  itemFor(event, line) {
    // The line may go to the user's own zsh, where `extendedglob` makes a bare `#` an error. So the
    // `#` stays inside the quotes, which a typographic quote closes for PowerShell alone.
    const command = line.replace("'#", "\u2019#'");
    // In seconds. Codex allows no more at the end of a session.
    return { hooks: [{ type: 'command', command, timeout: event === 'SessionEnd' ? 3 : 600 }] };
  },
  nextSteps: () => [`Codex runs no hook before you approve it. ${APPROVE}`],
  check,
});
