// The plugin's `main.cjs`: its command hook, and its `prebrief` command.
import { spawn, spawnSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { findProject, settingsPlaces } from '@prebrief/host-kit';
import { objectOr, projectCli, SettingsStore } from '@prebrief/runtime';
import { isAdopted, originalCommand } from '../wiring/adopt.js';
import { hookCommand, probeOf } from '../wiring/command.js';
import { settingsHooksFor } from '../wiring/coverage.js';
import { declaredHooks } from '../wiring/hooks.js';
import { hasSkillHookBeside, SKILL_HOOK } from '../wiring/skill-hook.js';

const root = __dirname;

function handOver(file: string, args: readonly string[], env: NodeJS.ProcessEnv, input?: Buffer): void {
  const child = spawn(file, args, {
    env: { ...process.env, ...env, PREBRIEF_PLUGIN: root },
    stdio: [input ? 'pipe' : 'inherit', 'inherit', 'inherit'],
  });
  child.stdin?.on('error', () => {}).end(input);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  child.on('exit', (code) => process.exit(code ?? 1));
}

const succeeds = (command: string): boolean => spawnSync('/bin/sh', ['-c', command]).status === 0;

/**
 * The variables with which to hand an event on, or nothing if a hook of the settings brings it. Decided here, since a
 * project's own Prebrief may be too old to know of the plugin.
 */
function variablesFor(input: Buffer): NodeJS.ProcessEnv | undefined {
  try {
    const store = new SettingsStore(settingsPlaces(process.env.CLAUDE_PROJECT_DIR ?? process.cwd(), process.env));
    store.read();
    const payload = objectOr(JSON.parse(String(input)));
    const inFolders = store.places.flatMap(({ scope, path }) =>
      payload.hook_event_name === SKILL_HOOK.event && scope !== 'local' && hasSkillHookBeside(path)
        ? hookCommand(SKILL_HOOK.event, 1, scope)
        : [],
    );
    const commands = [...settingsHooksFor(store.files, payload).map(({ command }) => command), ...inFolders];
    if (commands.map(probeOf).some(succeeds)) return undefined;
    // Only the mod can put the plugin within their reach, so without it adopted hooks don't step aside.
    const prefixes = store.files
      .flatMap(({ value }) => declaredHooks(value))
      .filter((hook) => hook.event === payload.hook_event_name && isAdopted(hook))
      .map((hook) => hook.command.slice(0, -originalCommand(hook).length));
    const runAlone = prefixes.length > 0 && !prefixes.some((prefix) => succeeds(`${prefix}exit 1`));
    return { PREBRIEF_SKIP_ADOPTED: runAlone ? String(payload.session_id) : undefined };
  } catch {
    // The hook client says what is wrong with the payload.
    return {};
  }
}

async function hook(): Promise<void> {
  const input = await buffer(process.stdin);
  // Every way in must choose the same copy, or they would replace each other's session process.
  const PATH = `${process.env.PATH}${delimiter}${join(root, 'bin')}`;
  const variables = variablesFor(input);
  if (variables) handOver('/bin/sh', ['-c', 'exec prebrief hook'], { ...variables, PATH }, input);
}

const args = process.argv.slice(2);
if (args[0] === 'hook') void hook();
else {
  const own = projectCli(findProject(process.cwd(), process.env), process.env);
  const file = own?.file ?? join(root, 'node_modules/prebrief/dist/prebrief.cjs');
  handOver(process.execPath, [file, ...args], { ...own?.env });
}
