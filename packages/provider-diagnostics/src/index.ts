import { defineProvider } from '@prebrief/core';
import { CompilerThreads } from './compiler-threads.js';
import { options } from './options.js';
import { checkTools } from './prerequisites.js';
import { Turn } from './turn.js';

export default defineProvider({
  name: 'diagnostics',
  description: 'The lint and type errors that an edit introduced.',
  events: ['PostToolUse', 'Stop', 'SubagentStop'],
  options,
  timeoutMs: 60_000,
  batch: true,
  toolKinds: ['write', 'command'],
  companions: {
    PostToolUse: ['UserPromptSubmit', 'PreToolUse', 'Stop', 'SubagentStop'],
    Stop: ['UserPromptSubmit', 'PreToolUse'],
    SubagentStop: ['UserPromptSubmit', 'PreToolUse'],
  },
  check: checkTools,
  async provide(context) {
    const { event, declaredOn, keep } = context;
    const threads = await keep(
      'threads',
      () => new CompilerThreads(),
      (each) => each.close(),
    );
    const entry = await keep(JSON.stringify([declaredOn, context.options]), () => ({ turn: new Turn(threads) }));
    if (event.name === 'UserPromptSubmit' && !event.automated) entry.turn = new Turn(threads);
    return entry.turn.handle(context);
  },
});
