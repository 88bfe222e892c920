import { defineProvider } from '@prebrief/core';
import { options } from './options.js';
import { check, respond } from './respond.js';

export default defineProvider({
  name: 'contextDirIndex',
  description: 'Points Claude Code to the project documents that fit the task.',
  events: ['SessionStart', 'UserPromptSubmit', 'SubagentStart', 'PreToolUse'],
  toolKinds: ['read', 'write'],
  options,
  provide: respond,
  check,
});
