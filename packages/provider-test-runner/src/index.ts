import { defineProvider } from '@prebrief/core';
import { checkPrerequisites } from './doctor.js';
import { giveFeedback } from './feedback.js';
import { options } from './options.js';

export default defineProvider({
  name: 'testRunner',
  description: 'Runs the tests related to an edit, and reports what it broke.',
  events: ['PostToolUse', 'Stop', 'SubagentStop'],
  options,
  timeoutMs: 120_000,
  batch: true,
  tracksEdits: true,
  companions: { PostToolUse: ['Stop', 'SubagentStop'], Stop: ['PostToolUse'], SubagentStop: ['PostToolUse'] },
  provide: giveFeedback,
  check: checkPrerequisites,
});
