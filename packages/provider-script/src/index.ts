import { defineProvider, type HookEventName } from '@prebrief/core';
import { messageOf } from '@prebrief/kit/text';
import { clip, Flaws, oneLine } from './flaws.js';
import { interpret } from './interpret.js';
import { type Options, options } from './options.js';
import { findObstacle, nameOf, planLaunch, runScript } from './run.js';
import { expectedOutput } from './schema.js';

export default defineProvider<Options, HookEventName>({
  name: 'script',
  description:
    'Runs a hook script in any language, with blocks, feedback, choices, images and state.',
  options,
  timeoutMs: 60_000,
  rawPayload: true,
  sideEffects: true,
  guards: true,

  async provide(context) {
    const { event, state } = context;
    const flaws = new Flaws();
    const run = await runScript(context, flaws);
    const { result, increments } = interpret(run, event.name, flaws, context.options.repair);
    for (const [key, by] of increments) {
      // A throw would take the script's decision with it.
      await state.increment(key, by).catch((error: unknown) => {
        flaws.fail(`could not count "${oneLine(key, 60)}" (${oneLine(messageOf(error), 200)})`);
      });
    }
    const problems = flaws.disclose(run.script, () => ({
      script: run.script,
      event: event.name,
      received: {
        exitCode: run.exitCode,
        stdout: clip(run.stdout, 1000),
        stderr: clip(run.stderr, 1000),
      },
      expected: expectedOutput(event.name),
    }));
    return { ...result, problems };
  },

  check(context) {
    const { script } = planLaunch(context);
    const obstacle = script && findObstacle(script);
    if (!obstacle) return [];
    const message = `Hook ${nameOf(context.options)} can't be run: ${obstacle.message}.`;
    return [{ code: 'script-not-run', message, fix: obstacle.fix }];
  },
});
