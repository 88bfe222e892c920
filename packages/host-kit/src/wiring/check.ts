// What `doctor` checks in every host: the wiring, and what entries lose where a host can do less.
import {
  asFinding,
  type Capabilities,
  canDeny,
  type Diagnosis,
  finding,
  type Host,
  isDisabled,
  matcherNames,
  note,
  ok,
  orElse,
  type Prepared,
  type ProjectDraft,
  type Scope,
} from '@prebrief/runtime';
import { areOnDisk, ignoredScript, scriptFiles } from './generated.js';
import type { Hook } from './hook-file.js';

/** A host's file that has hooks of Prebrief's. */
export interface WiredFile {
  label: string;
  scope: Scope;
  /** Only Prebrief's hooks. */
  hooks: Hook[];
  /** Whether they are worded as `init` would write them now. */
  isCurrent: boolean;
}

/** The wordings of 1.1.0 and 1.0.0 for Claude Code, and that of 1.1.0 for the other hosts. */
const EARLIER_LINE =
  /^(PREBRIEF_OUTPUT=\d+ )?\/bin\/sh "[^"]*\/prebrief\/hook\.sh" [A-Z]|p=prebrief;.*exec "\$p" hook|type node .*PREBRIEF_HOST=/;

/** Whether an earlier release wrote this hook. It still works, and `init` replaces it. */
export const isEarlierLine = (command: string): boolean => EARLIER_LINE.test(command);

/** Gives the command that wires a scope. Without `host`, it wires the hosts that are in use. */
export const initCommand = (cli: string, scope: Scope, host?: string): string =>
  `${cli} init --yes${host ? ` --host ${host}` : ''}${scope === 'user' ? ' --user' : ''}`;

/** Gives the first thing that is wrong with a file's hooks, or with the script that they start. */
export function checkWiredFile(project: ProjectDraft, file: WiredFile, host?: string): Diagnosis[] {
  const { label, scope, hooks, isCurrent } = file;
  const place = { file: label, init: initCommand(project.cli, scope, host) };
  if (hooks.some(({ command }) => isEarlierLine(command))) return [note('wiring-earlier', place)];
  if (!isCurrent) return [finding('wiring-stale', place)];
  const [script] = scriptFiles(project, scope);
  if (script && !areOnDisk([script])) return [finding('launcher-outdated', place)];
  return scope === 'project' ? ignoredScript(project, label).map(asFinding) : [];
}

/** Adds what keeps any wiring from working, and says where the wiring is if nothing is wrong. */
export function wiringReport(
  findings: Diagnosis[],
  isReachable: boolean,
  good: string,
): Diagnosis[] {
  if (!isReachable) findings.push(finding('wiring-unreachable', {}));
  if (isDisabled(process.env)) findings.push(finding('prebrief-disabled', {}));
  return orElse(findings, good);
}

/** Says what an entry does differently in a host, as the ends of sentences about the entry. */
function lossesOf({ entry, provider }: Prepared, can: Capabilities): string[] {
  const { event, matcher = '', options } = entry;
  if (can.events?.includes(event) === false)
    return [`never runs, because no ${event} event reaches it`];
  const tools = event.includes('Tool') ? matcherNames(matcher) : undefined;
  if (tools?.every((name) => !name.startsWith('mcp__') && can.tools?.includes(name) === false))
    return [`never runs, because there is no ${tools.join(' or ')} tool`];

  // A guard whose entry states its answer can give no other answer.
  const stated = provider?.traits.hasConcerns
    ? ['deny', 'ask', 'choices', 'warn'].find((key) => key in options)
    : undefined;
  const mayOfferChoices = stated ? stated === 'choices' : canDeny(entry, provider?.traits);
  const mayGiveContext = stated !== 'deny' && stated !== 'ask';
  const losses: string[] = [];
  if (event === 'PreToolUse' && !can.ask && (stated === 'ask' || mayOfferChoices))
    losses.push('denies a call where it would ask about it');
  if (event === 'UserPromptSubmit' && !can.dialogs && mayOfferChoices)
    losses.push('lists any choices, and takes a number as the next prompt');
  if (mayGiveContext && can.dropsContextOn?.includes(event))
    losses.push('gives any context after the call, not before');
  return losses;
}

export function checkEntries(host: Host, prepared: readonly Prepared[]): Diagnosis[] {
  const notes = prepared.flatMap((each) => {
    const entry = `${each.entry.provider} on ${each.entry.event}`;
    const losses = lossesOf(each, host.capabilities('command'));
    return losses.map((loss) => note('entry-degraded', { host: host.title, entry, loss }));
  });
  const isAllWell = notes.length === 0 && prepared.length > 0;
  return isAllWell ? [ok(`No entry loses anything in ${host.title}.`)] : notes;
}
