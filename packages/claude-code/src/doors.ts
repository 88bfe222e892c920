import type { JsonObject } from '@prebrief/core';
import { type Environment, isJsonObject, matches, type Trigger } from '@prebrief/runtime';
import type { Conversation } from './conversation.js';
import { isAttended } from './host.js';
import { choose, type ShowDialog } from './mod/dialog.js';
import { stampsOf, toolsHeard } from './mod/interest.js';
import type { ModAnswer } from './mod/protocol.js';
import { answerOf, needsCommandHook, type ParsedRequest, payloadOf, withoutCommandHook } from './mod/translate.js';
import type { HookOutput } from './output.js';
import type { Setback } from './setback.js';
import { setbackProblem } from './setback.js';
import { settingsPlaces } from './settings-places.js';
import { Twins } from './twins.js';
import { type DeclaredHook, wiredHooks } from './wiring/hooks.js';

export interface Visit {
  env: Environment;
  setback?: Setback;
  signal?: AbortSignal;
}

export interface ModVisit extends Visit {
  show: ShowDialog;
  /** Answers `/context providers`. */
  manage(attended: boolean): Promise<string>;
}

const MAX_PARKED = 200;

const objectAt = (value: JsonObject, key: string): JsonObject => (isJsonObject(value[key]) ? value[key] : {});

const keyOf = ({ hook_event_name, tool_use_id, agent_id }: JsonObject): string =>
  JSON.stringify([hook_event_name, tool_use_id ?? agent_id]);

/** The two ways into a conversation. An event that comes through both is handled once. */
export class Doors {
  /** What the command hook is to print for an event that the mod has handled. */
  readonly #parked = new Map<string, HookOutput>();

  readonly #twins = new Twins();

  constructor(private readonly conversation: Conversation) {}

  async command(payload: JsonObject, visit: Visit): Promise<HookOutput> {
    const parked = this.#parked.get(keyOf(payload));
    if (this.#parked.delete(keyOf(payload)) && parked) return parked;
    const wordings = new Set(this.#hooksFor(payload).map(({ command }) => command)).size;
    if (this.#twins.isRepeat(payload, wordings)) return {};
    return (await this.conversation.handle(payload, { ...visit, door: 'command', attended: isAttended(visit.env) }))
      .output;
  }

  async mod(body: JsonObject, visit: ModVisit): Promise<ModAnswer> {
    const { projectDir, env } = this.conversation.setup;
    const [event, base] = [objectAt(body, 'event'), objectAt(body, 'base')];
    const watch = stampsOf(settingsPlaces(projectDir, env).map(({ path }) => path));
    const request = { session: String(body.session), kind: String(body.kind), event, base };
    const answer = await this.#answer(request, body.attended === true, visit);
    if (request.kind === 'SessionEnd') return answer;
    return { ...answer, watch, hears: toolsHeard(await this.conversation.session.prepare()) };
  }

  async #answer(request: ParsedRequest, attended: boolean, visit: ModVisit): Promise<ModAnswer> {
    const { session } = this.conversation;
    if (visit.setback) session.report(setbackProblem(visit.setback));
    if (request.kind === 'command') return { result: { text: await visit.manage(attended), isTextDisplayOnly: true } };
    if (request.kind === 'undelivered') {
      session.forgetDelivered();
      return {};
    }

    const payload = payloadOf(request);
    this.#parked.delete(keyOf(payload));
    // Only a command hook is given the file through which a script sets variables for the session.
    if (request.kind === 'SessionStart' && !visit.setback && this.#hooksFor(payload).length > 0) {
      const prepared = await session.prepare('SessionStart');
      const wantsPayload = prepared.some(
        (each) => each.entry.event === 'SessionStart' && each.provider?.traits.rawPayload,
      );
      if (wantsPayload) return { handOff: true };
    }

    const ask: Trigger['ask'] = async ({ prompt, choices }) => {
      const labels = choices.map(({ label }) => label);
      return choices[(await choose(visit.show, prompt, labels)) ?? -1] ?? 'dismissed';
    };
    const env = {
      ...visit.env,
      CLAUDECODE: '1',
      CLAUDE_CODE_SESSION_ID: request.session,
      CLAUDE_CODE_SESSION_ATTENDED: attended ? '1' : '0',
    };
    const { output, prepend } = await this.conversation.handle(payload, { ...visit, env, door: 'mod', attended, ask });
    const answer = answerOf(request, output, prepend);
    const handOff =
      needsCommandHook(request.kind, output) && request.kind !== 'SessionEnd' && answer.drop === undefined;
    if (handOff && this.#hooksFor(payload).length === 0)
      return withoutCommandHook(String(payload.hook_event_name), output, answer, this.conversation.setup.cli);
    // While the mod leaves one call to the command hook, the hook also gets the calls that run beside it.
    if (handOff || payload.tool_use_id) this.#park(keyOf(payload), handOff ? output : {});
    return handOff ? { handOff, text: answer.text } : answer;
  }

  #hooksFor({ hook_event_name, tool_name }: JsonObject): DeclaredHook[] {
    this.conversation.settings.read();
    return this.conversation.settings.files
      .flatMap(({ value }) => wiredHooks(value))
      .filter(({ event, matcher }) => event === hook_event_name && (!tool_name || matches(matcher, String(tool_name))));
  }

  #park(key: string, output: HookOutput): void {
    this.#parked.set(key, output);
    const [oldest] = this.#parked.keys();
    if (oldest !== undefined && this.#parked.size > MAX_PARKED) this.#parked.delete(oldest);
  }
}
