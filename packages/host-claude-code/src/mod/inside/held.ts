// What the conversation holds from Prebrief, as the host itself tells it.
import type { Fields, Host, Next } from './host.js';

const textsOf = (part: Fields): string[] =>
  Array.isArray(part.content) ? part.content.flatMap(textsOf) : [String(part.text ?? part.content)];

/** Gives the blocks from Prebrief in the main conversation or a subagent's, if the host can tell. */
export async function heldBlocks($: Host, agentId?: unknown): Promise<string[] | undefined> {
  try {
    const messages = await $.session.messages({ as: 'api', agentId });
    // An older host answers in another form, which leaves hook context out.
    if (!messages.every(({ content }) => content)) return undefined;
    const texts = messages.filter(({ role }) => role !== 'assistant').flatMap(textsOf);
    return texts.flatMap(
      (text) =>
        text.match(/<prebrief .*>\n[\s\S]*?\n<\/prebrief>|• .{0,400} \[from .*:(\n {2}.*)+/g) ?? [],
    );
  } catch {
    return undefined;
  }
}

/** The text of a file of instructions, between its heading and the next one. */
const FILE_TEXT = /(?<=Contents of .*:\n\n)[\s\S]*?(?=\nContents of .*:\n\n|$)/g;

/**
 * The host loads some files of instructions only when the model reads a file near them. If an
 * earlier command or edit has made Prebrief send one, its text is not repeated. A text is left out
 * only where the conversation holds all of it, so no rule can be lost.
 */
export async function onInstructions($: Host, event: Fields, next: Next): Promise<Fields> {
  const blocks = (await heldBlocks($, event.agentId)) ?? [];
  const text = String(event.text).replace(FILE_TEXT, (whole) => {
    const isHeld = blocks.some((block) => block.endsWith(`>\n${whole.trim()}\n</prebrief>`));
    return isHeld ? 'You have this text already, in a block from Prebrief.\n' : whole;
  });
  return next({ ...event, text });
}
