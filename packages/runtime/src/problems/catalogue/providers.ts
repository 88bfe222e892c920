import { GENERAL, type Problems } from './entry.js';

const TELL_AUTHOR = 'Correct the provider, or tell its author.';

/** What can go wrong with a provider. */
export const PROVIDERS = {
  // Finding and loading it.
  'provider-not-installed': ['is not installed: found no package {packages}.', '{lead}: {install}'],
  'provider-path-missing': [
    "doesn't exist: there is no {file}.",
    "Correct the path, which starts at the project's folder.",
  ],
  'provider-bad-name': [
    'is not a provider name.',
    'Write a name, a package, or a path that starts with "./".',
  ],
  'provider-incompatible': [
    'needs @prebrief/core {needs}, and this Prebrief has {has}.',
    'Update prebrief or {package}, whichever is older.',
  ],
  'provider-bad-exports': [
    'can\'t be loaded: the "exports" in its package.json name no main module.',
    'Tell the author of {package}.',
  ],
  'provider-not-built': [
    'failed on import: {cause}.',
    'Build it to JavaScript, and name the built file or its package.',
  ],
  'provider-import-failed': ['failed on import: {cause}.', 'Fix or reinstall {file}.'],
  'provider-bad-manifest': [
    '"prebrief.{path}" in the package.json of {package} is not valid, so it is not suggested.',
    'Tell its author. You can still add it by name.',
  ],
  'provider-bad-shape': [
    'is not a provider: {cause}.',
    'Its default export must be { name, description, provide }.',
  ],
  'provider-load-late': [
    'did not load within {ms} ms.',
    'Move slow work into its provide function, or tell its author.',
  ],
  'provider-misconfigured': [
    'is misconfigured in {file}: {mistakes}',
    'Correct it in {file}.',
    GENERAL,
  ],
  'provider-wrong-options': [
    'has wrong options: {cause}',
    'Correct its entry in your settings.',
    GENERAL,
  ],
  'provider-unready': ['{provider}: {message}', '{fix}'],
  'trial-not-checked': ['{provider}: not checked, because {result}', '{fix}'],
  'trial-failing': [
    '{provider}: {result}',
    '{effect}. If the command passes when you run it, correct {location} in {file}.',
  ],
  'trial-skipped': ['{what}', '{fix}'],
  'provider-check-failed': [
    'It could not check its prerequisites: {cause}',
    'Try again. If it fails again, tell its author or remove the entry.',
  ],

  // Running it.
  'provider-late': [
    'did not answer within {ms} ms.',
    'To wait longer, raise "timeoutMs" at {location} in {file}.',
  ],
  'provider-threw': ['failed: {cause}', TELL_AUTHOR, GENERAL],
  'provider-stray-error': ['raised an error outside its run: {cause}', TELL_AUTHOR, GENERAL],
  'provider-ended': [
    '{how}',
    'It is started again for the next event. If this goes on, tell its author.',
    GENERAL,
  ],
  'provider-not-run': ['{why}', 'Try again.', GENERAL],
  'guard-lost': ['gave no verdict, because {why}.', 'Try again.'],
  'guard-file-broken': ["can't be used: {mistake}", 'Correct the file.', GENERAL],
  'provider-reported': [
    '{message}',
    "Follow the message, or see the provider's own page.",
    GENERAL,
  ],
  'result-invalid': ['returned an invalid result: {mistakes}', TELL_AUTHOR, GENERAL],
  'result-not-json': ['returned something that is not plain JSON: {cause}.', TELL_AUTHOR, GENERAL],
  'result-too-large': [
    'returned {megabytes} MB; the limit is 32 MB.',
    'Have it return an excerpt and the path of a file.',
  ],
  'state-too-large': [
    'would grow the session state past 1 MB, so its update was refused.',
    'Have it write the data to a file and store the path.',
  ],
  'state-not-a-number': [
    'can\'t add to the state key "{key}": its value and the step must be numbers.',
    TELL_AUTHOR,
    GENERAL,
  ],
  'state-after-run': ['used the session state after its run had ended.', TELL_AUTHOR, GENERAL],

  // Its news between events.
  'news-invalid': ['pushed invalid news: {mistakes}', TELL_AUTHOR, GENERAL],
  'news-work-lost': [
    'ended while it said "{summary}", so no result will come.',
    'Run that check yourself. The provider starts again with its next event.',
  ],
  'news-too-frequent': [
    'pushed news more than {limit} times in a minute, so some was dropped.',
    'Have it push only when something has changed, or tell its author.',
  ],
  'news-wakes-spent': [
    'has news, but the agent was already woken {limit} times since your last prompt.',
    'The news comes with your next prompt.',
  ],
} as const satisfies Problems;
