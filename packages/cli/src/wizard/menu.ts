// The managing flow inside a host, through its dialogs.
import {
  type Conversation,
  choose,
  messageOf,
  plain,
  redactor,
  type ShowDialog,
} from '@prebrief/runtime';
import type { EventLog, EventRecord } from '../daemon/event-log.js';
import { withProject } from '../settings/project.js';
import { type Inventory, inventoryOf, sectionsOf } from '../terminal/inventory.js';
import { indent } from '../terminal/output.js';
import { describeRecord, recordHeading } from '../terminal/report.js';
import { manageProviders } from './flow.js';
import { Cancelled, type Choice, type Prompter } from './prompter.js';

const CANCEL = 'Cancel';

/** A dialog holds only four rows, so the question names what can be typed in place of paging. */
function namesToType(choices: readonly Choice<unknown>[]): string {
  const names = new Set(
    choices.map(({ label }) => label.split(' ')[0]).filter((name) => /^[a-z@.]/.test(name ?? '')),
  );
  return choices.length > 4 && names.size > 1
    ? `\nPick one, or type its name: ${[...names].join(', ')}`
    : '';
}

/**
 * Asks through the host's dialogs. They are all that the person sees, so what is told heads the
 * next one.
 */
class Dialogs implements Prompter {
  /** What was written, for the closing text. */
  readonly saves: string[] = [];
  readonly #told: string[] = [];

  constructor(private readonly show: ShowDialog) {}

  async pick<Value>(question: string, choices: readonly Choice<Value>[]): Promise<Value> {
    const labels = choices.map(({ label, hint }) => (hint ? `${label}: ${hint}` : label));
    // Typing the start of a label saves paging to it.
    const completing: ShowDialog = async (dialog) => {
      const typed = await this.show(dialog);
      const start = typed?.trim().toLowerCase();
      const begun = labels.filter((label) => start && label.toLowerCase().startsWith(start));
      const named = begun.filter((label) => label.toLowerCase().split(/:? /)[0] === start);
      const [only, second] = named.length > 0 ? named : begun;
      return only && !second && !dialog.options.some((option) => option === typed) ? only : typed;
    };
    const index = await choose(completing, this.#headed(question + namesToType(choices)), labels);
    const chosen = choices[index ?? -1];
    if (!chosen) throw new Cancelled();
    return chosen.value;
  }

  pickSome<Value extends string>(
    question: string,
    all: readonly Value[],
    usual: readonly Value[],
  ): Promise<Value[]> {
    const others = all.filter((each) => usual.length > 1 || each !== usual[0]);
    return this.pick(question, [
      { value: [...usual], label: `${usual.join(', ')} (usual)` },
      ...others.map((each) => ({ value: [each], label: each })),
    ]);
  }

  async type(question: string, current: string, ifEmpty: string): Promise<string> {
    const keep = `Keep ${current}`;
    const options = [...(current ? [keep] : []), ifEmpty, CANCEL];
    const typed = await this.show({
      question: this.#headed(`${question}\nType it in the last row.`),
      options,
    });
    if (typed === undefined || typed === CANCEL) throw new Cancelled();
    if (typed === ifEmpty) return '';
    return current && typed === keep ? current : typed.trim();
  }

  tell(title: string, ...lines: string[]): void {
    this.#told.push(`${title}:\n${indent(...lines)}`);
  }

  warn(text: string): void {
    this.#told.push(text);
  }

  saved(text: string): void {
    this.saves.push(text);
    this.#told.push(text);
  }

  #headed(question: string): string {
    return [...this.#told.splice(0), question].join('\n\n');
  }
}

export interface MenuSetting {
  conversation: Conversation;
  log: EventLog;
  /** Absent when nobody is there. */
  show?: ShowDialog;
}

const SHOW_LAST = 'Show what was last delivered';

/** The host shows a command's text as Markdown, which would turn a "+" into a bullet. */
function fenced(text: string): string {
  let fence = '```';
  while (text.includes(fence)) fence += '`';
  return `${fence}\n${text}\n${fence}`;
}

function lastDelivery(record: EventRecord | undefined): string {
  if (!record) return 'Nothing was delivered in this session yet.';
  const givers = new Set(record.runs.flatMap(({ provider, size }) => (size > 0 ? provider : [])));
  const from = givers.size > 0 ? ` from ${plain([...givers].join(', '))}` : '';
  return `Last delivered: ${record.model.length} characters${from} (${recordHeading(record)})`;
}

/** Answers `/context providers`. The text is for the user alone. */
export async function providersMenu({ conversation, log, show }: MenuSetting): Promise<string> {
  const { projectDir, cli, env } = conversation.setup;
  const redact = redactor(process.env, env, conversation.settings.env);
  const last = log.after(0).findLast(({ model }) => model !== '');
  const summaryOf = (inventory: Inventory): string => {
    const sections = sectionsOf(inventory, false);
    const texts = sections.map(([title, lines]) => `${title}:\n${indent(...lines)}`);
    return redact([...texts, lastDelivery(last)].join('\n\n'));
  };
  try {
    if (!show)
      return `${summaryOf(await withProject(inventoryOf, projectDir))}\n\nTo change them: ${cli} add, ${cli} remove`;
    const dialogs = new Dialogs((dialog) => show({ ...dialog, question: redact(dialog.question) }));
    let closing = '';
    const exit = await manageProviders({
      prompter: dialogs,
      projectDir,
      overview(inventory) {
        closing = summaryOf(inventory);
        dialogs.warn(closing);
      },
      exit: SHOW_LAST,
    });
    if (exit === SHOW_LAST && last)
      closing = `${describeRecord(last)}\n\nFor every event: ${cli} log`;
    return `Providers\n${fenced([...dialogs.saves, closing].join('\n\n'))}`;
  } catch (error) {
    return `Prebrief: ${plain(redact(messageOf(error)))}\nRun: ${cli} doctor`;
  }
}
