// Decides whether Prebrief may run a command under Claude Code's rules. That host has no command
// that judges a call or enters its sandbox, so this reads its settings.
import type { Permit } from '@prebrief/core';
import {
  argumentsOf,
  commandsIn,
  fitsPattern,
  flagValues,
  hostPidOf,
  refusedByRule,
  refusedBySandbox,
  ruleCovers,
  textsOf,
} from '@prebrief/host-kit';
import { objectOr, type PermitRequest, type SettingsFile } from '@prebrief/runtime';

const sandboxesIn = (files: readonly SettingsFile[]) =>
  files.map(({ value }) => objectOr(value.sandbox));

export const isSandboxed = (files: readonly SettingsFile[]): boolean =>
  sandboxesIn(files).findLast(({ enabled }) => enabled !== undefined)?.enabled === true;

export async function permit({ command, env, files }: PermitRequest): Promise<Permit> {
  const covers = (rule: string): boolean => ruleCovers(rule, 'Bash', command);
  const args = argumentsOf(hostPidOf(env));
  const flag = flagValues(args, '--disallowedTools', '--disallowed-tools').find(covers);
  if (flag) return refusedByRule(command, 'deny', `${flag} from --disallowedTools`);
  for (const decision of ['deny', 'ask'] as const) {
    for (const { file, value } of files) {
      const rule = textsOf(objectOr(value.permissions)[decision]).find(covers);
      if (rule)
        return refusedByRule(command, decision, `${rule} from permissions.${decision} in ${file}`);
    }
  }

  if (!isSandboxed(files)) return { wrapper: [] };
  const excluded = sandboxesIn(files).flatMap(({ excludedCommands }) => textsOf(excludedCommands));
  const confined = commandsIn(command)
    .map((words) => words.join(' '))
    .filter((part) => !excluded.some((pattern) => fitsPattern(pattern, part)));
  if (confined.length === 0) return { wrapper: [] };
  const patterns = confined.map((part) => `"${part} *"`).join(' and ');
  const fix = `To allow it outside, add ${patterns} to sandbox.excludedCommands in .claude/settings.local.json.`;
  return refusedBySandbox('Claude Code', command, fix);
}
