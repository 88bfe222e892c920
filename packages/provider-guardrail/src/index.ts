import { defineProvider } from '@prebrief/core';
import { concerns } from './concerns.js';
import { matches } from './match.js';
import { options } from './options.js';

export default defineProvider({
  name: 'guardrail',
  description: 'Asks, warns or denies on a command, a write to a path, or a pattern.',
  events: ['UserPromptSubmit', 'PreToolUse'],
  options,
  guards: true,
  concerns,
  provide(context) {
    if (!matches(context)) return;
    const { prompt, choices, remember, ask, deny, warn } = context.options;
    if (prompt && choices) return { userInteraction: { prompt, choices, remember } };
    if (warn) return [{ label: 'Warning', type: 'guardrail', priority: 'high', display: 'both', content: warn }];
    if (ask) return { decision: 'ask', reason: ask };
    return { decision: 'deny', reason: deny };
  },
});
