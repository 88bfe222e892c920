// Turns what the steps of the pipeline have come to into one briefing, with the user's lines.
import type { AnyEvent, JsonObject, StampedBlock } from '@prebrief/core';
import { type KnownProblem, problemJson } from '../problems/problem.js';
import { joinLines, listWithin, oneLine, plain, textOf } from '../text.js';
import { type Ruling, rewriteInput, strictest } from './decide.js';
import { type Delivery, type Fate, omissionsIn } from './deliver.js';
import type { Redact } from './redact.js';
import { inert } from './render-model.js';
import type { Block, Briefing, Run, RunReport } from './types.js';

/** What the steps of the pipeline have come to. */
interface Steps {
  event: AnyEvent;
  runs: readonly Run[];
  rulings: readonly Ruling[];
  delivery: Delivery;
  problems?: KnownProblem[];
  receipt?: string;
  hostOutput?: JsonObject;
}

const MAX_TEXT = 9000;
const MAX_NOTES = 100;

export function compose(steps: Steps, agentName: string, redact: Redact): Briefing {
  const { event, runs, rulings, delivery, problems = [] } = steps;
  const { decision, reason } = strictest(rulings);
  // At a stop, hosts show the user all that the model gets, so a summary would say it twice.
  const fates = delivery.fates.filter(({ text }) => !(text && 'continued' in event));
  const userLines = new Set([
    steps.receipt,
    ...renderForUser(fates, agentName),
    ...rulings.map(({ userLine = '' }) => plain(userLine, MAX_TEXT)),
    ...problems.map(problemLine),
  ]);
  return {
    decision,
    reason: reason && inert(plain(reason, MAX_TEXT)),
    model: delivery.parts.join('\n'),
    parts: delivery.parts,
    user: plain(joinLines(...userLines), MAX_TEXT),
    blocks: delivery.fates.flatMap(({ sent }) => (sent ? withoutInternals(sent) : [])),
    deniedOn: rulings.flatMap((each) => (each.decision === 'deny' ? each.entry.event : [])),
    updatedInput: rewriteInput(runs, event),
    hostOutput: steps.hostOutput ?? {},
    problems,
    verdicts: runs.flatMap(({ result }) => result.verdicts ?? []),
    runs: runs.map((run) => reportOf(run, redact)),
    omissions: omissionsIn(delivery.fates),
  };
}

/**
 * One line that sums up what the model was told and what didn't fit. After it come the blocks that
 * are for the user alone, and the texts that are for both and have no summary.
 */
function renderForUser(fates: readonly Fate[], agentName: string): string[] {
  const summaries: string[] = [];
  const cuts: string[] = [];
  const ownLines: string[] = [];
  for (const { block, sent, why } of fates) {
    if (why && why !== 'unchanged') cuts.push(oneLine(block.label, 60));
    if (!sent || sent.display === 'model') continue;
    const { summary, label, content, display } = sent;
    const isText = typeof content === 'string';
    if (display === 'both' && (summary !== undefined || !isText))
      summaries.push(oneLine(summary ?? label, 200).replace(/\.$/, ''));
    else if (summary !== undefined) ownLines.push(oneLine(summary, 500));
    else ownLines.push(plain(isText ? content : `${label}: ${JSON.stringify(content)}`, 2000));
  }
  const sentences = [
    summaries.length > 0 && `Briefing ${agentName}: ${listWithin(summaries, 240)}`,
    cuts.length > 0 && `Cut to fit ${agentName}'s briefing: ${listWithin(cuts, 40)}`,
  ].flatMap((sentence) => (sentence ? sentence.replace(/[^!?…]$/u, '$&.') : []));
  return [sentences.join(' '), ...ownLines];
}

export const problemLine = ({ line }: KnownProblem): string => `Prebrief: ${oneLine(line, 1200)}`;

function withoutInternals(block: Block): StampedBlock {
  const { owner, entryKey, repeat, verbatim, inherited, delivered, ref, ...rest } = block;
  return rest;
}

function reportOf(run: Run, redact: Redact): RunReport {
  const { entry, result, problems } = run;
  const shorten = (text: string): string => oneLine(text, 1200);
  const notes = [...problems.map(({ line }) => line), ...(result.notes ?? [])];
  return {
    provider: entry.provider,
    name: redact(entry.name),
    location: `${entry.file}: ${entry.location}`,
    outcome: run.outcome,
    decision: result.decision === 'deny' || result.decision === 'ask' ? result.decision : undefined,
    pushed: run.pushed,
    ms: Math.round(run.ms * 10) / 10,
    size: (result.blocks ?? []).reduce((sum, { content }) => sum + textOf(content).length, 0),
    problems: problems.slice(0, MAX_NOTES).map((problem) => problemJson(problem, shorten)),
    notes: notes.slice(0, MAX_NOTES).map(shorten),
  };
}
