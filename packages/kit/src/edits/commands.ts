import { relative, sep } from 'node:path';
import type { ToolCall } from '@prebrief/core';
import { relativePath } from '../paths/index.js';
import { contentsOf } from './contents.js';

const READER = /^(?:cat|cd|echo|grep|head|ls|pwd|rg|sleep|tail|wc|git (?:blame|diff|log|show|status))(?:\s|$)/;
/** A redirection, a substitution, or a reader's flag that writes a file or starts a program. */
const MAY_WRITE = /[>`(]|--(?:output|pre)\b/;
const SOURCE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java|kt|scala|rb|php|cs|swift|exs?|dart|[ch](?:pp)?|cc|sh|sql|proto|snap|toml|ya?ml|lock|mod|sum)$|(?:package(?:-lock)?|config[\w.]*)\.json$/;
const DERIVED = /(?:^|[/._-])(?:snap|snapshots?|ambr|golden|gen|generated)(?:[/._-]|$)/;
const GENERATED = /@generated|\bDO NOT EDIT\b|\b[Aa]uto-?generated\b|\b[Gg]enerated (?:by|from|file)\b/;
const GENERATES = /gen(?:erate)?\b|\b(?:build|protoc)\b|snapshot|golden|update|\s-u\b/i;
const HEAD_BYTES = 500;

function onlyReads(line: string): boolean {
  const plain = line.replace(/\d?>(?:&\d|\s*\/dev\/null\b)/g, '').trim();
  return !MAY_WRITE.test(plain) && plain.split(/[;&|\n]+/).every((command) => READER.test(command.trim()));
}

/** An MCP tool may write files too, and nothing says which. */
export const writesAnything = (call: ToolCall): boolean =>
  call.kind === 'command' ? !onlyReads(call.command ?? '') : call.name.startsWith('mcp__');

/** Whether a command names a file, or a folder of it. */
export function isNamedBy(calls: readonly ToolCall[], root: string, file: string): boolean {
  const said = calls.map(({ input }) => JSON.stringify(input)).join();
  const words = new Set(said.replace(/\\[nt]/g, ' ').split(/[^\p{L}\p{N}_.@+-]+/u));
  const isNamed = (name: string): boolean => words.has(name) || (/[^\w.-]/.test(name) && said.includes(name));
  return relative(root, file).split(sep).some(isNamed);
}

/**
 * Whether a file that was written while both these calls and a check ran is taken for the check's. No system tells who
 * wrote a file, but tests leave reports and data, and renew snapshots and generated code.
 */
export function looksLikeOutput(calls: readonly ToolCall[], root: string, file: string, isUntracked: boolean): boolean {
  if (isUntracked && !SOURCE.test(file)) return true;
  if (calls.some(({ command, name }) => GENERATES.test(command ?? name))) return false;
  const contents = contentsOf(file);
  const head = typeof contents === 'string' ? '' : contents.bytes.toString('latin1', 0, HEAD_BYTES);
  return DERIVED.test(relativePath(root, file)) || GENERATED.test(head);
}
