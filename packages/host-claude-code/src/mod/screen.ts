import type { JsonObject } from '@prebrief/core';
import { textOf } from '@prebrief/host-kit';
import type { Conversation, Environment } from '@prebrief/runtime';
import { bandOf, paneOf, urgentOf } from './layout.js';
import type { ModAnswer, ModView } from './protocol.js';

/** How long a request for news stays open. It is well under the time that the mod waits. */
const POLL_MS = 60_000;

/** A precise time of day, which also orders the views of a process and of its successor. */
const now = (): number => performance.timeOrigin + performance.now();

/**
 * What the mod shows and does between events: the band, the pane, lines for the user, and wakes.
 */
export class Screen {
  #changedAt = now();
  #openText: string | undefined;
  /** The entries on top. It is set only as the pane opens, so the keys keep their meaning. */
  #first: string[] = [];
  #wake: string | undefined;

  constructor(private readonly conversation: Conversation) {
    conversation.session.news.watch(() => {
      this.#changedAt = now();
    });
  }

  get view(): ModView {
    const { shownStatuses, inbox } = this.conversation.session.news;
    return { at: now(), band: bandOf(shownStatuses), hasNews: inbox.all.length > 0 };
  }

  /** Whether the mod itself submitted this prompt. The host does not tell it from the user's. */
  isWake({ hook_event_name, prompt }: JsonObject): boolean {
    return (
      hook_event_name === 'UserPromptSubmit' && this.#wake !== undefined && prompt === this.#wake
    );
  }

  async news({ after, wakes }: JsonObject, signal?: AbortSignal): Promise<ModAnswer> {
    if (typeof after === 'number' && after >= this.#changedAt) await this.#nextChange();
    if (signal?.aborted) return {};
    const providers = new Set(wakes ? this.conversation.session.news.takeWake() : []);
    const wake =
      providers.size > 0 ? `Prebrief has news from ${[...providers].join(' and ')}.` : undefined;
    this.#wake = wake ?? this.#wake;
    const log = this.conversation.announce('mod').split('\n').filter(Boolean);
    return { log, wake, view: this.view };
  }

  async pane(
    { opens, pause, resume, toggleText }: JsonObject,
    env: Environment,
  ): Promise<ModAnswer> {
    const id = textOf(pause ?? resume);
    if (id) await this.conversation.setPaused(id, pause !== undefined);
    if (toggleText) this.#openText = toggleText === this.#openText ? undefined : textOf(toggleText);
    const overview = await this.conversation.overview(env);
    if (opens) {
      this.#first = urgentOf(overview);
      this.#openText = undefined;
    }
    return { pane: paneOf(overview, this.conversation.setup.cli, this.#first, this.#openText) };
  }

  #nextChange(): Promise<void> {
    return new Promise((resolve) => {
      const end = (): void => {
        unwatch();
        clearTimeout(timer);
        resolve();
      };
      const unwatch = this.conversation.session.news.watch(end);
      const timer = setTimeout(end, POLL_MS);
    });
  }
}
