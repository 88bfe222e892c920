import type { ContextBlock, ProviderContext, ProviderResult, ToolCall } from '@prebrief/core';
import { digest } from '@prebrief/kit/text';
import { type IndexEntry, indexBlock } from './blocks/document-index.js';
import { type Choice, contentBlocks, pointerBlock, pointerId } from './blocks/documents.js';
import { ruleBlocks } from './blocks/rules.js';
import type { Document } from './documents/document.js';
import { Library, type Shelf } from './documents/library.js';
import type { Options } from './options.js';
import type { Rated } from './ranking/select.js';
import { type AgentMemory, openRulebook, type Rulebook } from './rules/rulebook.js';
import { touchedFiles } from './touch/files.js';

type Context = ProviderContext<Options>;

/** What an entry remembers of a session. */
interface Memory {
  /** The folder that the host was started in. */
  startDir: string;
  /** By the subagent's id. The main agent has none. */
  agents: Map<string | undefined, AgentMemory>;
  library: Library;
  /** For each agent, the documents that have to do with the files that it touched last. */
  trails: Map<string | undefined, Map<string, readonly string[]>>;
  /** The ids of the rules that are sent with a subagent's task, of which `holds` knows nothing. */
  givenWithTask: Set<string | undefined>;
}

/** The time that is left for choosing among the documents that were indexed before the deadline. */
const DEADLINE_MARGIN_MS = 600;
/** How long a tool call waits for documents to be indexed. Their globs are read in any case. */
const TOOL_WAIT_MS = 1500;
const MOST_SKIPPED_NOTES = 30;
const MOST_FILES_IN_TRAIL = 12;
/** The index's part of the budget. A subagent's leaves room for the documents that fit its task. */
const INDEX_SHARE = 0.6;
const SUBAGENT_INDEX_SHARE = 0.4;
/** The part of the budget that the index and the rules have together. Other providers need some. */
const RULES_SHARE = 0.8;
/** With fewer characters than this for each document, the index has no remarks to read them for. */
const LEAST_BUDGET_TO_READ = 20;

export async function respond(context: Context): Promise<ProviderResult> {
  const { event, options, cwd } = context;
  const memory = await context.keep(
    JSON.stringify([event.sessionId, options.dir, options.ignore]),
    (): Memory => ({
      library: Library.of(context).enter(),
      trails: new Map(),
      startDir: cwd,
      agents: new Map(),
      givenWithTask: new Set(),
    }),
    ({ library }) => library.leave(),
  );
  if (event.name === 'SessionStart' && event.source !== 'resume') memory.agents.clear();
  if (event.name === 'SessionStart' && event.source === 'clear') memory.trails.clear();

  // The blocks of a subagent's start are for an agent that has nothing yet.
  const agentId = event.name === 'SubagentStart' ? '' : event.agent?.id;
  const agent = memory.agents.get(agentId) ?? { called: new Map(), loaded: new Map() };
  memory.agents.set(agentId, agent);

  const shelf = await memory.library.look();
  const rulebook = await openRulebook(context, shelf, memory.startDir, agent);
  const { blocks, notes } = await gather(context, memory, shelf, rulebook);
  if (event.name === 'SessionStart' || shelf.unread > 0) memory.library.warmUp();

  notes.push(...shelf.skipped().slice(0, MOST_SKIPPED_NOTES));
  return { blocks, notes, problems: shelf.problems() };
}

/** Gathers the blocks of one event, with notes on why each was picked. */
async function gather(
  context: Context,
  { trails, givenWithTask }: Memory,
  shelf: Shelf,
  rulebook: Rulebook,
): Promise<{ blocks: ContextBlock[]; notes: string[] }> {
  const { event, cwd, projectDir, budget, deadline } = context;
  const blocks: ContextBlock[] = [];
  const notes: string[] = [];
  const isSubagentStart = event.name === 'SubagentStart';
  const pathNote = cwd === projectDir ? '' : `\nRelative paths start at ${projectDir}.`;
  /** Whether the documents are so few that a start or a tool call may wait for them. */
  const areFew = shelf.files.length * LEAST_BUDGET_TO_READ <= budget;

  if (event.name === 'PreToolUse') await toCall(event.tool);
  else if (event.name === 'UserPromptSubmit') await toPrompt(event.prompt);
  else await toStart();
  return { blocks, notes };

  /** The index and the rules that always apply, and for a subagent the documents for its task. */
  async function toStart(): Promise<void> {
    const documents = areFew ? await readDocuments() : rulebook.listed;
    const entries: IndexEntry[] = [
      ...documents.map((document) => ({ ...document.file, head: document.head() })),
      ...(areFew ? [] : shelf.files),
    ];
    const room = budget * (isSubagentStart ? SUBAGENT_INDEX_SHARE : INDEX_SHARE);
    const index = indexBlock(entries, room, pathNote);
    if (index)
      blocks.push(isSubagentStart ? { ...index, display: 'model', priority: 'low' } : index);
    await sendRules(documents);
    if (!isSubagentStart) return;
    for (const { id } of blocks) givenWithTask.add(id);
    if (context.declaredOn === event.name)
      await offer(await select(event.prompt, await readDocuments()), true);
  }

  async function toPrompt(prompt: string): Promise<void> {
    const documents = await readDocuments();
    rulebook.hear(prompt);
    await sendRules(documents);
    await offer(await select(prompt, documents));
  }

  /** The rules for the files that the call touches, and the documents that are about them. */
  async function toCall(call: ToolCall): Promise<void> {
    const files = touchedFiles(call, cwd);
    const documents = files.length > 0 ? await readDocuments() : [];
    const indexed = await shelf.index(documents, lateness(areFew ? TOOL_WAIT_MS : 0));
    const choices: Choice[] = [];
    for (const file of files) {
      const { path, due, listed } = await rulebook.touch(call, file, documents);
      choices.push(...listed.map((document) => ({ document })));
      if (path === undefined || indexed.length === 0) continue;
      const { relationsOf } = await import('./ranking/ties.js');
      const { related, near } = relationsOf(documents, indexed, path, projectDir);
      choices.push(...related);
      // A rule for all files, or all of one type, says nothing of the task.
      const narrow = due.flatMap(({ narrowness, document }) => (narrowness ? document.path : []));
      const trail = new Map(trails.get(event.agent?.id));
      trail.delete(file);
      trail.set(file, [...narrow, ...near]);
      trails.set(event.agent?.id, new Map([...trail].slice(-MOST_FILES_IN_TRAIL)));
    }
    await sendRules(documents);
    await offer(choices);
  }

  /** All that the index holds and the ranking chooses from. */
  async function readDocuments(): Promise<Document[]> {
    return [...(await shelf.read(lateness())), ...rulebook.listed];
  }

  async function sendRules(documents: readonly Document[]): Promise<void> {
    const largest = budget * RULES_SHARE;
    const room = largest - usedBytes();
    const rules = await ruleBlocks(rulebook.due(documents), { holds, room, largest });
    blocks.push(...rules.blocks);
    notes.push(...rules.notes);
  }

  /** Names the chosen documents that the agent doesn't know yet, or sends their text. */
  async function offer(
    choices: readonly Choice[],
    withText = context.options.includeContents,
  ): Promise<void> {
    const fresh = new Map<Document, Choice>();
    for (const choice of choices) {
      const { document, reason } = choice;
      const isKnown = (await holds(pointerId(document))) || (await holds(digest(document.body())));
      if (isKnown) notes.push(`${document.path} was already given to this agent.`);
      else if (reason) notes.push(`Picked ${document.path}: ${reason}.`);
      if (!isKnown) fresh.set(document, choice);
    }
    const chosen = [...fresh.values()];
    const offered = withText
      ? contentBlocks(chosen, budget - usedBytes(), pathNote)
      : chosen.map((choice) => pointerBlock(choice, pathNote));
    blocks.push(...offered);
  }

  async function select(prompt: string, documents: readonly Document[]): Promise<Rated[]> {
    if (prompt.trim() === '' || documents.length === 0) return [];
    const { choose, findCandidates } = await import('./ranking/select.js');
    const indexed = await shelf.index(documents, lateness());
    // A subagent that has touched nothing yet goes by the main agent's files.
    const trail = trails.get(event.agent?.id) ?? trails.get(undefined);
    const near = new Set([...(trail?.values() ?? [])].flat());
    const { picks, runnerUp } = choose(await findCandidates(indexed, prompt, near));
    notes.push(...picks.map((pick) => `Picked ${explain(pick)}`));
    if (picks.length === 0) notes.push('No document fits.');
    if (runnerUp) notes.push(`Next best, not picked: ${explain(runnerUp)}`);
    return picks;
  }

  async function holds(id: string): Promise<boolean> {
    const cameWithTask = event.agent && !isSubagentStart && givenWithTask.has(id);
    return cameWithTask || blocks.some((block) => block.id === id) || context.holds(id);
  }

  function usedBytes(): number {
    return Buffer.byteLength(JSON.stringify(blocks));
  }

  function lateness(longestMs = Number.POSITIVE_INFINITY): () => boolean {
    const margin = Math.min(DEADLINE_MARGIN_MS, (deadline - Date.now()) / 3);
    const stopAt = Math.min(deadline - margin, Date.now() + longestMs);
    return () => context.signal.aborted || Date.now() > stopAt;
  }
}

function explain({ document, fit, labels, words, isNear }: Rated): string {
  const reasons = labels.map(({ kind, text }) => `${kind} "${text}"`);
  if (words.length > 0) reasons.push(`matches ${words.slice(0, 12).join(', ')}`);
  if (isNear) reasons.push('about a file that the agent touched');
  return `${document.path} (fit ${Math.round(fit * 100)}%): ${reasons.join('; ')}.`;
}
