import { existsSync } from 'node:fs';
import type { Choice, JsonObject, ProviderEvent } from '@prebrief/core';
import {
  type Briefing,
  type Environment,
  mergeHostOutput,
  type Prepared,
  type ProviderSource,
  Session,
  SettingsStore,
  strictest,
  type Trigger,
} from '@prebrief/runtime';
import { eventOf, subagentStartOf } from './events.js';
import { choiceFor, DROPPED_MESSAGE, type HeldPrompt, holdingMessage, resumedPrompt } from './held-prompt.js';
import { CAPACITY, takesContextAtStop } from './host.js';
import { Images } from './images.js';
import { type HookOutput, hookOutputOf, joinLines } from './output.js';
import { PrivateFiles } from './private-files.js';
import { afterSetback, type Setback, setbackProblem } from './setback.js';
import { hostLoads } from './setting-sources.js';
import { settingsPlaces } from './settings-places.js';
import { TOOL_ALIASES, textOf } from './tools.js';
import { matcherFindings } from './wiring/lint.js';
import { missingWiringProblem } from './wiring/needs.js';

export type DoorName = 'mod' | 'command';

/** How a payload arrived. */
export interface Arrival extends Pick<Trigger, 'signal' | 'ask'> {
  door: DoorName;
  env: Environment;
  attended: boolean;
  setback?: Setback;
}

export interface ConversationSetup {
  projectDir: string;
  sessionId: string;
  env: Environment;
  providers: ProviderSource;
  /** How the user runs Prebrief, such as `npx prebrief`. */
  cli: string;
  /** Hears of every event that went through the pipeline. */
  observe?(event: ProviderEvent, briefing: Briefing, door: DoorName): void;
}

type Brief = (event: ProviderEvent, extra?: Partial<Trigger>) => Promise<Briefing>;

/** One Claude Code session: hook payloads in, hook output out. */
export class Conversation {
  readonly settings: SettingsStore;
  readonly session: Session;
  readonly files: PrivateFiles;
  #held: HeldPrompt | undefined;

  constructor(readonly setup: ConversationSetup) {
    const { projectDir, sessionId, env, providers } = setup;
    const loads = hostLoads(env);
    this.settings = new SettingsStore(settingsPlaces(projectDir, env).filter(({ scope }) => loads(scope)));
    this.session = new Session({ projectDir, settings: this.settings, providers });
    this.files = new PrivateFiles(projectDir, sessionId);
  }

  /** `prepend` is for a door that can rewrite the prompt. */
  async handle(payload: JsonObject, arrival: Arrival): Promise<{ output: HookOutput; prepend?: string }> {
    const { door, setback, signal, ask } = arrival;
    if (setback) this.session.report(setbackProblem(setback));
    const named = textOf(payload.cwd);
    const cwd = named && existsSync(named) ? named : this.setup.projectDir;
    const event = eventOf(payload, cwd, arrival.attended);
    if (!event) return { output: {} };

    const hookName = String(payload.hook_event_name);
    const prepared = await this.session.prepare(event.name);
    if (event.name === 'SessionStart' || event.name === 'UserPromptSubmit') this.#checkSetup(prepared, door);
    const env = { ...arrival.env, CLAUDE_PROJECT_DIR: arrival.env.CLAUDE_PROJECT_DIR ?? this.setup.projectDir };
    const images = new Images(payload, this.files);
    const brief: Brief = async (each, extra) => {
      const trigger: Trigger = {
        event: each,
        cwd,
        env,
        signal,
        ask,
        aliases: TOOL_ALIASES,
        capacity: CAPACITY[door],
        batch: each.name === 'PostToolUse' ? hookName === 'PostToolBatch' : undefined,
        placeImage: (image, hostOutput) => images.place(image, hostOutput),
        ...extra,
      };
      const briefing = await this.session.handle(trigger, afterSetback(prepared, setback, each.name));
      this.setup.observe?.(each, briefing, door);
      return briefing;
    };

    const briefing =
      event.name === 'UserPromptSubmit' && !ask
        ? await this.#holdOrResume(event, brief)
        : await withSubagent(event, brief);
    const hostOutput = mergeHostOutput(briefing.hostOutput, images.inline ?? {});
    return {
      output: hookOutputOf(hookName, { ...briefing, hostOutput }, takesContextAtStop(env)),
      prepend: briefing.prepend,
    };
  }

  async close(): Promise<void> {
    await this.session.close();
    this.files.remove();
  }

  #checkSetup(prepared: readonly Prepared[], door: DoorName): void {
    for (const { message, fix } of matcherFindings(prepared.map(({ entry }) => entry)))
      this.session.report({ message: `${message} ${fix}` });
    const problem = door === 'command' && missingWiringProblem(prepared, this.settings.files, this.setup.cli);
    if (problem) this.session.report(problem);
  }

  /** Without dialogs, a question holds the prompt, and the next prompt is its answer. */
  async #holdOrResume(typed: ProviderEvent<'UserPromptSubmit'>, brief: Brief): Promise<Briefing> {
    if (typed.automated) return brief(typed);
    const held = this.#held;
    this.#held = undefined;
    const choice = held && choiceFor(typed.prompt, held);
    const answers = new Map<string, Choice>(choice ? [...held.answers, [held.asker, choice]] : []);
    const payload = choice ? held.payload : (typed.raw ?? {});
    const prompt = textOf(payload.prompt) ?? '';

    // The user's own words come first; the providers share what they leave.
    const contexts = [...answers.values()].map((each) => (each.action === 'PREPEND_CONTEXT' ? each.context : ''));
    const whole = [...contexts, prompt].filter(Boolean).join('\n\n');
    const save = (text: string): string => this.files.save('prompt', 'txt', text);
    const resumed = choice && choice.action !== 'ABORT' ? resumedPrompt(whole, CAPACITY.command - 300, save) : '';
    const briefing = await brief(
      { ...typed, prompt, raw: payload },
      {
        ask: async (_, asker) => answers.get(asker) ?? 'deferred',
        capacity: CAPACITY.command - resumed.length - (resumed ? 1 : 0),
        prependAsBlock: !choice,
      },
    );

    const user = joinLines(held && !choice ? DROPPED_MESSAGE : '', briefing.user);
    if (briefing.deferred) {
      this.#held = { ...briefing.deferred, payload, answers, typed: typed.prompt };
      return { ...briefing, user, decision: 'deny', reason: holdingMessage(briefing.deferred.question) };
    }
    if (choice?.action === 'ABORT' && briefing.decision !== 'deny') {
      this.session.forgetDelivered();
      return { ...briefing, user, model: '', decision: 'deny', reason: `"${choice.label}" was chosen by the user.` };
    }
    return { ...briefing, user, prepend: undefined, model: joinLines(resumed, briefing.model) };
  }
}

/** A call that starts a subagent is two events: the call itself, and the start, whose blocks join the task. */
async function withSubagent(event: ProviderEvent, brief: Brief): Promise<Briefing> {
  const call = await brief(event);
  const start = call.decision === 'deny' ? undefined : subagentStartOf(event, call.updatedInput);
  if (!start || event.name !== 'PreToolUse') return call;
  const task = await brief(start, { capacity: CAPACITY.subagentPrompt });
  const input = { ...(call.updatedInput ?? event.tool.input), prompt: `${start.prompt}\n\n${task.model}` };
  return {
    ...call,
    ...(task.decision === 'deny' && strictest([call, task])),
    user: joinLines(call.user, task.user),
    updatedInput: task.model ? input : call.updatedInput,
  };
}
