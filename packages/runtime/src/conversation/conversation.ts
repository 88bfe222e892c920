import { join } from 'node:path';
import type { AnyEvent, JsonObject } from '@prebrief/core';
import type { Decoded, HostAdapter, TransportName } from '../host-adapter.js';
import type { ProviderSource } from '../isolation/contract.js';
import { Marks } from '../memory/marks.js';
import { problemLine } from '../pipeline/compose.js';
import { strictest } from '../pipeline/decide.js';
import type { Prepared } from '../pipeline/prepare.js';
import { redactor } from '../pipeline/redact.js';
import { Session } from '../pipeline/session.js';
import type { Brief, Briefing, OutputFormat, Trigger } from '../pipeline/types.js';
import { envFilesIn } from '../secrets/env-files.js';
import { type Environment, SettingsStore } from '../settings/store.js';
import { StatsFile } from '../stats/file.js';
import { Tally } from '../stats/tally.js';
import { joinLines } from '../text.js';
import { afterDisruption, type Disruption, disruptionProblem } from './disruption.js';
import { HeldPrompts } from './held-prompt.js';
import { Images } from './images.js';
import { type Overview, overviewOf, setPaused } from './overview.js';
import { permit } from './permit.js';
import { PrivateFiles } from './private-files.js';

/** How a payload arrived. */
export interface Arrival extends Pick<Trigger, 'signal' | 'ask' | 'held' | 'outputs'> {
  transport: TransportName;
  env: Environment;
  /** Default: what the payload and its environment say. */
  attended?: boolean;
  disruption?: Disruption;
  /** The project has no process, so nothing of this event is remembered. */
  isAlone?: boolean;
}

export interface ConversationSetup<Host extends HostAdapter = HostAdapter> {
  host: Host;
  /** The names that `$hosts` may hold. Default: only that of `host`. */
  hosts?: readonly string[];
  projectDir: string;
  sessionId: string;
  env: Environment;
  providers: ProviderSource;
  /** How the user runs Prebrief, such as `npx prebrief`. */
  cli: string;
  /** Its events are real, and count for `prebrief stats`. Default: `false`. */
  isCounted?: boolean;
  /**
   * Hears of every event that went through the pipeline, and of news that the user got `between`
   * events.
   */
  observe?(event: AnyEvent, briefing: Briefing, transport: TransportName, between?: boolean): void;
}

/**
 * One session of a host: payloads in, hook output out. What the host can't do is made up for here.
 */
export class Conversation<Host extends HostAdapter = HostAdapter> {
  readonly settings: SettingsStore;
  readonly session: Session;
  readonly #files: PrivateFiles;
  readonly #prompts = new HeldPrompts();

  constructor(readonly setup: ConversationSetup<Host>) {
    const { host, hosts = [host.name], projectDir, sessionId, env, providers } = setup;
    this.settings = new SettingsStore(host.settings(projectDir, env), { host: host.name, hosts });
    const canAsk = host.capabilities('command').ask;
    this.session = new Session({
      projectDir,
      settings: this.settings,
      providers,
      agentName: host.agentName,
      outputFormat: host.outputFormat,
      marks: new Marks(projectDir),
      tally: setup.isCounted ? new Tally(new StatsFile(projectDir), canAsk) : undefined,
    });
    this.#files = new PrivateFiles(join(projectDir, host.filesFolder), sessionId);
  }

  /** `prepend` is for a transport that can rewrite the prompt. */
  async handle(
    payload: JsonObject,
    arrival: Arrival,
  ): Promise<{ output: JsonObject; prepend?: string; parts?: string[] }> {
    const { host, projectDir, observe } = this.setup;
    const { transport, disruption, signal, ask, isAlone } = arrival;
    const decoded = host.decode(payload, arrival.env, projectDir);
    if (disruption) this.session.report(disruptionProblem(disruption));
    if (!decoded) return { output: {} };
    const { name } = decoded.event;
    // Without a process to remember it, a prompt can't be held for the user's answer.
    const attended =
      !(isAlone && name === 'UserPromptSubmit') && (arrival.attended ?? decoded.event.attended);
    const event = { ...decoded.event, attended };

    const prepared = await this.session.prepare(name);
    if (name === 'SessionStart' && isAlone && !disruption)
      this.session.report(disruptionProblem('no-socket'));
    if (name === 'SessionStart' || name === 'UserPromptSubmit')
      this.#checkSetup(prepared, transport);
    const env = host.hookEnv(arrival.env, projectDir);
    const can = host.capabilities(transport);
    const images = new Images(decoded, this.#files.save, host.outputFormat);
    const brief: Brief = async (each, extra) => {
      const trigger: Trigger = {
        event: each,
        cwd: decoded.cwd,
        env,
        declaredEnv: this.settings.env,
        signal,
        held: each.name === name ? arrival.held : undefined,
        ask,
        aliases: host.toolAliases,
        hostInstructions: host.instructions(projectDir, env),
        capacity: can.contextSize,
        outputs: arrival.outputs,
        native: decoded.isNative,
        disguised:
          each === event && decoded.disguised ? { ...decoded.disguised, attended } : undefined,
        calls: each === event ? decoded.calls?.map((call) => ({ ...call, attended })) : undefined,
        sizeOf: can.sizeOf,
        batch: each.name === 'PostToolUse' && can.batches ? decoded.isBatch === true : undefined,
        placeImage: images.place,
        permit: (command, cwd, asker) =>
          permit(this, {
            command,
            cwd,
            asker,
            env,
            payload,
            hostPid: host.processOf(arrival.env).pid,
          }),
        ...extra,
      };
      const briefing = await this.session.handle(
        trigger,
        afterDisruption(prepared, disruption, each.name),
      );
      observe?.(each, briefing, transport);
      return briefing;
    };

    const briefing =
      event.name === 'UserPromptSubmit' && !ask
        ? await this.#prompts.holdOrResume(event, brief, {
            can,
            save: this.#files.save,
            session: this.session,
          })
        : await withSubagent(event, decoded, brief, host.outputFormat);
    const hostOutput = host.outputFormat.merge(briefing.hostOutput, images.hostOutput);
    const outcome = { ...briefing, hostOutput };
    // A call that needs the user's approval must not run without it.
    if (name === 'PreToolUse' && outcome.decision === 'ask' && !can.ask) {
      const why = `This needs the user's approval, which ${host.title} can't ask for.`;
      outcome.decision = 'deny';
      outcome.reason = joinLines(outcome.reason, why);
    }
    return {
      output: host.encode(payload, outcome, env),
      prepend: briefing.prepend,
      parts: briefing.parts,
    };
  }

  /**
   * What the user is to see of the news so far, for a transport that can show it between events.
   */
  announce(transport: TransportName): string {
    const announced = this.session.announce();
    for (const { event, briefing } of announced)
      this.setup.observe?.(event, briefing, transport, true);
    const problems = this.session.notices.takeForUser().map(problemLine);
    return joinLines(...announced.map(({ briefing }) => briefing.user), ...problems);
  }

  overview(env: Environment): Promise<Overview> {
    // This brings `settings.env` up to date.
    this.settings.read();
    return overviewOf(
      this.session,
      redactor(env, this.settings.env, ...envFilesIn(this.setup.projectDir)),
    );
  }

  setPaused(id: string, isPaused: boolean): Promise<void> {
    return setPaused(this.session, id, isPaused);
  }

  async close(): Promise<void> {
    await this.session.close();
    this.#files.remove();
  }

  #checkSetup(prepared: readonly Prepared[], transport: TransportName): void {
    const { host, cli } = this.setup;
    const missing = host.missingWiring(prepared, this.settings.files, cli, transport);
    for (const each of [...host.lint(prepared.map(({ entry }) => entry)), ...missing])
      this.session.report(each);
  }
}

/**
 * A call that starts a subagent is two events: the call itself, and the start, whose blocks join
 * the task.
 */
async function withSubagent(
  event: AnyEvent,
  decoded: Decoded,
  brief: Brief,
  format: OutputFormat,
): Promise<Briefing> {
  const call = await brief(event);
  const start = call.decision === 'deny' ? undefined : decoded.subagent?.(call.updatedInput);
  if (!start) return call;
  const startEvent = { ...start.event, attended: event.attended };
  const task = await brief(startEvent, { capacity: start.room, outputs: 1 });
  return {
    ...call,
    ...(task.decision === 'deny' && strictest([call, task])),
    user: joinLines(call.user, task.user),
    hostOutput: format.merge(call.hostOutput, task.hostOutput),
    updatedInput: task.model ? start.inputWith(task.model) : call.updatedInput,
  };
}
