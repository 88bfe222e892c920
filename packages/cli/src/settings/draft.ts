import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ancestors, realPath } from '@prebrief/kit/paths';
import {
  codeOf,
  type DraftFile,
  folderNames,
  messageOf,
  ProblemError,
  problemOf,
} from '@prebrief/runtime';

const LAYOUT = /;$|\s/gm;
const BIOME = { program: 'biome', args: ['format', '--stdin-file-path'] };
const PRETTIER = { program: 'prettier', args: ['--stdin-filepath'] };

/** Biome is often installed only to lint, so a configuration of Prettier's goes first. */
function formatterOf(dir: string): { file: string; args: string[] } | undefined {
  const has = (pattern: RegExp): boolean => folderNames(dir).some((name) => pattern.test(name));
  const isBiomes = has(/^\.?biome\.jsonc?$/) && !has(/^(\.prettierrc|prettier\.config\.)/);
  const { program, args } = isBiomes ? BIOME : PRETTIER;
  const file = join(dir, 'node_modules/.bin', program);
  return existsSync(file) ? { file, args } : undefined;
}

/**
 * Lays out a file's new text with the project's own formatter. If the formatter would have changed
 * the old text too, the user doesn't format this file, and it is left as it is.
 */
function formatted(path: string, before: string | undefined, after: string): string {
  const cwd = /\.(json|md|js)$/.test(path) && ancestors(dirname(path)).find(formatterOf);
  const formatter = cwd && formatterOf(cwd);
  if (!formatter) return after;
  const format = (input: string): string | undefined => {
    const { stdout } = spawnSync(formatter.file, [...formatter.args, path], {
      cwd,
      input,
      encoding: 'utf8',
      timeout: 30_000,
    });
    // Only the layout is the formatter's to change; a failure or a plugin's sorting is not taken
    // over.
    return stdout?.replace(LAYOUT, '') === input.replace(LAYOUT, '') ? stdout : undefined;
  };
  if (before !== undefined && format(before) !== before) return after;
  return format(after) || after;
}

export interface Change extends DraftFile {
  /** Absent for a file that doesn't exist. */
  before?: string;
  after?: string;
}

const UNWRITTEN = 'Nothing was written.';

function readExactly(path: string, label: string): string | undefined {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new ProblemError(
      problemOf('settings-inaccessible', { file: label, cause: messageOf(error) }),
      UNWRITTEN,
    );
  }
  const text = bytes.toString();
  if (bytes.includes(0) || !Buffer.from(text).equals(bytes)) {
    throw new ProblemError(problemOf('settings-not-utf8', { file: label }), UNWRITTEN);
  }
  return text;
}

/** Where a symbolic link leads, even if nothing is there yet. */
function targetOf(path: string): string {
  const real = realPath(path);
  try {
    return targetOf(resolve(realPath(dirname(real)), readlinkSync(real)));
  } catch {
    return real;
  }
}

/** Whoever reads it meanwhile, or after a kill, finds the old file or the new one. */
function replaceFile(path: string, text: string): void {
  const target = targetOf(path);
  const old = statSync(target, { throwIfNoEntry: false });
  const temporary = `${target}.${process.pid}.tmp`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(temporary, text, { mode: old ? 0o600 : 0o666, flush: true });
    if (old) chmodSync(temporary, old.mode);
    if (old && process.getuid?.() === 0) chownSync(temporary, old.uid, old.gid);
    renameSync(temporary, target);
  } finally {
    rmSync(temporary, { force: true });
  }
}

function removeEmptyFolders(innermost: string, under: string): void {
  try {
    for (const folder of ancestors(innermost, under).slice(0, -1)) rmdirSync(folder);
  } catch {
    // It holds something else.
  }
}

/** Edits to files, kept in memory until all of them are known to be possible. */
export class Draft {
  readonly #files = new Map<string, Change>();

  read(file: DraftFile): string | undefined {
    return this.#track(file).after;
  }

  /** `undefined` deletes the file. */
  write(file: DraftFile, text: string | undefined): void {
    this.#track(file).after = text;
  }

  get changes(): Change[] {
    return [...this.#files.values()].filter(({ before, after }) => before !== after);
  }

  save(): void {
    const stale = this.changes.find(
      ({ path, label, before }) => readExactly(path, label) !== before,
    );
    if (stale)
      throw new Error(
        `${stale.label} was changed meanwhile. Nothing was written; run the command again.`,
      );
    for (const { path, label, before, after, generated } of this.changes) {
      try {
        if (after === undefined) rmSync(path);
        else replaceFile(path, formatted(path, before, after));
        if (after === undefined && generated) removeEmptyFolders(dirname(path), generated.under);
      } catch (error) {
        throw new Error(
          `${label} can't be written: ${messageOf(error)}. Fix that and run the command again.`,
        );
      }
    }
  }

  #track({ path, label, generated }: DraftFile): Change {
    const known = this.#files.get(path);
    if (known) return known;
    const before = readExactly(path, label);
    const change = { path, label, generated, before, after: before };
    this.#files.set(path, change);
    return change;
  }
}
