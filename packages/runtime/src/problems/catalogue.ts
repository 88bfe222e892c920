/** Marks a fix that only `doctor` and `--json` show, because it adds little to the message. */
export const GENERAL = 'general';

const STATE_LOST = 'Session state was lost';
const DOCTOR = 'Run: prebrief doctor';
const TELL_AUTHOR = 'Correct the provider, or tell its author.';
const NOTHING = 'There is nothing to do.';

/**
 * Every problem that Prebrief reports: its code, which never changes, its message and its fix. A `{name}` is filled in.
 * A message that starts in lower case follows its subject: a provider's name, or a hook's.
 */
export const CATALOGUE = {
  // Settings
  'settings-unreadable': [
    "{file} can't be read ({cause}). Until you fix it, {meanwhile}.",
    'Correct {file}. The agent ignores it, too.',
    GENERAL,
  ],
  'settings-inaccessible': ["{file} can't be read: {cause}.", 'Make it a readable UTF-8 file.', GENERAL],
  'settings-not-utf8': ['{file} is not UTF-8 text (it may be UTF-16).', 'Save it as UTF-8 and try again.'],
  'settings-misread': ['{file} {mistake}, so some of its characters are misread.', 'Save it as UTF-8.'],
  'settings-unknown-key': ['{file}: {path} is not a known key.', '{hint}'],
  'settings-wrong-value': ['{file}: {path} {mistake}', 'Correct {path} in {file}.', GENERAL],
  'settings-hold-secret': ['{file}: {path} looks like a token or password.', 'Remove it. {advice}'],
  'settings-out-of-reach': [
    '{file} holds entries, but Prebrief reads managed settings only from {folder}.',
    'Have them put there, or declared as plain hooks.',
  ],
  'settings-empty': ['No provider is declared.', 'Run: {cli}'],
  'options-refused': [
    "Nothing was written, because {provider} can't take these options:\n  {mistakes}",
    'Give options with --set key=value.',
    GENERAL,
  ],

  // Finding and loading a provider
  'provider-not-installed': ['is not installed: found no package {packages}.', '{lead}: {install}'],
  'provider-path-missing': ["doesn't exist: there is no {file}.", 'A path is relative to the project.'],
  'provider-bad-name': ['is not a provider name.', 'A path to a file starts with "./".'],
  'provider-incompatible': [
    'needs @prebrief/core {needs}, and this Prebrief has {has}.',
    'Update prebrief or {package}, whichever is older.',
  ],
  'provider-bad-exports': ["can't be loaded: {cause}.", 'Tell the author of {package}.'],
  'provider-not-built': ['failed on import: {cause}.', 'Build it to JavaScript first.'],
  'provider-import-failed': ['failed on import: {cause}.', 'Fix or reinstall {file}.'],
  'provider-bad-manifest': [
    '"prebrief.{path}" in the package.json of {package} is not valid, so it is not suggested.',
    'Tell its author.',
  ],
  'provider-bad-shape': ['is not a provider: {cause}.', 'Its default export must be { name, description, provide }.'],
  'provider-load-late': ['did not load within {ms} ms.', 'Move slow work into its provide function.'],
  'provider-misconfigured': ['is misconfigured in {file}: {mistakes}', 'Correct it in {file}.', GENERAL],
  'provider-wrong-options': ['has wrong options: {cause}', 'Correct its entry.', GENERAL],
  'provider-unready': ['{provider}: {message}', '{fix}'],
  'provider-check-failed': [
    '{provider} could not check its prerequisites: {cause}',
    'Tell its author, or remove it with: {remove}',
  ],

  // Running a provider
  'provider-late': ['did not answer within {ms} ms.', 'To wait longer, raise "timeoutMs" at {location} in {file}.'],
  'provider-threw': ['failed: {cause}', TELL_AUTHOR, GENERAL],
  'provider-stray-error': ['raised an error outside its run: {cause}', TELL_AUTHOR, GENERAL],
  'provider-ended': ['{how}', 'It is started again for the next event. If this goes on, tell its author.', GENERAL],
  'provider-not-run': ['{why}', 'Try again.', GENERAL],
  'guard-lost': ['gave no verdict, because {why}.', 'Try again.'],
  'provider-reported': ['{message}', "Follow the message, or see the provider's own page.", GENERAL],
  'result-invalid': ['returned an invalid result: {mistakes}', TELL_AUTHOR, GENERAL],
  'result-not-json': ['returned something that is not plain JSON: {cause}.', TELL_AUTHOR, GENERAL],
  'result-too-large': ['returned {megabytes} MB; the limit is 32 MB.', 'Return an excerpt and a path instead.'],
  'state-too-large': ['would grow the session state past 1 MB, so its update was refused.', 'Store a path instead.'],
  'state-not-a-number': [
    'can\'t add to the state key "{key}": its value and the step must be numbers.',
    TELL_AUTHOR,
    GENERAL,
  ],
  'state-after-run': ['used the session state after its run had ended.', TELL_AUTHOR, GENERAL],

  // The session process
  'session-replaced': [`The session process had died and was restarted. ${STATE_LOST}.`, NOTHING, GENERAL],
  'session-upgraded': [
    `Another version of Prebrief was installed, so the session process was restarted. ${STATE_LOST}.`,
    NOTHING,
    GENERAL,
  ],
  'session-interrupted': [
    `The session process died during an event and was restarted. ${STATE_LOST}, and that event's scripts were not run again.`,
    'Repeat the step if a script had to see it.',
    GENERAL,
  ],
  'session-abandoned': [`The session process keeps dying, so no provider ran for this event. ${STATE_LOST}.`, DOCTOR],
  'session-broken': ["Prebrief itself failed on an event, so its providers' results were lost.", DOCTOR],
  'session-oversized': [
    'An event was larger than the limit of 64 MB, so no provider ran for it.',
    'Have the tool write large output to a file.',
    GENERAL,
  ],
  'session-no-socket': [
    'No private socket could be made, so each event runs on its own: no session state, held questions or warm providers, and unchanged facts are repeated.',
    'Set PREBRIEF_RUNTIME_DIR to a short folder of your own.',
  ],
  'session-disk-full': [
    "The disk that holds Prebrief's runtime folder is full, so events may run without session state.",
    'Free some space there, or set PREBRIEF_RUNTIME_DIR to a folder on another disk.',
  ],
  'session-uninstalled': [
    'Prebrief was removed during this session, so its entries, guards included, no longer run. Adopted hooks run by themselves.',
    "Install the project's dependencies again.",
  ],
  'session-other-version': [
    'The live session runs Prebrief {running}, and this is {version}.',
    'If it stays so after the next prompt, you have two installs: update or remove one.',
  ],
  'internal-error': ['An internal error occurred: {cause}', DOCTOR, GENERAL],

  // The host and the wiring
  'host-version-unknown': [
    "{host}'s version is unknown: no {program} is on PATH.",
    'Run this again while {host} is open in this project.',
  ],
  'host-too-old': ['{host} is older than {oldest}, the oldest tested.', 'Run: {update}'],
  'host-without-mods': ['{host} has no mods; they came in {first}.', 'Run: {update}'],
  'host-in-subfolder': [
    "{host} doesn't read the project's settings when it is started in this subfolder.",
    'Start it in {dir}.',
  ],
  'mod-unsupported': ['{transport}, so {lacks}.', 'Run: {update}'],
  'mod-absent': ['{transport}. The mod is not installed, so {lacks}.', 'Run: {init}'],
  'mod-not-loaded': [
    '{transport}, though the mod is installed.',
    'If /context providers does not answer, restart {host}, trust the folder, and check that your organization allows mods.',
  ],
  'mod-outdated': ['The mod beside {file} is outdated, edited or incomplete.', 'Run: {init}'],
  'wiring-absent': ['Prebrief is not wired into {host} here, so nothing runs.', 'Run: {init}'],
  'wiring-incomplete': [
    "Your settings need hooks that are not wired ({events}), so some entries don't run.",
    'Run: {init}',
  ],
  'wiring-missing': ['Hooks are missing for {events}.', 'Run: {init}'],
  'wiring-optional': ["With hooks for {events}, your own edits are told from the agent's more exactly.", 'Run: {init}'],
  'wiring-skills': ["Your guards don't see the inline shell commands of skills.", 'Run: {init}'],
  'wiring-narrow': ['Without the mod, the adopted hooks on {events} share 10,000 characters of output.', 'Run: {init}'],
  'wiring-doubled': ['{file} calls Prebrief a second time on {events}.', 'Run: {init}'],
  'wiring-outdated': ['{file} has outdated hooks for {events}.', 'Run: {init}'],
  'wiring-unreachable': [
    "The hooks won't find prebrief: it is neither in the project's node_modules nor on PATH.",
    "Install the project's dependencies, or install prebrief globally.",
  ],
  'wiring-unchecked': ["Not checked, because a settings file can't be read.", 'Correct it, and run this again.'],
  'hooks-disabled': ['{file} turns all hooks off.', 'Remove "{key}" from it.'],
  'prebrief-disabled': ['PREBRIEF_DISABLE is set, so nothing runs.', 'Unset it.'],

  // Matchers, and hooks that are not Prebrief's
  'matcher-not-text': ['its matcher {matcher} is not a string.', 'Write it as in "Edit|Write".'],
  'matcher-ignored': [
    'its matcher {matcher} is ignored: {event} hooks always run.',
    'Remove it, and filter in the script.',
  ],
  'matcher-permission-rule': [
    "its matcher {matcher} is a permission rule, but a matcher sees only the tool's name.",
    'Use "{tool}", and filter in the script.',
  ],
  'matcher-invalid': [
    'its matcher {matcher} is not a valid regular expression.',
    'Use tool names, as in "Edit|Write", or a regular expression, as in "mcp__.*".',
  ],
  'matcher-server-only': ['its matcher {matcher} names a server and no tool.', 'Use "{name}__.*".'],
  'matcher-unknown-tool': ['its matcher {matcher} has "{name}", which is no tool.', 'Write "{meant}".'],
  'hook-script-missing': ["its script {path} doesn't exist.", 'Create it, or correct the command.'],
  'hook-not-executable': ['its script {path} is not executable.', 'Run: chmod +x {word}'],
  'hook-program-missing': ['its program {program} is not on PATH.', 'Install it, or give its full path.'],
  'hook-syntax-error': [
    "the shell can't read it: {cause}.",
    'Correct it. For Bash syntax, use a script that starts with #!/bin/bash.',
  ],
  'hook-timeout-in-ms': [
    'its timeout of {timeout} looks like milliseconds, but counts seconds: {minutes} minutes.',
    'Set "timeout": {seconds}.',
  ],
  'hook-runs-twice': ['it also has an adopted entry, so it runs twice.', 'Delete the hook, or {location} in {file}.'],
  'hook-entry-gone': [
    'it was adopted, but its entry is gone, so it never runs.',
    'Delete the hook, or put plain hooks back with: {restore}',
  ],
  'hook-provider-unusable': [
    "it was adopted, but {provider} can't run it, so it never runs.",
    'Fix what is said of {provider} above, or put plain hooks back with: {restore}',
  ],
} as const satisfies Record<string, readonly [message: string, fix: string, kind?: typeof GENERAL]>;
