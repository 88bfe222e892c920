import { existsSync } from 'node:fs';
import type { JsonObject } from '@prebrief/core';
import {
  type Conversation,
  canonical,
  disruptionProblem,
  type Environment,
  isEventName,
  problemOf,
  subscriptionsOf,
  type Transport,
  type TransportRequest,
} from '@prebrief/runtime';
import { objectsIn } from '../dialect/values.js';
import type { HostFinder } from '../host-process.js';
import { Once } from '../once.js';
import { initCommand } from '../wiring/check.js';
import { Compactions } from './compactions.js';
import { ContextQueue } from './context-queue.js';
import type { Answer, Dialect, Reading } from './dialect.js';
import { isReadable, translate } from './translate.js';

const NO_REWRITE =
  'A hook would rewrite this patch, which is not possible here. Make the edit in another way.';

/** Gives a text without its brackets and spaces, which a host may have changed. */
const lettersOf = (text: string): string => text.replace(/[<>[\]\s]/g, '');

/** Puts a rewritten input into the host's own form, or denies the call if that is impossible. */
function withRewrite({ input, ...answer }: Answer, payload: JsonObject, reading: Reading): Answer {
  const [call] = objectsIn(payload.tool_calls);
  if (!input || canonical(input) === canonical(call?.tool_input)) return answer;
  if (reading.restore) return { ...answer, input: reading.restore(input) };
  return { ...answer, decision: 'deny', reason: NO_REWRITE };
}

/** The command hook of a translated host, for one session. */
export class TranslatedTransport implements Transport {
  readonly repeatsEnd = true;
  readonly #once = new Once<Answer>();
  readonly #queue: ContextQueue;
  readonly #compactions: Compactions;
  /**
   * Why the turn was last held. Some hosts send that back as a prompt, and forget that they held.
   */
  #hold: string | undefined;
  /** The project has settings that don't count, because the host doesn't trust its folder. */
  #isUntrusted: boolean;
  /** A hook that was written for this host has run, and not only those for Claude Code. */
  #hasOwnWiring = false;

  constructor(
    private readonly conversation: Conversation,
    private readonly dialect: Dialect,
    private readonly findHost: HostFinder,
  ) {
    const { session, settings } = conversation;
    this.#queue = new ContextQueue(dialect.can, () => session.forgetDelivered());
    this.#compactions = new Compactions(dialect);
    this.#isUntrusted = settings.places.some(
      (place) => place.isUntrusted && existsSync(place.path),
    );
  }

  endsSession(payload: JsonObject): boolean {
    return this.dialect.read(payload, [])?.event === 'SessionEnd';
  }

  async handle(payload: JsonObject, request: TransportRequest): Promise<JsonObject> {
    const { read, write, locator } = this.dialect;
    const { settings } = this.conversation;
    const names = settings
      .read()
      .entries.flatMap(({ matcher }) => matcher?.split(/__|[^\w-]+/) ?? []);
    const reading = read(payload, names);
    if (!reading) return {};
    const { event } = reading;
    if (!isEventName(event))
      return locator.messageOutput(`Prebrief: ${disruptionProblem('undecodable').line}`);
    if (request.env.PREBRIEF_HOST) this.#hasOwnWiring = true;

    // Gemini CLI tells of one end up to three times, each with a time of its own.
    const key = event === 'SessionEnd' ? event : payload;
    const isUnique = event === 'SessionEnd' || 'timestamp' in payload || 'tool_use_id' in payload;
    let times = isUnique ? Number.POSITIVE_INFINITY : 1;
    // The host runs a project's own hook only if it trusts the project. The event is then handled
    // again, for the entries that could not run when the user's hook brought it.
    if (locator.ownerOf(request.env) === 'project') {
      if (this.#isUntrusted) times = 0;
      this.#isUntrusted = false;
      settings.trust();
    }
    const handle = () => this.#answer(payload, reading, request);
    const { answer, isFirst } = await this.#once.share(key, request.env, times, handle);
    if (isFirst) return write(answer, event, payload);
    // Two equal calls of one reply look like one that came twice, so a ruling holds for both.
    const { decision, reason, input } = answer;
    return write('tool_name' in payload ? { decision, reason, input } : {}, event, payload);
  }

  async #answer(own: JsonObject, reading: Reading, request: TransportRequest): Promise<Answer> {
    const { event } = reading;
    // A patch in which no file was found becomes an edit that can't be read, which guards refuse.
    const calls = reading.calls?.length === 0 ? [{ name: 'Edit', input: {} }] : reading.calls;
    const isUndecodable = calls?.every(isReadable) === false;
    const disruption = request.disruption ?? (isUndecodable ? 'undecodable' : undefined);
    let payload = translate(own, { ...reading, calls });
    if (event === 'Stop' && this.#hold) payload = { ...payload, stop_hook_active: true };
    if (event === 'UserPromptSubmit') {
      if (this.#hold && lettersOf(String(payload.prompt)).includes(this.#hold)) return {};
      this.#hold = undefined;
      await this.#checkWiring(request.env);
    }
    if (await this.#compactions.needStartAt(payload)) {
      const start = translate(own, { event: 'SessionStart', fields: { source: 'compact' } });
      this.#queue.waiting.push((await this.#brief(start, request)).context ?? '');
    }

    const briefed = await this.#brief(payload, { ...request, disruption });
    const rewritten = withRewrite(briefed, payload, reading);
    const answer = this.#queue.fit(rewritten, reading, Boolean(payload.agent_id));
    if (event === 'Stop') this.#hold = answer.reason && lettersOf(answer.reason).slice(0, 200);
    return answer;
  }

  async #brief(payload: JsonObject, request: TransportRequest): Promise<Answer> {
    const { conversation } = this;
    const host = this.findHost(request.env.PREBRIEF_HOOK_PARENT);
    const attended = host !== undefined && !this.dialect.isHeadless(host);
    // Claude Code gives its hooks the settings' variables, and entries count on them.
    conversation.settings.read();
    const env = { ...request.env, ...conversation.settings.env };
    const handled = await conversation.handle(payload, {
      ...request,
      env,
      attended,
      transport: 'command',
    });
    return handled.output;
  }

  async #checkWiring({ PREBRIEF_HOST: mark, PREBRIEF_WIRING: script }: Environment): Promise<void> {
    const { session, setup } = this.conversation;
    const host = this.dialect.title;
    const init = initCommand(
      setup.cli,
      mark?.endsWith(':user') ? 'user' : 'project',
      setup.host.name,
    );
    if (this.#isUntrusted)
      session.report(problemOf('host-untrusted', { host, dir: setup.projectDir }));
    // The lines of 1.1.0 don't go through hook.sh.
    if (mark && !script) session.report(problemOf('wiring-earlier', { file: host, init }));
    if (this.#hasOwnWiring) return;
    // Claude Code's hooks wait for a batch, and this host sends none.
    const subscriptions = (await session.prepare()).flatMap(({ entry, provider }) =>
      subscriptionsOf(entry, provider?.traits),
    );
    if (subscriptions.some(({ batch }) => batch))
      session.report(problemOf('hooks-borrowed', { host, other: 'Claude Code', init }));
  }
}
