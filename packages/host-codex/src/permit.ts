// Decides whether Prebrief may run a command under Codex's rules. `codex execpolicy check` judges
// the command, and `codex sandbox` applies the limits of the current turn.

import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { JsonObject, Permit } from '@prebrief/core';
import { type HostProcess, refusedByRule, suspectsIn, textOf } from '@prebrief/host-kit';
import { ancestors, realPath } from '@prebrief/kit/paths';
import { runCommand, shellWord } from '@prebrief/kit/process';
import { folderNames, objectOr, oneLine, type PermitRequest } from '@prebrief/runtime';
import { homeOf } from './locator.js';

/** Prints the variables that the sandbox lets through, or nothing if it has no room for reports. */
export const SANDBOX_TRIAL = 'test -w "${TMPDIR:-/tmp}" && env; true';

/**
 * The words that run a command through `sandbox`, without the `hidden` variables. Codex starts the
 * command in the turn's folder, so a shell inside goes back to the caller's.
 */
export function wrapperFor(sandbox: readonly string[], hidden: readonly string[]): string[] {
  const inside = ['/bin/sh', '-c', `unset _ ${hidden.join(' ')}; cd "$0" && exec "$@"`];
  const words = [...sandbox, ...inside].map(shellWord);
  return ['/bin/sh', '-c', `exec ${words.join(' ')} "$PWD" "$@"`, 'sh'];
}

const ANSWER_MS = 20_000;

/** With these, Codex passes on every variable, and so also those that the caller adds. */
const ALL_VARIABLES = [
  'inherit="all"',
  'exclude=[]',
  'include_only=[]',
  'ignore_default_excludes=true',
].flatMap((setting) => ['-c', `shell_environment_policy.${setting}`]);

export async function permit(
  request: PermitRequest,
  host: HostProcess | undefined,
): Promise<Permit> {
  const turn = await latestTurn(request);
  // There is no Codex behind a made-up event, such as that of `prebrief preview`.
  if (!host && !turn) return { wrapper: [] };
  if (!host) throw new Error('the process of Codex was not found');
  if (!turn?.permission_profile)
    throw new Error('Codex keeps no transcript that names its sandbox');
  const running = `/proc/${host.pid}/exe`;
  const codex = existsSync(running) ? realPath(running) : (host.args[0] ?? '');
  return (await refusalByRules(codex, request)) ?? enterSandbox(codex, turn, request);
}

/**
 * Reads the latest turn's limits from the transcript. Codex writes them there after it has combined
 * all settings, flags and the user's choices.
 */
async function latestTurn({ payload }: PermitRequest): Promise<JsonObject | undefined> {
  const path = textOf(payload.transcript_path);
  const rows = path && existsSync(path) ? (await readFile(path, 'utf8')).split('\n') : [];
  const row = rows.findLast((each) => /^\{[^{]*"type":"turn_context"/.test(each));
  return row ? objectOr(JSON.parse(row).payload) : undefined;
}

async function outputOf(
  file: string,
  args: readonly string[],
  { projectDir, env }: PermitRequest,
): Promise<string> {
  const ran = await runCommand({
    file,
    args,
    cwd: projectDir,
    env,
    deadline: Date.now() + ANSWER_MS,
  });
  if (ran.exitCode === 0) return ran.stdout.toString();
  throw new Error(`codex ${args[0]} failed: ${oneLine(ran.stderr.toString(), 200) || ran.end}`);
}

async function refusalByRules(codex: string, request: PermitRequest): Promise<Permit | undefined> {
  const { command, projectDir, env } = request;
  const layers = new Set([
    '/etc/codex',
    homeOf(env),
    ...ancestors(projectDir).map((dir) => join(dir, '.codex')),
  ]);
  const files = [...layers]
    .flatMap((layer) => folderNames(join(layer, 'rules')).map((name) => join(layer, 'rules', name)))
    .filter((file) => file.endsWith('.rules'));
  if (files.length === 0) return undefined;
  const check = [
    'execpolicy',
    'check',
    '--resolve-host-executables',
    ...files.flatMap((file) => ['--rules', file]),
  ];
  for (const words of suspectsIn(command)) {
    const output = await outputOf(codex, [...check, '--', ...words], request);
    const { decision } = JSON.parse(output);
    const where = `the rule for "${words.join(' ')}" from ${files.join(' or ')}`;
    if (decision === 'forbidden') return refusedByRule(command, 'deny', where);
    if (decision === 'prompt') return refusedByRule(command, 'ask', where);
  }
  return undefined;
}

async function enterSandbox(
  codex: string,
  turn: JsonObject,
  request: PermitRequest,
): Promise<Permit> {
  const permissionProfile = objectOr(turn.permission_profile);
  // An external sandbox encloses Codex itself, so Prebrief is already inside it.
  if (permissionProfile.type === 'disabled' || permissionProfile.type === 'external')
    return { wrapper: [] };
  const state = JSON.stringify({
    permissionProfile,
    sandboxCwd: pathToFileURL(String(turn.cwd)).href,
  });
  const sandbox = ['sandbox', '--sandbox-state-json', state];

  // A trial shows that the sandbox starts, whether a command in it can write a temporary file, and
  // which variables it hides.
  const seen = await outputOf(codex, [...sandbox, '--', '/bin/sh', '-c', SANDBOX_TRIAL], request);
  if (seen === '') {
    const fix = 'Run Codex with --sandbox workspace-write, and leave TMPDIR writable.';
    const message = "Codex's sandbox lets no command write a temporary file, which a check needs";
    return { refusal: { message, fix } };
  }
  const hidden = Object.keys(request.env).filter(
    (name) => /^[A-Z_]\w*$/i.test(name) && !`\n${seen}`.includes(`\n${name}=`),
  );

  return { wrapper: wrapperFor([codex, ...sandbox, ...ALL_VARIABLES, '--'], hidden) };
}
