import type { ContextBlock, JsonObject } from '@prebrief/core';
import { type Image, isJsonObject, messageOf } from '@prebrief/runtime';
import { joinLines } from './output.js';
import type { PrivateFiles } from './private-files.js';
import { textOf } from './tools.js';

/** One event's images. The host takes one inline, in place of a Bash call's output; the others become files. */
export class Images {
  /** The hook output that carries the inline image, once there is one. */
  inline: JsonObject | undefined;

  constructor(
    private readonly payload: JsonObject,
    private readonly files: PrivateFiles,
  ) {}

  place(image: Image, hostOutput: JsonObject): { text: string; blocks?: ContextBlock[] } {
    const bytes = Buffer.from(image.data, 'base64');
    try {
      const response = this.#replaceableResponse(hostOutput);
      if (!response) {
        const file = this.files.save('image', image.mediaType.replace('image/', ''), bytes);
        return { text: `[Image saved at ${file}; the Read tool shows it.]` };
      }
      const blocks = this.#displaced(response);
      const stdout = `data:${image.mediaType};base64,${bytes.toString('base64')}`;
      this.inline = {
        hookSpecificOutput: { updatedToolOutput: { stdout, stderr: '', interrupted: false, isImage: true } },
      };
      return { text: '[Image: shown as the result of this Bash call.]', blocks };
    } catch (error) {
      return { text: `[An image could not be saved: ${messageOf(error)}]` };
    }
  }

  #replaceableResponse({ hookSpecificOutput: passed }: JsonObject): JsonObject | undefined {
    const { hook_event_name, tool_name, tool_response: response } = this.payload;
    const isTaken = this.inline !== undefined || (isJsonObject(passed) && 'updatedToolOutput' in passed);
    if (isTaken || hook_event_name !== 'PostToolUse' || tool_name !== 'Bash' || !isJsonObject(response))
      return undefined;
    // These results say more than their output does.
    return response.isImage || response.interrupted || response.backgroundTaskId ? undefined : response;
  }

  #displaced({ stdout, stderr, persistedOutputPath }: JsonObject): ContextBlock[] {
    const content = joinLines(textOf(stdout), textOf(stderr));
    if (content === '') return [];
    const reference = textOf(persistedOutputPath) ?? this.files.save('output', 'txt', content);
    return [
      { type: 'command_output', label: 'Output of the command', source: 'Bash', priority: 'high', content, reference },
    ];
  }
}
