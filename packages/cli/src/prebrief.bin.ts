#!/usr/bin/env node
// This small CommonJS file holds the hook's client. The commands are loaded only when one is asked
// for.
import { join } from 'node:path';
import { leaveOldNode } from '@prebrief/host-kit';
import { realPath } from '@prebrief/kit/paths';
import { projectCli } from '@prebrief/runtime/project-cli';
import { hook, relay } from './hook/command.js';
import { LOCATORS } from './hosts.js';

const { env } = process;
const [command, argument] = process.argv.slice(2);
// The lines that 1.1.0 wrote pass `--any-host`.
const isHook = command === 'hook' && (argument === undefined || argument === '--any-host');

/**
 * The project's own Prebrief, if that is not this file. The wiring starts the one on PATH first, since
 * only trusted code can tell whether the host trusts the project. Any variables that the project's
 * install needs are added to `env`.
 */
function projectInstall(): string | undefined {
  const host = LOCATORS.find(({ projectOf }) => projectOf(env));
  const projectDir = host?.projectOf(env);
  const own = projectDir && projectCli(projectDir, env);
  if (!own) return undefined;
  const isSelf = realPath(own.file) === __filename;
  if (!isSelf && !host?.trustsProject(env)) return undefined;
  Object.assign(env, own.env);
  return isSelf ? undefined : own.file;
}

function runClient(): void {
  // The mod starts `relay` directly, so the parent is the host.
  if (!isHook) for (const { mod } of LOCATORS) Object.assign(env, mod?.envOf(process.ppid));
  // hook.sh sends the same two variables to the project's process.
  env.PREBRIEF_HOOK_PARENT = String(process.ppid);
  try {
    env.PWD = process.cwd();
  } catch {
    // The folder was removed while the host was in it.
    env.PWD ??= '/';
  }
  const preferred = require.main === module && projectInstall();
  if (preferred) require(preferred);
  else if (isHook) void hook(__dirname);
  else void relay(__dirname, Number(argument));
}

leaveOldNode();
// hook.sh may have added to PATH, to find a Node and this program.
if (env.PREBRIEF_PATH !== undefined) env.PATH = env.PREBRIEF_PATH;
delete env.PREBRIEF_PATH;

if (isHook || command === 'relay') runClient();
else require(join(__dirname, 'commands.cjs'));
