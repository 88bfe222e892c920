import type { CheckContext, Finding } from '@prebrief/core';
import type { Edit, EditedTree } from '@prebrief/kit/edits';
import type { Imports } from './imports.js';
import type { Options } from './options.js';
import type { CompilerThreads } from './typescript/threads.js';

export type Kind = 'types' | 'lint';
export interface Limits extends Pick<CheckContext, 'env' | 'signal' | 'deadline'> {
  /** Hears of each command that starts. Default: none. */
  onRun?(command: string, cwd: string): void;
}

export interface Diagnostic {
  /** Absolute, or in a report, relative to where the tool ran. */
  file: string;
  line: number;
  column?: number;
  severity: 'error' | 'warning';
  rule?: string;
  message: string;
  /** Default: the first kind of its job. */
  kind?: Kind;
  /** The command with which the tool fixes it. */
  fix?: string;
  /** A file or folder in which the tool misses other findings while this one stands, as after a syntax error. */
  hides?: string;
}

/** Why a check was not made, or not in full. */
export class NotChecked extends Error {
  constructor(
    /** A few words, for the receipt. */
    readonly reason: string,
    readonly fix: string,
    /** The tool did not start, printed no report, timed out, gave up at a finding, or judged only a part. */
    readonly code:
      | 'checker-unavailable'
      | 'checker-refused'
      | 'checker-late'
      | 'checker-stopped'
      | 'checker-partial' = 'checker-unavailable',
    /** What the tool printed. */
    readonly said = '',
  ) {
    super(reason);
  }

  get finding(): Finding {
    return { code: this.code, message: `${this.reason}.`, fix: `${this.fix}${this.said && ` It said: ${this.said}`}` };
  }
}

export const timedOut = (tool: string): NotChecked =>
  new NotChecked(
    `${tool} did not finish in time`,
    'Raise "timeoutMs" of the diagnostics entry, or narrow its "tools".',
    'checker-late',
  );

export const asNotChecked = (error: unknown): NotChecked =>
  error instanceof NotChecked
    ? error
    : new NotChecked(error instanceof Error ? error.message : String(error), "Run the project's own check.");

export interface Report {
  found: Diagnostic[];
  /** What the run could not judge. Without a new finding, the job is then not checked. */
  gap?: NotChecked;
  /** The project keeps all of the files from this tool, so it has no verdict to give. */
  idle?: boolean;
}

/** Where a tool runs: the working tree, or a copy of it. */
export interface Place {
  content: 'current' | 'earlier';
  isCopy: boolean;
  limits: Limits;
  /** Where a path of the tree is here. */
  pathOf(path: string): string;
  /** A text with paths of this place, as it would read in the tree. */
  inTree(text: string): string;
  /** A path outside the tree that is this place's own until the session ends. */
  cache(name: string): string;
  /** Like `cache`, but in a copy it starts with the files of `dir` that `keeps` admits. */
  cacheFrom(dir: string, keeps: (path: string) => boolean): Promise<string>;
  /** Runs something that writes: in a copy with the same content. */
  aside<T>(use: (place: Place) => Promise<T>): Promise<T>;
}

/** One tool with one configuration. */
export interface Job {
  tool: string;
  kinds: readonly [Kind, ...Kind[]];
  /** Jobs with the same key do the same run. */
  key: string;
  /** The edits that it answers for. */
  edits: readonly Edit[];
  /** An edited configuration file, which is to blame if the tool ran before and no longer does. */
  editedConfig?: string;
  /** Paths are those of the tree. For the earlier content, `now` is what the current one gave. Throws `NotChecked`. */
  find(place: Place, now?: Report): Promise<Report>;
  /** A way to the earlier findings that needs no copy, where there is one. */
  recall?(limits: Limits, now?: Report): Promise<Report | undefined>;
}

/** What jobs are planned from. */
export interface Scene {
  tree: EditedTree;
  /** The tree's edits that the entry's `extensions` admit. */
  edits: readonly Edit[];
  /** The tree's files that git doesn't ignore. */
  files: readonly string[];
  options: Options;
  /** The turn has come to a stop, so slower and wider runs are due. */
  thorough: boolean;
  limits: Limits;
  imports: Imports;
  threads: CompilerThreads;
}

/** A job that only says why there is none. */
export const impossible = (job: Omit<Job, 'find'>, why: unknown): Job => ({ ...job, find: () => Promise.reject(why) });
