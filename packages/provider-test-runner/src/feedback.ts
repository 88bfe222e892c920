import type { ContextBlock, Problem, ProviderContext, ProviderEvent, ProviderResult } from '@prebrief/core';
import { failureBlocks } from './blocks.js';
import { MAIN } from './changes.js';
import { languageOf } from './detection.js';
import type { Options } from './options.js';
import { type News, runBaseline, runRelated } from './run.js';
import { isFirstTime, openSession } from './session.js';

export async function giveFeedback(context: ProviderContext<Options>): Promise<ProviderResult> {
  const { event, declaredOn, options, budget } = context;
  const session = await openSession(context);
  const { bench, changes, scoreboard } = session;
  const agent = event.agent?.id ?? MAIN;
  const news: News = { blocks: [], findings: [], notes: [] };
  const warnings: Problem[] = [];
  const onGitError = (error: unknown): void => {
    const reason = error instanceof Error ? error.message : String(error);
    warnings.push({ message: `testRunner cannot see which files commands change. ${reason}` });
  };

  if (event.name === 'UserPromptSubmit') {
    if (!event.automated) scoreboard.age();
    const byUser = await changes.startTurn(context).catch(onGitError);
    if (byUser?.some(languageOf)) scoreboard.doubt();
    if (options.baseline && isFirstTime(session, 'baseline')) await runBaseline(context, session);
  } else if (event.name === 'PostToolUse' && (agent !== MAIN || declaredOn !== 'SubagentStop')) {
    const files = changes.record(agent, event.tools);
    if (files.length > 0) bench.interrupt();
    if (files.length > 0 && declaredOn === 'PostToolUse') {
      await bench.inTurn(() => runRelated(files, agent, context, session, news));
    }
  } else if (event.name === 'Stop' || event.name === 'SubagentStop') {
    if (agent === MAIN) scoreboard.handOver();
    const files = await changes.atStop(agent, context, onGitError);
    if (files.length > 0) {
      bench.interrupt();
      await bench.inTurn(() => runRelated(changes.untested(files), agent, context, session, news));
      // What the tests themselves wrote is no reason to run them at the next stop.
      if (agent === MAIN) await changes.settle(context).catch(onGitError);
    }
    scoreboard.handOver(agent);
    news.blocks = news.blocks.flatMap((block) => atStop(block, event));
  }

  const failures = failureBlocks(scoreboard.standing(agent), budget);
  const blocks = [...failures, ...news.blocks];
  // A runner that is missing in one package must not cost the verdicts of another.
  const outcome = blocks.length + news.notes.length === 0 ? 'misconfigured' : undefined;
  return {
    blocks,
    decision: failures.length > 0 ? 'continue_with_feedback' : 'continue',
    problems: [
      ...news.findings.map(({ message, fix }): Problem => ({ message: `${message} ${fix}`, outcome })),
      ...warnings,
    ],
    notes: [...session.backlog.splice(0), ...news.notes],
  };
}

/** Whatever reaches the model at a stop makes the turn go on, which only a first time-out is worth. */
function atStop(block: ContextBlock, { continued }: ProviderEvent<'Stop' | 'SubagentStop'>): ContextBlock[] {
  if (block.type === 'test_timeout' && !continued) return [block];
  return block.display === 'both' ? [{ ...block, display: 'user' }] : [];
}
