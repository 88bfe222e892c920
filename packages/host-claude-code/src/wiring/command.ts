// These lines are stored in users' settings, and are the same on every machine.

import { mainCheckoutCli } from '@prebrief/host-kit';
import type { Owner, Scope } from '@prebrief/runtime';
import { modCarries } from '../mod/events.js';
import { IS_ENABLED, LAUNCHER, MOD_HAS_IT, USER_FOLDER } from './launcher.js';

const OR_IN_MAIN = `command -v "$p" >/dev/null || p=${mainCheckoutCli('"$CLAUDE_PROJECT_DIR"')}; `;

/** Sets `p` to the `prebrief` on PATH, which defers to a project's own, or else to that one; succeeds if it can run. */
const FIND =
  'p=prebrief; d=$CLAUDE_PROJECT_DIR/; until command -v "$p" >/dev/null || [ "${d%/*}" = "$d" ]; do d=${d%/*}; p=$d/node_modules/.bin/prebrief; done; ' +
  `${OR_IN_MAIN}command -v "$p" >/dev/null && command -v node >/dev/null`;

/** A local line as 1.0.0 wrote it, in every scope. */
export const asFirstReleased = (line: string): string => line.replace(OR_IN_MAIN, '');

const ABSENT = JSON.stringify({
  systemMessage:
    'Prebrief is set up here but cannot run: prebrief or node was not found. Install the dependencies of the project, or prebrief globally.',
});

const LAUNCH: Record<Owner, string> = {
  project: `/bin/sh "$CLAUDE_PROJECT_DIR/.claude/${LAUNCHER}"`,
  user: `/bin/sh "${USER_FOLDER}/${LAUNCHER}"`,
};

/** A transport must outwait every deadline behind it. The host counts in seconds. */
export const HOOK_TIMEOUT_SECONDS = 600;

/**
 * Where Prebrief is absent, the start says so and the other events are silent. An `output` above 1 makes a spare hook.
 * The local file also holds in worktrees and subfolders, which may have no launcher, so its line needs none.
 */
export function hookCommand(event: string, output = 1, scope: Scope = 'local'): string {
  // A shell that can't open its script may exit with 2, which would block every prompt and call.
  if (scope !== 'local') return `${output > 1 ? `PREBRIEF_OUTPUT=${output} ` : ''}${LAUNCH[scope]} ${event} || exit 1`;
  const stepAside = modCarries(event) ? `${MOD_HAS_IT} && exit 0; ` : '';
  const spare = output > 1 ? `export PREBRIEF_OUTPUT=${output}; ` : '';
  const absent = event === 'SessionStart' && !spare ? `${IS_ENABLED} && echo '${ABSENT}'; ` : '';
  return `${stepAside}${spare}${FIND} && exec "$p" hook; ${absent}exit 0`;
}

/** The host caps each hook's context, so adopted hooks get a spare hook each to carry theirs. 1 for the main one. */
export const outputOf = (command: string): number => Number(/PREBRIEF_OUTPUT=(\d+)/.exec(command)?.[1] ?? 1);

/** Whose launcher a hook of ours starts. */
export const launcherOf = (command: string): Owner | undefined =>
  (['project', 'user'] as const).find((owner) => command.includes(LAUNCH[owner]));

const isSelfContained = (command: string): boolean =>
  (command.includes('$PREBRIEF_MOD') || command.includes('p=prebrief;')) && command.includes('exec "$p" hook');

/** Ours, of this or any version, or a hand-written call of the command hook. */
export const isHookCommand = (command: string): boolean =>
  (launcherOf(command) !== undefined && !command.startsWith(ADOPTED_PREFIXES.project)) ||
  isSelfContained(command) ||
  /^(npx (-\S+ )*)?(\S*\/)?prebrief"? hook$/.test(command.trim());

/** A command line that succeeds where this hook of ours finds a Prebrief. */
export function probeOf(command: string): string {
  const owner = launcherOf(command);
  if (owner) return `${LAUNCH[owner]} runs`;
  if (!isSelfContained(command)) return 'true';
  return command.includes(FIND) ? FIND : asFirstReleased(FIND);
}

/** Put before an adopted hook's command, which then runs only where Prebrief doesn't. */
export const ADOPTED_PREFIXES = {
  project: `${LAUNCH.project} runs && exit 0; `,
  local: `(${IS_ENABLED} || exit 1; ${FIND}) && exit 0; `,
};
