import { GENERAL, type Problems } from './entry.js';

const STATE_LOST = 'Session state was lost';
const DOCTOR = 'Run: prebrief doctor';
const INIT = 'Run: {init}';
const NOTHING = 'There is nothing to do.';

/** What can go wrong on an event's way from the host to the providers. */
export const HOSTS = {
  // The host and the wiring.
  'host-version-unknown': [
    "{host}'s version is unknown: no {program} is on PATH.",
    'Run this again while {host} is open in this project.',
  ],
  'host-too-old': ['{host} is older than {oldest}, the oldest tested.', 'Run: {update}'],
  'host-without-mods': [
    '{host} has no mods, which came in {first}. So there is no /context providers, and questions are answered by typing.',
    'Run: {update}',
  ],
  'host-in-subfolder': [
    "{host} doesn't read the project's settings when it is started in this subfolder.",
    'Start it in {dir}.',
  ],
  'host-sandboxed': [
    "{host}'s sandbox is on, so a session runs only the checks whose commands it excludes.",
    'Add each command, as in "npm test *", to sandbox.excludedCommands.',
  ],
  'mod-absent': [
    '{transport}. The mod is not installed, so there is no /context providers, and questions are answered by typing.',
    INIT,
  ],
  'mod-not-loaded': [
    '{transport}, though the mod is installed. So there is no /context providers, and questions are answered by typing.',
    'If /context providers does not answer, restart {host}, trust the folder, and check that your organization allows mods.',
  ],
  'mod-outdated': [
    'The mod beside {file}, which draws the dialogs and the pane, is outdated, edited or incomplete.',
    INIT,
  ],
  'wiring-absent': ['Prebrief is not wired into {host} here, so nothing runs.', INIT],
  'wiring-incomplete': [
    "Your settings need hooks that are not wired ({events}), so some entries don't run.",
    INIT,
  ],
  'wiring-skills': [
    "The hook in skills/prebrief-guards beside {file} is missing or edited, so guards don't see the inline shell commands of skills.",
    INIT,
  ],
  'wiring-earlier': [
    '{file} has the hooks of an earlier Prebrief, which are slower and may miss events that your entries need.',
    INIT,
  ],
  'launcher-outdated': [
    'The script that the hooks of {file} start is missing, outdated or edited.',
    INIT,
  ],
  'launcher-ignored': [
    'Git ignores {file}, which the hooks in your shared settings start, so they would fail for your team.',
    'Run: git add --force {folders}',
  ],
  'plugin-moved': [
    'The plugin is turned on, but its folder {folder} is gone, so it does not run.',
    'Put the folder back, or install the plugin again from where it is now.',
  ],
  'wiring-unreachable': [
    "The hooks find no prebrief in the project's node_modules or on PATH, or no Node.js to run it.",
    "Install the project's dependencies, or install prebrief globally.",
  ],
  'wiring-unchecked': [
    "Not checked, because a settings file can't be read.",
    'Correct the file that is named under Settings, and run this again.',
  ],
  'hooks-disabled': ['{file} turns all hooks off.', 'Remove "{key}" from it.'],
  'prebrief-disabled': [
    'PREBRIEF_DISABLE is set, so nothing runs.',
    'Unset it in the shell that starts your coding agent, and under "env" in your settings.',
  ],

  // What a host lacks, and what it needs of the user.
  'session-undecodable': [
    'The host sent an event in a form that Prebrief does not know, so no provider ran for it.',
    'Update Prebrief. If that does not help, report it with the version of the host.',
  ],
  'host-untrusted': [
    "{host} has not been told to trust {dir}, so the project's entries don't run.",
    'Start {host} there, and trust the folder for good when it asks.',
  ],
  'provider-untrusted': [
    'is not installed beside prebrief, and is not looked for in this folder, which is not trusted.',
    'Install it globally or give its absolute path, or tell the host to trust the folder.',
  ],
  'hooks-unapproved': [
    "{host} does not run Prebrief's hooks for {events}: they are not approved, or are turned off.",
    '{how}',
  ],
  'hooks-unreadable': ["{host} can't read {file}, so it runs none of the hooks there.", '{how}'],
  'wiring-stale': ["Prebrief's hooks in {file} are incomplete, outdated or edited.", INIT],
  'hooks-borrowed': [
    '{host} runs the hooks that were wired for {other}, so feedback on an edit waits for the end of the turn.',
    INIT,
  ],
  'entry-degraded': [
    'In {host}, {entry} {loss}.',
    'To keep an entry out of a host, list the others in its "$hosts".',
  ],

  // The background process.
  'session-replaced': [
    `The background process had died and was restarted. ${STATE_LOST}.`,
    NOTHING,
    GENERAL,
  ],
  'session-upgraded': [
    `Another version of Prebrief was installed, so the background process was restarted. ${STATE_LOST}.`,
    NOTHING,
    GENERAL,
  ],
  'session-interrupted': [
    `The background process died during an event and was restarted. ${STATE_LOST}, and that event's scripts were not run again.`,
    'Repeat the step if a script had to see it.',
    GENERAL,
  ],
  'session-abandoned': [
    `The background process keeps dying, so no provider ran for this event. ${STATE_LOST}.`,
    DOCTOR,
  ],
  'session-broken': [
    "Prebrief itself failed on an event, so its providers' results were lost.",
    DOCTOR,
  ],
  'session-oversized': [
    'An event was larger than the limit of 64 MB, so no provider ran for it.',
    'Have the tool write large output to a file.',
    GENERAL,
  ],
  'session-no-socket': [
    'No private socket could be made, so each event runs on its own: it is slower, nothing is remembered, and the model is told the same facts again.',
    'Set PREBRIEF_RUNTIME_DIR to a short folder of your own, on a disk that is not full.',
  ],
  'session-uninstalled': [
    'Prebrief was removed during this session, so only its guards still run, until the session ends. Adopted hooks run by themselves.',
    "Install the project's dependencies again.",
  ],
  'session-other-version': [
    'The live session runs Prebrief {running}, and this is {version}.',
    'If it stays so after the next prompt, you have two installs: update or remove one.',
  ],
  'internal-error': ['An internal error occurred: {cause}', DOCTOR, GENERAL],
} as const satisfies Problems;
