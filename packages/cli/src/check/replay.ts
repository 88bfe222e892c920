// Sends entries a made-up turn of edits, and turns their answers into verdicts.
import { existsSync } from 'node:fs';
import type { Failure, JsonObject, Verdict } from '@prebrief/core';
import {
  type Briefing,
  MAX_TIMEOUT_MS,
  oneLine,
  type Prepared,
  type SampleEdit,
} from '@prebrief/runtime';
import type { Project } from '../settings/project.js';

/** No model reads the result, so nothing need be cut for one. */
const BUDGET = 100_000_000;
/** Either tool could have made a change, so a matcher for one of them fits both. */
const EDIT_TOOLS = { Edit: 'Write', Write: 'Edit' };

export interface Replay {
  project: Project;
  /** The project's folder, or its place in a copy. */
  dir: string;
  base: string;
  edits: readonly SampleEdit[];
  /**
   * When every entry is to have ended, in milliseconds since the epoch. Default: each has its own
   * time.
   */
  deadline?: number;
}

/** What one entry said to each event that it heard. */
export interface Replayed {
  prepared: Prepared;
  briefings: Briefing[];
}

/** A replay has no subagents, so an entry that checks their edits checks the main agent's. */
function withoutSubagents(prepared: Prepared): Prepared {
  const { entry, provider } = prepared;
  if (entry.event !== 'SubagentStop' || !provider?.traits.tracksEdits) return prepared;
  return { ...prepared, entry: { ...entry, event: 'Stop', matcher: undefined } };
}

/**
 * Sends the entries a turn in which an agent made these edits and stopped. Returns the answers of
 * those that ran.
 */
export async function replay(entries: readonly Prepared[], setup: Replay): Promise<Replayed[]> {
  const { project, dir: cwd, base, edits, deadline = Infinity } = setup;
  const { host } = project;
  const settings = project.onDisk();
  const session = project.session(
    {
      read: () => ({ entries: [], problems: [], sharedFiles: [], budget: BUDGET }),
      userEnv: (env) => settings.userEnv(env),
    },
    cwd,
  );
  const env = project.hookEnv(settings, cwd);
  const replayed = entries.map(
    (each): Replayed => ({ prepared: withoutSubagents(each), briefings: [] }),
  );
  const send = async (payload: JsonObject, to = replayed): Promise<void> => {
    const { event, isBatch = false } = host.decode(payload, env, cwd) ?? {};
    if (!event) return;
    const batch = event.name === 'PostToolUse' ? isBatch : undefined;
    // An entry that hears single calls expects to find the file, so it hears of no deletion.
    if (batch === false && 'tool' in event && !event.tool.files.every(existsSync)) return;
    const trigger = {
      event: { ...event, base, attended: false },
      cwd,
      env,
      batch,
      aliases: EDIT_TOOLS,
    };
    await Promise.all(
      to.map(async ({ prepared, briefings }) => {
        const left = Math.max(1, deadline - Date.now());
        // A person or a build can wait longer than an agent's turn should.
        const entry = {
          ...prepared.entry,
          timeoutMs: Math.min(prepared.entry.timeoutMs ?? MAX_TIMEOUT_MS, left),
        };
        const briefing = await session.handle(trigger, [{ ...prepared, entry }]);
        if (briefing.runs.length > 0) briefings.push(briefing);
      }),
    );
  };

  for (const payload of host.sample('PostToolUse', { cwd, edits })) await send(payload);
  const onSubagents = replayed.filter(({ prepared }) => prepared.entry.event === 'SubagentStop');
  for (const payload of host.sample('SubagentStop', { cwd })) await send(payload, onSubagents);
  for (const payload of host.sample('Stop', { cwd })) await send(payload);
  return replayed.filter(({ briefings }) => briefings.length > 0);
}

export const notChecked = (summary: string, fix?: string): Verdict => ({
  outcome: 'not-checked',
  summary,
  fix,
  files: [],
});

const hasRun = ({ runs }: Briefing): boolean =>
  runs.every(({ outcome }) => outcome === 'ok' || outcome === 'empty');

/** An objection as failures: its blocks, or else its reason. */
function failuresIn({ blocks, reason, decision }: Briefing): Failure[] {
  const named = blocks
    .filter(
      ({ source, type, display, aside }) =>
        source !== 'prebrief' && type !== 'feedback_reminder' && display !== 'user' && !aside,
    )
    .map(({ summary, label, content, type }) => {
      const message = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
      return { name: summary ?? (type === 'feedback' ? message : label), message };
    });
  const denied = decision === 'deny' && reason ? [{ name: reason, message: reason }] : [];
  return [...denied, ...named].map(({ name, message }) => {
    const line = oneLine(name.trim().split('\n')[0] ?? '', 200);
    return { name: line, age: 'new', message: message.trim() === line ? undefined : message };
  });
}

/**
 * What an entry's answers come to. Its own verdicts decide; without any, an objection means that
 * something broke.
 */
export function judge(
  { prepared: { entry, provider }, briefings }: Replayed,
  files: readonly string[],
): Verdict[] {
  const given = briefings.findLast(({ verdicts }) => verdicts.length > 0);
  if (given && given === briefings.at(-1)) return given.verdicts;

  const unchecked = briefings
    .filter((briefing) => !hasRun(briefing))
    .flatMap(({ runs }) => runs.filter(({ outcome }) => outcome !== 'paused'))
    .map(({ notes }) =>
      notChecked(notes[0] ?? `${entry.name} failed.`, `See ${entry.location} in ${entry.file}.`),
    );
  if (given) return [...given.verdicts, ...unchecked];

  // A guard that failed denies too, which says nothing of the changes.
  const objections = briefings.filter(
    (each) =>
      each.decision === 'continue_with_feedback' ||
      (each.decision === 'deny' && (hasRun(each) || entry.onFailure !== 'block')),
  );
  const failures = objections.flatMap(failuresIn);
  const hasOnlyAsides =
    failures.length === 0 && objections.some(({ blocks }) => blocks.some(({ aside }) => aside));
  if (objections.length > 0 && !hasOnlyAsides)
    return [{ outcome: 'failed', summary: `${entry.name} objects`, files, failures }, ...unchecked];
  // If a provider that tracks edits gives no verdict, none of the files was one that it checks.
  if (unchecked.length > 0 || provider?.traits.tracksEdits) return unchecked;
  return [{ outcome: 'passed', summary: `${entry.name} has no objection`, files }];
}

/** Something new that broke outweighs something that could not be checked. */
export function outcomeOf(verdicts: readonly Verdict[]): Verdict['outcome'] {
  const has = ({ failures = [] }: Verdict, age: Failure['age']): boolean =>
    failures.some((each) => each.age === age);
  const isBroken = (verdict: Verdict): boolean =>
    has(verdict, 'new') || (verdict.outcome === 'failed' && !has(verdict, 'unknown'));
  const isUnsure = (verdict: Verdict): boolean =>
    verdict.outcome === 'not-checked' || has(verdict, 'unknown');
  if (verdicts.some(isBroken)) return 'failed';
  return verdicts.some(isUnsure) ? 'not-checked' : 'passed';
}
