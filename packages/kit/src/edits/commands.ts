import { relative, sep } from 'node:path';
import type { ToolCall } from '@prebrief/core';

const READER = /^(?:cat|cd|echo|grep|head|ls|pwd|rg|sleep|tail|wc|git (?:blame|diff|log|show|status))(?:\s|$)/;
/** A redirection, a substitution, or a reader's flag that writes a file or starts a program. */
const MAY_WRITE = /[>`(]|--(?:output|pre)\b/;
const SOURCE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java|kt|scala|rb|php|cs|swift|exs?|dart|[ch](?:pp)?|cc|sh|sql|proto|snap|toml|ya?ml|lock|mod|sum)$|(?:package(?:-lock)?|config[\w.]*)\.json$/;

function onlyReads(line: string): boolean {
  const plain = line.replace(/\d?>(?:&\d|\s*\/dev\/null\b)/g, '').trim();
  return !MAY_WRITE.test(plain) && plain.split(/[;&|\n]+/).every((command) => READER.test(command.trim()));
}

/** An MCP tool may write files too, and nothing says which. */
export const writesAnything = (call: ToolCall): boolean =>
  call.kind === 'command' ? !onlyReads(call.command ?? '') : call.name.startsWith('mcp__');

/**
 * Whether an untracked file that appeared while both these calls and a check ran is taken for the check's. No system
 * tells who wrote a file, but tests leave reports and data, and a command mostly names what it makes.
 */
export function isCheckOutput(root: string, file: string, calls: readonly ToolCall[]): boolean {
  const said = calls.map(({ input }) => JSON.stringify(input)).join();
  const words = new Set(said.replace(/\\[nt]/g, ' ').split(/[^\p{L}\p{N}_.@+-]+/u));
  const isNamed = (name: string): boolean => words.has(name) || (/[^\w.-]/.test(name) && said.includes(name));
  return !SOURCE.test(file) && !relative(root, file).split(sep).some(isNamed);
}
