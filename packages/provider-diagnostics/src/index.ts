import { defineProvider } from '@prebrief/core';
import { type Checker, checkEdits, checkSetup } from '@prebrief/kit/edits';
import { CHECKERS } from './checkers/index.js';
import { type Options, options } from './options.js';

function checkerFor({ hold, waitMs }: Options): Checker {
  return { name: 'diagnostics', subject: 'the lint and type checks', tools: CHECKERS, hold, waitMs };
}

export default defineProvider({
  name: 'diagnostics',
  description: 'The lint and type errors that an edit introduced.',
  events: ['PostToolUse', 'Stop', 'SubagentStop'],
  options,
  timeoutMs: 300_000,
  batch: true,
  tracksEdits: true,
  companions: { PostToolUse: ['Stop', 'SubagentStop'] },
  provide: (context) => checkEdits(context, checkerFor(context.options)),
  check: (context) => checkSetup(context, checkerFor(context.options)),
});
