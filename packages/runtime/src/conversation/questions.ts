import type { Choice, UserInteraction } from '@prebrief/core';
import type { Ruling } from '../pipeline/decide.js';
import { isAskable } from '../pipeline/guards.js';
import {
  type Answer,
  type Block,
  type Briefing,
  type Run,
  stamped,
  type Trigger,
} from '../pipeline/types.js';
import type { Entry } from '../settings/schema.js';
import { plain } from '../text.js';

/** What the user's answers come to. */
interface Answers extends Pick<Briefing, 'prepend' | 'deferred'> {
  rulings: Ruling[];
  blocks: Block[];
}

interface Asking {
  entry: Entry;
  /** The same whenever the same entry asks. */
  asker: string;
  question: UserInteraction;
}

const MOST_CAUSES = 3;
/**
 * Hosts draw no Markdown in a question, so its bold text would show as asterisks. Those of a glob
 * touch a slash, a dot or a word, and stay. So does all that is in backticks.
 */
const CODE_OR_BOLD = /(`[^`]*`)|(?<![\w*/])\*\*(?![\s*/.])(.+?)(?<![\s*/])\*\*(?![\w*/])/g;

export const listChoices = ({ choices }: UserInteraction): string =>
  choices.map(({ label }, index) => `${index + 1}. ${label}`).join('\n');

/** Puts each entry's question to the user, one after another. */
export class Questions {
  /** The label that was chosen, by who asked what. */
  readonly #remembered = new Map<string, string>();

  async settle(runs: readonly Run[], trigger: Trigger): Promise<Answers> {
    const { event } = trigger;
    const answers: Answers = { rulings: [], blocks: [] };
    const onPrompt = event.name === 'UserPromptSubmit';
    if (!isAskable(event) || (onPrompt && event.automated)) return answers;

    const asked = runs.flatMap(({ entry, result: { userInteraction } }) =>
      userInteraction ? { entry, asker: entry.key, question: userInteraction } : [],
    );
    for (const asking of [...aboutUnjudged(runs, onPrompt ? 'prompt' : 'call'), ...asked]) {
      const { entry, asker } = asking;
      const question = asPlainText(asking.question);
      const { prompt } = question;
      const tell = (type: string, label: string, content: string): void => {
        answers.blocks.push(stamped({ type, label, content, priority: 'high' }, entry));
      };
      const { answer, how } = await this.#answer(question, asker, trigger);
      if (answer === 'deferred') {
        const unanswered = `${prompt}\nNobody was there to choose among:\n${listChoices(question)}`;
        if (!onPrompt) answers.rulings.push({ entry, decision: 'ask', reason: prompt });
        else if (event.attended) return { ...answers, deferred: { question, asker } };
        else tell('unanswered_question', 'Unanswered warning', unanswered);
      } else if (answer === 'dismissed' || answer.action === 'ABORT') {
        const what =
          answer === 'dismissed'
            ? 'The user dismissed the question'
            : `"${answer.label}" was ${how}`;
        answers.rulings.push({ entry, decision: 'deny', reason: `${what}: ${prompt}` });
        return answers;
      } else if (answer.action === 'PREPEND_CONTEXT' && answer.context) {
        if (onPrompt && !trigger.prependAsBlock)
          answers.prepend = [answers.prepend, answer.context].filter(Boolean).join('\n\n');
        else tell('user_choice', `Chosen: ${answer.label}`, answer.context);
      }
    }
    return answers;
  }

  async #answer(
    question: UserInteraction,
    asker: string,
    { event, ask }: Trigger,
  ): Promise<{ answer: Answer; how: string }> {
    const key = `${asker} ${question.prompt}`;
    const remembered = question.choices.find(({ label }) => label === this.#remembered.get(key));
    if (remembered) return { answer: remembered, how: 'chosen earlier in this session' };
    if (!event.attended) {
      const answer = question.choices.find((choice) => choice.default) ?? 'deferred';
      return { answer, how: 'chosen by default' };
    }
    const answer = (await ask?.(question, asker)) ?? 'deferred';
    if (question.remember && typeof answer === 'object') this.#remembered.set(key, answer.label);
    return { answer, how: 'chosen by the user' };
  }
}

/** One question for all the guards that gave no verdict. With nobody to ask, the answer is no. */
function aboutUnjudged(runs: readonly Run[], subject: string): Asking[] {
  const unjudged = runs.filter((run) => run.unjudged);
  const causes = new Set(unjudged.flatMap(({ problems }) => problems[0]?.line ?? []));
  const lines = [`A guard could not judge this ${subject}.`, ...[...causes].slice(0, MOST_CAUSES)];
  const choices: Choice[] = [
    { label: 'Refuse it', action: 'ABORT', default: true },
    { label: 'Go ahead unchecked', action: 'CONTINUE' },
  ];
  const question = { prompt: lines.join('\n'), choices };
  return unjudged.slice(0, 1).map(({ entry }) => ({ entry, asker: 'unjudged', question }));
}

function asPlainText(question: UserInteraction): UserInteraction {
  const clean = (text: string, limit: number): string =>
    plain(text, limit).replace(CODE_OR_BOLD, '$1$2');
  return {
    ...question,
    prompt: clean(question.prompt, 2000),
    choices: question.choices.map((choice) => ({
      ...choice,
      label: clean(choice.label, 200).replace(/\s+/g, ' '),
    })),
  };
}
