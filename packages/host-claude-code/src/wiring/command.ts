// These lines are stored in users' settings. They are the same in every scope and on every machine, because the host
// runs identical hook commands only once.

import { modCarries } from '../mod/events.js';

/** Sets `p` to the `prebrief` on PATH, which defers to a project's own, or else to that one; succeeds if it can run. */
const FIND =
  'p=prebrief; d=$CLAUDE_PROJECT_DIR/; until command -v "$p" >/dev/null || [ "${d%/*}" = "$d" ]; do d=${d%/*}; p=$d/node_modules/.bin/prebrief; done; ' +
  'command -v "$p" >/dev/null && command -v node >/dev/null';

const IS_ENABLED = '[ "${PREBRIEF_DISABLE:-0}" = 0 ]';
const MOD_HAS_IT = '[ "$PREBRIEF_MOD" = "${CLAUDE_CODE_SESSION_ID:-none}" ]';

const ABSENT = JSON.stringify({
  systemMessage:
    'Prebrief is set up here but cannot run: prebrief or node was not found. Install the dependencies of the project, or prebrief globally.',
});

/** A transport must outwait every deadline behind it. The host counts in seconds. */
export const HOOK_TIMEOUT_SECONDS = 600;

/** Where Prebrief is absent, the start says so and the other events are silent. An `output` above 1 makes a spare hook. */
export function hookCommand(event: string, output = 1): string {
  const stepAside = modCarries(event) ? `${MOD_HAS_IT} && exit 0; ` : '';
  const spare = output > 1 ? `export PREBRIEF_OUTPUT=${output}; ` : '';
  const absent = event === 'SessionStart' && !spare ? `${IS_ENABLED} && echo '${ABSENT}'; ` : '';
  return `${stepAside}${spare}${FIND} && exec "$p" hook; ${absent}exit 0`;
}

/** The host caps each hook's context, so adopted hooks get a spare hook each to carry theirs. 1 for the main one. */
export const outputOf = (command: string): number => Number(/export PREBRIEF_OUTPUT=(\d+);/.exec(command)?.[1] ?? 1);

/** Ours, of this or any version, or a hand-written call of the command hook. */
export const isHookCommand = (command: string): boolean =>
  ((command.includes('$PREBRIEF_MOD') || command.includes('p=prebrief;')) && command.includes('exec "$p" hook')) ||
  /^(npx (-\S+ )*)?(\S*\/)?prebrief"? hook$/.test(command.trim());

/** Put before an adopted hook's command, which then runs only where Prebrief doesn't. */
export const ADOPTED_PREFIX = `(${IS_ENABLED} || exit 1; ${FIND}) && exit 0; `;
