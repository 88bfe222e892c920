import { HOOK_SCRIPT } from '@prebrief/host-kit';
import { MOD_SOURCE } from '../wiring/generated.js';
import { hooksOn } from '../wiring/hooks.js';
import { PLUGIN_HOOKS } from './presence.js';

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

const description =
  'Gives Claude the right context at the right moment, from providers named in settings.json.';

/** The oldest hosts refuse a plugin's whole file of hooks for one event that they don't know. */
const LATER_EVENTS = /^(DirectoryAdded|Interrupt|(Pre|Post)ModelSwitch|PreSkillShellCommand)$/;
const events = PLUGIN_HOOKS.map(({ event }) => event);
const laterEvents = events.filter((event) => LATER_EVENTS.test(event));
const earlyEvents = events.filter((event) => !laterEvents.includes(event));

/**
 * The plugin's `prebrief` command. Events skip `main.cjs`, which starts a child, because the hook's
 * client finds the host through its own parent.
 */
const command = `#!/bin/sh
_pb_self=$0
[ -L "$_pb_self" ] && _pb_self=$(realpath "$_pb_self")
PREBRIEF_PLUGIN=$(CDPATH='' cd "\${_pb_self%/*}/.." && pwd)
export PREBRIEF_PLUGIN
case $1 in hook | relay) exec node "$PREBRIEF_PLUGIN/node_modules/prebrief/dist/prebrief.cjs" "$@" ;; esac
exec node "$PREBRIEF_PLUGIN/main.cjs" "$@"
`;

/**
 * Gives the texts of the plugin's marketplace folder. The build adds `main.cjs` and the packages.
 */
export const marketplaceFiles = (version: string): Record<string, string> => ({
  '.claude-plugin/marketplace.json': json({
    name: 'prebrief',
    description,
    owner: { name: 'Prebrief' },
    plugins: [{ name: 'prebrief', description, source: './plugin' }],
  }),
  '.gitattributes': '* -text\n',
  'plugin/.claude-plugin/plugin.json': json({
    name: 'prebrief',
    version,
    description,
    author: { name: 'Prebrief' },
    license: 'MIT',
    hooks: './hooks/later.json',
  }),
  'plugin/hooks/hooks.json': json({
    modules: ['./register.js'],
    hooks: hooksOn(earlyEvents, 'plugin'),
  }),
  'plugin/hooks/later.json': json({ hooks: hooksOn(laterEvents, 'plugin') }),
  'plugin/hooks/register.js': MOD_SOURCE,
  'plugin/hooks/hook.sh': HOOK_SCRIPT,
  'plugin/bin/prebrief': command,
});
