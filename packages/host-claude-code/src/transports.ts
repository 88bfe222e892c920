// The two ways into a conversation: the command hook, and the mod.
import type { JsonObject } from '@prebrief/core';
import {
  isAttended,
  isEarlierLine,
  MONITOR,
  modCarries,
  Once,
  pluginRoot,
  textOf,
} from '@prebrief/host-kit';
import {
  type Arrival,
  type Conversation,
  choose,
  disruptionProblem,
  isJsonList,
  keepRecent,
  objectOr,
  type Transport,
  type TransportRequest,
  type Trigger,
} from '@prebrief/runtime';
import { spread } from './encode.js';
import { Exits } from './exits.js';
import type { ModAnswer } from './mod/protocol.js';
import { Screen } from './mod/screen.js';
import {
  answerOf,
  environmentOf,
  needsCommandHook,
  payloadOf,
  stampOf,
  withoutCommandHook,
} from './mod/translate.js';
import { PLUGIN_HOOKS } from './plugin/presence.js';
import { Transcript } from './transcript/transcript.js';
import { adoptedHooksRun } from './wiring/adopt.js';
import { type Need, wiredHooks } from './wiring/hooks.js';
import { covers, toolsHeard } from './wiring/needs.js';

/** Gives an event's key, which is the same whether the mod or the command hook has brought it. */
const keyOf = ({ hook_event_name, tool_use_id, agent_id }: JsonObject): string =>
  `${hook_event_name} ${tool_use_id ?? agent_id}`;

export class Transports {
  /** What the command hooks are to print for an event that the mod has handled. */
  readonly #parked = new Map<string, JsonObject[]>();
  readonly #exits = new Exits();
  readonly #once = new Once<JsonObject[]>();
  readonly #transcript = new Transcript();
  readonly #screen: Screen;

  constructor(private readonly conversation: Conversation) {
    this.#screen = new Screen(conversation);
  }

  readonly command: Transport = {
    endsSession: (payload) => payload.hook_event_name === 'SessionEnd',
    handle: (payload, request) => this.#fromHook(payload, request),
  };

  readonly mod: Transport = {
    endsSession: (body) => body.kind === 'SessionEnd',
    handle: (body, request) =>
      body.kind === 'news' ? this.#screen.news(body, request.signal) : this.#fromMod(body, request),
  };

  async #fromHook(payload: JsonObject, request: TransportRequest): Promise<JsonObject> {
    const { env } = request;
    const event = payload.hook_event_name;
    const numbers = [...new Set([1, ...this.#outputsFor(payload)])];
    const place = numbers.indexOf(Number(env.PREBRIEF_OUTPUT ?? 1));
    if (place < 0) return {};

    const handle = async (): Promise<JsonObject[]> => {
      const parked = this.#parked.get(keyOf(payload));
      this.#parked.delete(keyOf(payload));
      if (parked) return parked;
      const outputs = request.isAlone ? 1 : numbers.length;
      const arrival: Arrival = { ...request, transport: 'command', outputs };
      if (await adoptedHooksRun(this.conversation, event, env))
        arrival.env = { ...env, PREBRIEF_SKIP_ADOPTED: String(payload.session_id) };
      return spread(await this.#handle(payload, arrival), outputs);
    };
    const times = env.PREBRIEF_WIRING ? 1 : this.#countEarlierLines(event, numbers[place]);
    const { answer, isFirst } = await this.#once.share(payload, env, times, handle);
    return (isFirst && answer[place]) || {};
  }

  /** The lines of earlier releases don't say whose they are. The host runs each wording once. */
  #countEarlierLines(event: unknown, output: unknown): number {
    const lines = wiredHooks(this.conversation.settings.files)
      .filter((hook) => hook.event === event && hook.output === output)
      .map(({ command }) => command);
    return new Set(lines.filter(isEarlierLine)).size || 1;
  }

  /** Gives the numbers of the outputs that command hooks are sure to carry for a payload. */
  #outputsFor({ hook_event_name, tool_name }: JsonObject): number[] {
    const { settings } = this.conversation;
    settings.read();
    const event = String(hook_event_name);
    // Before a call, a hook for Bash gets a Monitor's command too.
    const tools = tool_name === MONITOR && event === 'PreToolUse' ? [MONITOR, 'Bash'] : [tool_name];
    const hooks: Need[] = [...wiredHooks(settings.files), ...(pluginRoot() ? PLUGIN_HOOKS : [])];
    const numbers = hooks
      .filter((hook) =>
        tools.some((tool) => covers(hook, { ...hook, event, matcher: textOf(tool) })),
      )
      .map(({ output = 1 }) => output);
    return [...new Set(numbers)].sort((a, b) => a - b);
  }

  /** What the mod says that the conversation holds is exact, so it comes before the transcript. */
  async #handle(payload: JsonObject, arrival: Arrival, startsTurn?: boolean) {
    // Other events come at odd moments, such as just before a prompt, and are no part of its turn.
    const written = modCarries(String(payload.hook_event_name))
      ? this.#transcript.contextAt(payload, isAttended(arrival.env), startsTurn)
      : undefined;
    const completed = this.#screen.isWake(payload)
      ? { ...payload, source: 'system' }
      : this.#exits.complete(payload);
    const held = arrival.held ?? written;
    const answer = await this.conversation.handle(completed, { ...arrival, held });
    for (const output of spread(answer, answer.parts?.length ?? 1))
      this.#transcript.sent(payload, output);
    return answer;
  }

  async #fromMod(body: JsonObject, request: TransportRequest): Promise<ModAnswer> {
    // This Prebrief was uninstalled. The command hook finds another install, or else comes back to
    // this process, so that the guards still run.
    if (request.disruption === 'uninstalled') return { handOff: true };
    const { session, settings } = this.conversation;
    if (request.disruption) session.report(disruptionProblem(request.disruption));
    // The stamps are taken before the files are read, so that no change can be missed.
    const watch = Object.fromEntries(settings.paths.map((file) => [file, stampOf(file)]));
    const env = environmentOf(body, request.env, settings);
    const answer = await this.#answerMod(body, { ...request, env });
    if (body.kind === 'SessionEnd') return answer;

    const hears = toolsHeard(await session.lastPrepared());
    const { view } = this.#screen;
    // A mod that polls seldom or never would otherwise keep the news until the end of the turn.
    if (view.hasNews || session.news.statuses.some(({ state }) => state === 'running'))
      hears.PostToolBatch = true;
    return { ...answer, watch, hears, view };
  }

  async #answerMod(body: JsonObject, request: TransportRequest): Promise<ModAnswer> {
    const { env, ui } = request;
    switch (body.kind) {
      case 'command':
        return { result: { text: await ui?.manage(isAttended(env)), isTextDisplayOnly: true } };
      case 'pane':
        return this.#screen.pane(objectOr(body.event), env);
      case 'undelivered':
        this.conversation.session.forgetDelivered();
        this.#transcript.lost();
        return {};
      default:
        return this.#answerEvent(body, request);
    }
  }

  async #answerEvent(body: JsonObject, request: TransportRequest): Promise<ModAnswer> {
    const { session, setup } = this.conversation;
    const { ui, disruption } = request;
    const payload = payloadOf(body);
    const event = String(payload.hook_event_name);
    this.#parked.delete(keyOf(payload));
    // Only a command hook is given the file through which a script sets the session's variables.
    if (event === 'SessionStart' && !disruption && this.#outputsFor(payload).length > 0) {
      const prepared = await session.prepare(event);
      if (prepared.some((each) => each.entry.event === event && each.provider?.traits.rawPayload))
        return { handOff: true };
    }

    const ask: Trigger['ask'] = async ({ prompt, choices }) => {
      const labels = choices.map(({ label }) => label);
      const chosen = ui && (await choose(ui.show, prompt, labels));
      return choices[chosen ?? -1] ?? 'dismissed';
    };
    const held = isJsonList(body.blocks) ? body.blocks.map(String) : undefined;
    // A prompt that waits behind a running turn has that turn's id.
    const startsTurn = body.kind === 'prompt.submit' ? !objectOr(body.event).turnId : undefined;
    const handled = await this.#handle(
      payload,
      { ...request, transport: 'mod', ask, held, outputs: Number.POSITIVE_INFINITY },
      startsTurn,
    );
    const answer = answerOf(body, handled);
    if (answer.drop !== undefined || !needsCommandHook(event, handled.output)) {
      // While the mod leaves one call to the command hook, that hook also gets the calls that run
      // beside it. It must print nothing for this one, which the mod has answered.
      if (payload.tool_use_id) keepRecent(this.#parked, keyOf(payload), []);
      return answer;
    }
    const outputs = this.#outputsFor(payload).length;
    if (outputs === 0) return withoutCommandHook(event, handled.output, answer, setup.cli);
    keepRecent(this.#parked, keyOf(payload), spread(handled, outputs));
    return { handOff: true, text: answer.text };
  }
}
