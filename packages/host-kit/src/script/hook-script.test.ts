import { HOOK_EVENTS } from '@prebrief/core';
import { expect, test } from 'vitest';
import { HOOK_SCRIPT, PLUGIN_IS_ON } from './hook-script.js';
import { USER_FOLDER } from './lines.js';
import { modCarries } from './mod-events.js';
import { NODE_NOTE } from './usable-node.js';

test.each([
  ["the mod's events", `\n${Object.keys(HOOK_EVENTS).filter(modCarries).join(' | ')})\n`],
  ["the user's folder", `_pb_user=${USER_FOLDER}\n`],
  ['the note of a usable Node', `"$HOME/${NODE_NOTE}"`],
  ['the sign of the plugin', `'${PLUGIN_IS_ON}'`],
])('hook.sh agrees with the TypeScript on %s', (_, text) => {
  expect(HOOK_SCRIPT).toContain(text);
});
