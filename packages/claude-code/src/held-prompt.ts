import type { Choice, JsonObject, UserInteraction } from '@prebrief/core';
import { listChoices } from '@prebrief/runtime';

/** A prompt that the command door holds back until the user has answered a question about it. */
export interface HeldPrompt {
  payload: JsonObject;
  /** What the user last sent. The host leaves it in the input box, so a reply may come after it. */
  typed: string;
  question: UserInteraction;
  asker: string;
  /** The earlier answers about this prompt, by who asked. */
  answers: ReadonlyMap<string, Choice>;
}

const fold = (text: string): string =>
  text
    .normalize('NFKC')
    .trim()
    .replace(/[.)!]$/, '')
    .replace(/\s+/g, ' ')
    .toLowerCase();

/** The choice that a reply names, by label or number. */
export function choiceFor(reply: string, held: HeldPrompt): Choice | undefined {
  const before = held.typed.trim();
  const after = reply.trimStart().startsWith(before) ? reply.trimStart().slice(before.length) : '';
  return named(after, held.question) ?? named(reply, held.question);
}

function named(reply: string, { choices }: UserInteraction): Choice | undefined {
  const typed = fold(reply);
  return (
    choices.find((_, index) => typed === String(index + 1)) ??
    choices.find(({ label }, index) => [fold(label), fold(`${index + 1}. ${label}`)].includes(typed))
  );
}

export const holdingMessage = (question: UserInteraction): string =>
  `${question.prompt}\n${listChoices(question)}\nSend a number or label, alone or after your prompt. Anything else drops the question.`;

export const DROPPED_MESSAGE =
  'Prebrief: that was none of the choices, so the question and its held prompt were dropped.';

/** A command hook can't rewrite a prompt, so the held one travels as context; as a file if it is longer than `room`. */
export function resumedPrompt(prompt: string, room: number, save: (text: string) => string): string {
  const lead = "The user's latest message only picks an option in a dialog. The request that it resumes";
  const inline = `${lead} is:\n\n${prompt}\n`;
  return inline.length <= room ? inline : `${lead} is too long to repeat here. Read it whole from ${save(prompt)}\n`;
}
