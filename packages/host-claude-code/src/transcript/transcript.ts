import type { JsonObject } from '@prebrief/core';
import { textOf } from '@prebrief/host-kit';
import { objectOr } from '@prebrief/runtime';
import { Branch } from './branch.js';
import { originalOf, readRows } from './files.js';

/**
 * The host writes a row within a tenth of a second. Context that is still absent after this long
 * never arrived.
 */
const LAG_MS = 2000;
const MAX_UNWRITTEN = 100;

/**
 * Follows what the main conversation holds through the host's transcript, reading each line once.
 * The file lags behind the conversation, so context that was just sent counts as held, and the
 * ledger is corrected only for a reason.
 */
export class Transcript {
  #path: string | undefined;
  #offset = 0;
  #branch = new Branch();
  #unwritten: { text: string; due: number }[] = [];
  /**
   * Whether sent context has ever turned up in the file. Only then does missing context count as
   * lost.
   */
  #isKept = false;
  /** The record of what the model holds may be wrong, as it is in a new process. */
  #isInDoubt = true;
  #promptId: string | undefined;

  /** Gives the context that the conversation holds, if that may differ from what was sent. */
  contextAt(
    payload: JsonObject,
    attended: boolean,
    startsTurn = this.#startsTurn(payload),
  ): string[] | undefined {
    const path = textOf(payload.transcript_path);
    if (!path || payload.agent_id || payload.hook_event_name === 'SessionEnd') return undefined;
    this.#read(path);
    if (payload.hook_event_name === 'SessionStart') this.#start(path, payload);
    if (startsTurn) this.#turn(attended);
    this.#promptId = textOf(payload.prompt_id) ?? this.#promptId;

    const isNews = this.#isInDoubt && (this.#offset > 0 || this.#branch.contexts.length > 0);
    this.#isInDoubt = false;
    return isNews
      ? [...this.#branch.contexts, ...this.#unwritten.map(({ text }) => text)]
      : undefined;
  }

  sent({ agent_id, hook_event_name }: JsonObject, output: JsonObject): void {
    const text = textOf(objectOr(output.hookSpecificOutput).additionalContext)?.trim();
    if (!text || agent_id) return;
    // The start's context is written with the first prompt, however late that comes.
    const due = hook_event_name === 'SessionStart' ? Number.POSITIVE_INFINITY : Date.now() + LAG_MS;
    this.#unwritten = [...this.#unwritten.slice(1 - MAX_UNWRITTEN), { text, due }];
  }

  /** The host threw an answer away. */
  lost(): void {
    this.#unwritten = this.#unwritten.filter(({ due }) => due === Number.POSITIVE_INFINITY);
    this.#isInDoubt = true;
  }

  /** A prompt that waits behind a running turn has that turn's id. */
  #startsTurn({ hook_event_name, prompt_id }: JsonObject): boolean {
    return (
      hook_event_name === 'UserPromptSubmit' &&
      prompt_id !== undefined &&
      prompt_id !== this.#promptId
    );
  }

  #read(path: string): void {
    if (path !== this.#path) {
      this.#path = path;
      this.#offset = 0;
      this.#branch = new Branch();
    }
    this.#offset = readRows(path, this.#offset, (row) => {
      const { texts, wentBack } = this.#branch.add(row);
      this.#isInDoubt ||= wentBack;
      const left = this.#unwritten.filter(
        ({ text }) => !texts.some((written) => written.includes(text)),
      );
      this.#isKept ||= left.length < this.#unwritten.length;
      this.#unwritten = left;
    });
  }

  #start(path: string, payload: JsonObject): void {
    this.#unwritten = [];
    this.#isInDoubt = payload.source === 'resume' || payload.source === 'fork';
    if (!this.#isInDoubt) this.#branch.clear();
    const original = payload.source === 'fork' && this.#offset === 0 && originalOf(path, payload);
    if (original) readRows(original, 0, (row) => this.#branch.add(row));
    this.#branch.resume();
  }

  /** Nothing is written when Esc withdraws a prompt, or when a prompt's context is thrown away. */
  #turn(attended: boolean): void {
    const left = this.#unwritten.filter(({ due }) => !this.#isKept || due > Date.now());
    // Without a terminal no prompt is withdrawn, and the next can come before the reply is written.
    if ((attended && this.#branch.withdraw()) || left.length < this.#unwritten.length)
      this.#isInDoubt = true;
    this.#unwritten = left;
  }
}
