import { defineProvider } from '@prebrief/core';
import { checkGitHub, rankRemotes } from '@prebrief/github';
import { openRepository, readRemotes } from '@prebrief/kit/git';
import { beforeDeadline } from '@prebrief/kit/http';
import * as z from 'zod';
import { statusBlock } from './block.js';
import { readCheckout, relationTo } from './branch.js';
import { Watch } from './watch.js';

export default defineProvider({
  name: 'ciStatus',
  description: "The branch's pull request, its reviews and its checks on GitHub.",
  events: ['SessionStart', 'UserPromptSubmit', 'SubagentStart'],
  companions: { SessionStart: ['UserPromptSubmit'] },
  options: z.strictObject({
    refreshSeconds: z.number().min(1).max(86_400).default(60).describe('How often to ask GitHub, in the background.'),
  }),
  async provide(context) {
    const checkout = await readCheckout(context);
    if (!checkout) return { notes: ['There is no branch with a commit here.'] };
    const watch = await context.keep(
      checkout.repository.root,
      () => new Watch(context),
      (each) => each.close(),
    );
    const run = context.event.name === 'SessionStart' ? beforeDeadline(context) : undefined;
    const reading = await watch.read(context, checkout, run);
    if (!reading) return { notes: ['GitHub is being asked in the background; a later event gets the answer.'] };
    const { status, problem, note } = reading;
    return {
      blocks: status ? [statusBlock(status, await relationTo(checkout, status.checks.sha))] : [],
      problems: problem ? [problem] : [],
      notes: note ? [note] : [],
    };
  },
  async check(context) {
    const repository = await openRepository(context);
    return checkGitHub(rankRemotes(repository ? await readRemotes(repository) : []), context);
  },
});
