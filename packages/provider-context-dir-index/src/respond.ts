import { join } from 'node:path';
import type { CheckContext, Finding, ProviderContext, ProviderResult, ToolCall } from '@prebrief/core';
import { contentBlocks, contentsId, type Delivery, indexBlock, pointerBlock, pointerId } from './blocks.js';
import { Library, type Shelf } from './library.js';
import { DEFAULT_DIR, type Options } from './options.js';
import type { Scan } from './scan.js';
import type { Rated } from './select.js';

type Context = ProviderContext<Options>;

/** Left for choosing among the documents that were indexed in time. */
const DEADLINE_MARGIN_MS = 600;
const MOST_NOTES = 30;
/** More would leave each only a scrap of the budget. The others come with the next call that matches them. */
const MOST_PER_TOOL_CALL = 6;

export async function respond(context: Context): Promise<ProviderResult> {
  const { event, projectDir } = context;
  const dirs = dirsOf(context);
  const library = await context.keep(
    JSON.stringify([projectDir, dirs]),
    () => new Library(projectDir, dirs),
    (kept) => kept.close(),
  );
  const shelf = await library.look();
  let result: ProviderResult = {};
  if (event.name === 'SessionStart') {
    result = { blocks: indexBlock(shelf, context.budget, baseOf(context)) };
    library.warmUp();
  } else if (event.name === 'UserPromptSubmit') result = await forPrompt(shelf, event.prompt, context);
  else if (event.name === 'SubagentStart') result = await forSubagent(shelf, event.prompt, context);
  else if (event.name === 'PreToolUse') result = await forTool(shelf, event.tool, context);
  if (shelf.unread > 0) library.warmUp();

  // The default folder may be missing: one user setting can serve projects with and without it.
  const { unusable } = shelf.scan;
  const quiet = unusable.filter(({ dir, isMissing }) => isMissing && dir === DEFAULT_DIR);
  const problems = [...unusable.filter((each) => !quiet.includes(each)).map(findingOf), ...shelf.misencoded()];
  const skipped = shelf.skipped();
  const more = skipped.length > MOST_NOTES ? [`Skipped ${skipped.length - MOST_NOTES} more.`] : [];
  return {
    ...result,
    problems,
    notes: [
      ...(result.notes ?? []),
      ...quiet.map((each) => findingOf(each).message),
      ...skipped.slice(0, MOST_NOTES),
      ...more,
    ],
  };
}

export async function check(context: CheckContext<Options>): Promise<Finding[]> {
  const shelf = await new Library(context.projectDir, dirsOf(context)).look();
  const { roots, files, unusable } = shelf.scan;
  for (const file of files) shelf.open(file)?.text();
  const empty = files.length > 0 ? [] : roots;
  return [
    ...unusable.map(findingOf),
    ...shelf.misencoded(),
    ...empty.map(({ shown }) => ({
      code: 'context-dir-empty',
      message: `The context directory ${shown || './'} has no .md or .mdc files.`,
      fix: 'Add documents to it, or set "dir" to the folder that has them.',
    })),
  ];
}

async function forPrompt(shelf: Shelf, prompt: string, context: Context): Promise<ProviderResult> {
  const { picks, notes } = await select(shelf, prompt, context);
  const fresh: Rated[] = [];
  for (const pick of picks) {
    const ids = [pointerId(pick.document), contentsId(pick.document)];
    if ((await Promise.all(ids.map((id) => context.holds(id)))).includes(true)) {
      notes.push(`${pick.document.path} was already given to this agent.`);
    } else fresh.push(pick);
  }
  const blocks = context.options.includeContents
    ? contentBlocks(fresh, context.budget, baseOf(context))
    : fresh.map((pick) => pointerBlock(pick, baseOf(context)));
  return { blocks, notes };
}

async function forSubagent(shelf: Shelf, task: string, context: Context): Promise<ProviderResult> {
  const { picks, notes } = await select(shelf, task, context);
  const contents = contentBlocks(picks, context.budget, baseOf(context));
  if (contents.length > 0) return { blocks: contents, notes };
  const index = indexBlock(shelf, context.budget, baseOf(context));
  return { blocks: index.map((block) => ({ ...block, display: 'model' })), notes };
}

async function forTool(shelf: Shelf, tool: ToolCall, context: Context): Promise<ProviderResult> {
  if (tool.files.length === 0) return {};
  const scoped = (await shelf.read('head', lateness(context))).filter((document) => document.head().globs.length > 0);
  if (scoped.length === 0) return {};
  const { matchingGlob, relativePaths } = await import('./globs.js');
  const paths = tool.files.flatMap((file) => relativePaths(file, context.projectDir, context.cwd));
  const deliveries: Delivery[] = [];
  const notes: string[] = [];
  for (const document of scoped) {
    if (deliveries.length === MOST_PER_TOOL_CALL) break;
    const others = paths.filter((path) => path !== document.path);
    const glob = others.map((path) => matchingGlob(document.head().globs, path)).find(Boolean);
    if (glob === undefined || (await context.holds(contentsId(document)))) continue;
    deliveries.push({ document, passages: [] });
    notes.push(`Picked ${document.path}: the file matches ${glob}.`);
  }
  return { blocks: contentBlocks(deliveries, context.budget, baseOf(context)), notes };
}

async function select(shelf: Shelf, prompt: string, context: Context): Promise<{ picks: Rated[]; notes: string[] }> {
  if (prompt.trim() === '' || shelf.scan.files.length === 0) return { picks: [], notes: [] };
  const { choose, findCandidates } = await import('./select.js');
  const { picks, runnerUp } = choose(await findCandidates(await shelf.read('profile', lateness(context)), prompt));
  const notes = picks.map((pick) => `Picked ${explain(pick)}`);
  if (picks.length === 0) notes.push('No document fits.');
  if (runnerUp) notes.push(`Next best, not picked: ${explain(runnerUp)}`);
  return { picks, notes };
}

function explain({ document, fit, labels, words }: Rated): string {
  const reasons = labels.map(({ kind, text }) => `${kind} "${text}"`);
  if (words.length > 0) reasons.push(`matches ${words.slice(0, 12).join(', ')}`);
  return `${document.path} (fit ${Math.round(fit * 100)}%): ${reasons.join('; ')}.`;
}

function lateness({ deadline, signal }: Context): () => boolean {
  const stopAt = deadline - Math.min(DEADLINE_MARGIN_MS, (deadline - Date.now()) / 3);
  return () => signal.aborted || Date.now() > stopAt;
}

function dirsOf({ options, env }: CheckContext<Options>): string[] {
  const home = env.HOME ?? env.USERPROFILE;
  return [options.dir].flat().map((dir) => (home && /^~[/\\]/.test(dir) ? join(home, dir.slice(2)) : dir));
}

const baseOf = ({ cwd, projectDir }: Context): string | undefined => (cwd === projectDir ? undefined : projectDir);

const findingOf = ({ dir, why, isMissing }: Scan['unusable'][number]): Finding => ({
  code: 'context-dir-unusable',
  message: `The context directory ${dir} ${why}.`,
  fix: isMissing ? 'Create it, or correct "dir".' : 'Set "dir" to the real path of a folder that you can read.',
});
