// Decides whether Prebrief may run a command under Gemini CLI's rules. That host has no command
// that judges a call, so this reads its settings and policies. Under `gemini --sandbox`, Prebrief
// is already inside the sandbox. See
// https://geminicli.com/docs/reference/policy-engine
import { dirname, join, resolve } from 'node:path';
import type { Permit } from '@prebrief/core';
import {
  fitsPattern,
  flagValues,
  type HostProcess,
  refusedByRule,
  refusedBySandbox,
  ruleCovers,
  suspectsIn,
  textAt,
  textsOf,
  valueAt,
} from '@prebrief/host-kit';
import { folderNames, type PermitRequest } from '@prebrief/runtime';
import { parse } from 'smol-toml';
import { userFile } from './locator.js';

const SHELL = 'run_shell_command';
const SYSTEM =
  process.platform === 'darwin' ? '/Library/Application Support/GeminiCli' : '/etc/gemini-cli';

type Rule = Record<string, unknown>;

export async function permit(
  { command, projectDir, env }: PermitRequest,
  host?: HostProcess,
): Promise<Permit> {
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM, 'settings.json');
  const files = [userFile(env), join(projectDir, '.gemini/settings.json'), system];
  const setting = (...keys: string[]): string[] =>
    files.flatMap((file) => textsOf(valueAt(file, ...keys)));
  const covers = (rule: string): boolean => ruleCovers(rule, SHELL, command, ' *');
  const excluded = setting('tools', 'exclude').find(covers);
  if (excluded) return refusedByRule(command, 'deny', `${excluded} from tools.exclude`);
  const confirmed = setting('tools', 'confirmationRequired').find(covers);
  if (confirmed)
    return refusedByRule(command, 'ask', `${confirmed} from tools.confirmationRequired`);

  const args = host?.args ?? [];
  // An administrator's rules come before the user's, whatever their priorities.
  const rules = [
    [
      join(SYSTEM, 'policies'),
      ...setting('adminPolicyPaths'),
      ...flagValues(args, '--admin-policy'),
    ],
    [
      join(dirname(userFile(env)), 'policies'),
      ...setting('policyPaths'),
      ...flagValues(args, '--policy'),
    ],
  ].flatMap((paths) =>
    rulesIn(paths.map((path) => resolve(projectDir, path.replace(/^~/, env.HOME ?? '~')))),
  );
  for (const words of suspectsIn(command)) {
    const part = words.join(' ');
    const rule = rules.find((each) => applies(each, part));
    if (!rule || rule.decision === 'allow') continue;
    return refusedByRule(
      command,
      rule.decision === 'deny' ? 'deny' : 'ask',
      `the rule for "${part}" from ${rule.file}`,
    );
  }

  if (setting('security', 'toolSandboxing').at(-1) !== 'true') return { wrapper: [] };
  const fix =
    'To have Prebrief inside too, use "gemini --sandbox" in place of security.toolSandboxing.';
  return refusedBySandbox('Gemini CLI', command, fix);
}

/** The rules of these policy files and folders, the highest priority first. */
function rulesIn(paths: readonly string[]): Rule[] {
  return paths
    .flatMap((path) => [path, ...folderNames(path).map((name) => join(path, name))])
    .filter((file) => file.endsWith('.toml'))
    .flatMap((file) =>
      [parse(textAt(file)).rule ?? []].flat().map((rule): Rule => ({ ...Object(rule), file })),
    )
    .sort((a, b) => Number(b.priority ?? 0) - Number(a.priority ?? 0));
}

function applies(rule: Rule, command: string): boolean {
  const { toolName = SHELL, modes, commandPrefix, commandRegex, argsPattern } = rule;
  // A rule that holds only in plan mode is ignored, because no edit is checked in that mode.
  const isForPlans = textsOf(modes).join() === 'plan';
  if (isForPlans || rule.subagent || rule.mcpName || rule.toolAnnotations) return false;
  if (!textsOf(toolName).some((name) => name === SHELL || name === '*')) return false;
  if (commandPrefix)
    return textsOf(commandPrefix).some((prefix) => fitsPattern(`${prefix} *`, command));
  const pattern = commandRegex ? `"command":"(?:${commandRegex})` : String(argsPattern ?? '');
  // Gemini CLI matches a pattern against the arguments as JSON, with a NUL around each property.
  return new RegExp(pattern).test(`{\0"command":${JSON.stringify(command)}\0}`);
}
