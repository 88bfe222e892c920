import { relative, sep } from 'node:path';
import type { Json, ProviderEvent } from '@prebrief/core';

/** The texts of an event that a pattern is tried on, one by one. */
export function subjectsOf(event: ProviderEvent, folders: readonly string[]): string[] {
  if (event.name === 'UserPromptSubmit') return event.automated ? [] : [event.prompt];
  if (!('tool' in event)) return [];
  const { kind, command, files, newText, input } = event.tool;
  // One pattern serves every checkout and platform: `^src/` as well as `/\.env$`.
  const paths = files.flatMap((file) => [file, ...folders.map((folder) => relative(folder, file))]);
  const texts = [command, ...paths.map((path) => path.replaceAll(sep, '/')), newText];
  return [...new Set([...texts, ...(kind === 'other' ? stringsOf(input) : [])])].filter((text) => text !== undefined);
}

/** An MCP tool may hold its command, path or text under any name. */
function stringsOf(value: Json | undefined): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsOf) : [];
}
