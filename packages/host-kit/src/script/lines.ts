// The lines in the hosts' files that start hook.sh. Teams commit them, and Codex asks for approval
// again when one changes.
import type { JsonObject } from '@prebrief/core';
import type { Scope } from '@prebrief/runtime';

export const USER_FOLDER = '${CLAUDE_CONFIG_DIR:-$HOME/.claude}';

/** The script's folder, beside the settings file. The mod's won't do, since users may delete it. */
export const scriptFolder = (scope: Scope): string =>
  scope === 'local' ? 'prebrief.local' : 'prebrief';

/** How a line finds the script: its path as a shell word, and the commands that come before it. */
export interface Route {
  path: string;
  search?: string;
}

export const USER_ROUTE: Route = { path: `"${USER_FOLDER}/prebrief/hook.sh"` };

/**
 * Finds the nearest script above `start`, or else the main checkout's. It is for hooks that a host
 * also runs in subfolders and worktrees. hook.sh says why the variables have a prefix.
 */
export const routeFrom = (start: string, scope: Scope): Route => ({
  search:
    `_pb_file=.claude/${scriptFolder(scope)}/hook.sh _pb_dir=${start}; ` +
    'until [ -f "$_pb_dir/$_pb_file" ] || [ "$_pb_dir" = "${_pb_dir%/*}" ]; do _pb_dir=${_pb_dir%/*}; done; ' +
    `[ -f "$_pb_dir/$_pb_file" ] || _pb_dir=$(git -C "${start}" rev-parse --path-format=absolute --git-common-dir)/..; `,
  path: '"$_pb_dir/$_pb_file"',
});

/**
 * On Windows a host may give a line to PowerShell, and refuse every call if it fails there. With
 * this prefix, PowerShell prints `output` and takes the rest of the line for a comment. To a POSIX
 * shell the `#` is part of a word, and the output goes to /dev/null.
 */
export const powerShellExit = (output?: JsonObject): string =>
  `echo '${output ? JSON.stringify(output) : ''}'#>/dev/null; `;

const NO_SHELL = 'Prebrief cannot run in PowerShell, so its guards are off. Use WSL.';

/**
 * `variables` is empty or ends in a space. `messageOutput` is given for the one hook that speaks at
 * a session's start. Only that hook may fail, as it does when the script is missing, because some
 * hosts take any other hook's failure for a refusal.
 */
export function hookLine(
  { path, search = '' }: Route,
  event: string,
  variables: string,
  messageOutput?: (message: string) => JsonObject,
): string {
  const speaker = event === 'SessionStart' ? messageOutput : undefined;
  return `${powerShellExit(speaker?.(NO_SHELL))}${search}${variables}/bin/sh ${path} ${event} || exit ${speaker ? 1 : 0}`;
}
