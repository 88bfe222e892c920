import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineProvider, type ProviderContext } from '@prebrief/core';
import { MAIN_AGENT, trackEdits } from '@prebrief/kit/edits';
import { realPath } from '@prebrief/kit/paths';
import { Briefing } from './briefing.js';
import { Imports } from './imports.js';
import { Judge } from './judge.js';
import { options } from './options.js';
import { checkTools } from './prerequisites.js';
import { Review, type Shared, unrelatedIn } from './review.js';
import { CompilerThreads } from './typescript/threads.js';
import { verdictsOf } from './verdicts.js';

interface EntryTurn {
  id: number;
  review: Review;
  /** By agent. */
  briefings: Map<string, Briefing>;
}

function sharedOf({ keep }: Pick<ProviderContext, 'keep'>): Promise<Shared> {
  const create = () => {
    // Named like the copies of a tree, it is removed with them if this process is killed.
    const scratch = mkdtempSync(join(tmpdir(), `prebrief-copy-${process.pid}-caches-`));
    return { scratch, judge: new Judge(scratch), imports: new Imports(), threads: new CompilerThreads() };
  };
  return keep('shared', create, async ({ scratch, threads }) => {
    await threads.close();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  });
}

export default defineProvider({
  name: 'diagnostics',
  description: 'The lint and type errors that an edit introduced.',
  events: ['PostToolUse', 'Stop', 'SubagentStop'],
  options,
  timeoutMs: 120_000,
  batch: true,
  tracksEdits: true,
  companions: { PostToolUse: ['Stop', 'SubagentStop'] },
  check: checkTools,
  async provide(context) {
    const { event, declaredOn, keep } = context;
    const [turn, shared] = [await trackEdits(context), await sharedOf(context)];
    shared.judge.hear(turn.id, event);
    const entry = await keep<{ turn?: EntryTurn }>(JSON.stringify([declaredOn, context.options]), () => ({}));
    const last = event.name === 'UserPromptSubmit' ? entry.turn?.briefings.get(MAIN_AGENT) : undefined;
    const leftOver = last?.leftOver.splice(0) ?? [];
    if (entry.turn?.id !== turn.id) entry.turn = { id: turn.id, review: new Review(shared), briefings: new Map() };
    const { review, briefings } = entry.turn;
    const agent = event.agent?.id ?? MAIN_AGENT;
    const briefing = briefings.get(agent) ?? new Briefing(turn.id);
    briefings.set(agent, briefing);

    const stopping = event.name === 'Stop' || event.name === 'SubagentStop';
    const isOwnEvent = event.name === declaredOn || (stopping && declaredOn === 'PostToolUse');
    const result = await turn.check({
      subject: 'the lint and type checks',
      waitMs: context.options.waitMs,
      // Under `prebrief check`, the stop follows at once.
      isDue: isOwnEvent && (stopping || !event.base),
      unrelated: (tree) => unrelatedIn(tree, context.options),
      standing: () => briefing.standing(context.options),
      async run({ turnId, trees, env, signal, deadline, confirm, markChecked }) {
        if (turnId !== turn.id) return {};
        const limits = { env, signal, deadline };
        const checks = trees.map((tree) => review.check(tree, agent, stopping, context.options, limits));
        const judgements = (await Promise.all(checks)).flat();
        await confirm();
        if (!judgements.some(({ gap }) => gap?.code === 'checker-late')) markChecked();
        const verdicts = verdictsOf(judgements, realPath(context.projectDir));
        return { ...briefing.answer(judgements, stopping, context), verdicts };
      },
    });
    return leftOver.length > 0 && !result.blocks?.length ? { ...result, blocks: leftOver } : result;
  },
});
