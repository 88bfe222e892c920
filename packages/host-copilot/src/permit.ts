// Decides whether Prebrief may run a command under Copilot CLI's rules. That host takes its deny
// rules from flags. See `copilot help permissions` and `copilot help sandbox`.
import { join } from 'node:path';
import type { Permit } from '@prebrief/core';
import {
  flagValues,
  type HostProcess,
  refusedByRule,
  refusedBySandbox,
  ruleCovers,
  valueAt,
} from '@prebrief/host-kit';
import type { PermitRequest } from '@prebrief/runtime';
import { homeOf } from './locator.js';

/** The host's settings files in a project. */
export const SETTINGS = ['.github/copilot/settings.json', '.github/copilot/settings.local.json'];

export async function permit(
  { command, projectDir, env }: PermitRequest,
  host?: HostProcess,
): Promise<Permit> {
  const args = host?.args ?? [];
  // A rule names a command, whatever its arguments are.
  const covers = (rule: string): boolean =>
    ruleCovers(rule.replace(':*)', ')'), 'shell', command, ' *');
  const rule = flagValues(args, '--deny-tool').find(covers);
  if (rule) return refusedByRule(command, 'deny', `${rule} from --deny-tool`);
  if (flagValues(args, '--excluded-tools').includes('bash'))
    return refusedByRule(command, 'deny', 'bash from --excluded-tools');

  const files = [
    join(homeOf(env), 'settings.json'),
    ...SETTINGS.map((name) => join(projectDir, name)),
  ];
  const isOnInSettings = files.some((file) => valueAt(file, 'sandbox', 'enabled') === true);
  if (!isOnInSettings && !args.includes('--sandbox')) return { wrapper: [] };
  return refusedBySandbox('Copilot CLI', command, 'To turn the sandbox off, use /sandbox disable.');
}
