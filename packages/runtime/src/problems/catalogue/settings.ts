import { GENERAL, type Problems } from './entry.js';

const UNREADABLE = "{file} can't be read ({cause}). Until you fix it, {meanwhile}.";

/** What can be wrong with what a user has written. */
export const SETTINGS = {
  // Settings files, and the files that they extend.
  'settings-unreadable': [UNREADABLE, 'Correct {file}. The agent ignores it, too.', GENERAL],
  'settings-inaccessible': [
    "{file} can't be read: {cause}.",
    'Make it a readable UTF-8 file.',
    GENERAL,
  ],
  'settings-not-utf8': [
    '{file} is not UTF-8 text (it may be UTF-16).',
    'Save it as UTF-8 and try again.',
  ],
  'settings-misread': [
    '{file} {mistake}, so some of its characters are misread.',
    'Save it as UTF-8.',
  ],
  'settings-unknown-key': ['{file}: {path} is not a known key.', '{hint}'],
  'settings-wrong-value': ['{file}: {path} {mistake}', 'Correct {path} in {file}.', GENERAL],
  'settings-hold-secret': ['{file}: {path} looks like a token or password.', 'Remove it. {advice}'],
  'settings-out-of-reach': [
    '{file} holds entries, but Prebrief reads managed settings only from {folder}.',
    'Have them put there, or declared as plain hooks.',
  ],
  'extends-missing': [
    '{file} extends "{name}", which was not found ({why}). Until it is, {meanwhile}.',
    '{fix}',
  ],
  'extends-unreadable': [UNREADABLE, 'Correct {file}.', GENERAL],
  'extends-circle': [
    'These files extend one another in a circle, and each counts once: {circle}.',
    'Take "{name}" out of "extends" in {file}.',
  ],
  'settings-empty': [
    'No provider is declared.',
    'To get those that suit the project, run: {cli} init',
  ],
  'options-refused': [
    "Nothing was written, because {provider} can't take these options:\n  {mistakes}",
    'Give options with --set key=value.',
  ],

  // Matchers, and hooks that are not Prebrief's.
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
  'matcher-unknown-tool': [
    'its matcher {matcher} has "{name}", which is no tool.',
    'Write "{meant}".',
  ],
  'hook-script-missing': ["its script {path} doesn't exist.", 'Create it, or correct the command.'],
  'hook-not-executable': ['its script {path} is not executable.', 'Run: chmod +x {word}'],
  'hook-program-missing': [
    'its program {program} is not on PATH.',
    'Install it, or give its full path.',
  ],
  'hook-syntax-error': [
    "the shell can't read it: {cause}.",
    'Correct it. For Bash syntax, use a script that starts with #!/bin/bash.',
  ],
  'hook-timeout-in-ms': [
    'its timeout of {timeout} looks like milliseconds, but counts seconds: {minutes} minutes.',
    'Set "timeout": {seconds}.',
  ],
  'hook-runs-twice': [
    'it also has an adopted entry, so it runs twice.',
    'Delete the hook, or {location} in {file}.',
  ],
  'hook-entry-gone': [
    'it was adopted, but its entry is gone, so it never runs.',
    'Delete the hook, or put plain hooks back with: {restore}',
  ],
  'hook-provider-unusable': [
    "it was adopted, but {provider} can't run it, so it never runs.",
    'Fix what is said of {provider} above, or put plain hooks back with: {restore}',
  ],
} as const satisfies Problems;
