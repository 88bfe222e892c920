import { defineProvider } from '@prebrief/core';
import { findMatches } from '@prebrief/kit/text';
import { options } from './options.js';
import { subjectsOf } from './subjects.js';

export default defineProvider({
  name: 'guardrail',
  description: 'Asks, warns or denies when a prompt or tool call matches a pattern.',
  events: ['UserPromptSubmit', 'PreToolUse'],
  options,
  provide({ event, options: { pattern, ignoreCase, prompt, choices, remember, deny, warn }, cwd, projectDir }) {
    const expression = new RegExp(pattern, ignoreCase ? 'im' : 'm');
    if (!subjectsOf(event, [projectDir, cwd]).some((text) => findMatches(expression, text).length > 0)) return;
    if (prompt && choices) return { userInteraction: { prompt, choices, remember } };
    if (warn) return [{ label: 'Warning', type: 'guardrail', priority: 'high', display: 'both', content: warn }];
    return { decision: 'deny', reason: deny };
  },
});
