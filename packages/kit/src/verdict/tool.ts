// What the engine needs to know of a test runner, a linter or a program that starts one.
import type { Finding } from '@prebrief/core';
import type { Command, Completed } from '../process/run.js';

export type Variables = Command['env'];

/** A test, as a report names it. Where a report only counts tests, each is an empty object. */
export interface Test {
  /** Absolute, or relative to the command's folder. */
  file?: string;
  /** What makes the name unique where passing tests have no file, such as a Go package. */
  group?: string;
  /** Absent when a whole file or run failed, and for a linter's or a compiler's finding. */
  test?: string;
}

/** A failed test, or a finding. A finding has a `file` and a `line`, and no `test`. */
export interface Failure extends Test {
  error: string;
  /** Used when no frame of `trace` is in `file`. */
  line?: number;
  /** With `actual`, the model is shown what differs between the two. */
  expected?: string;
  actual?: string;
  /** Any text that holds `path:line` frames. The model gets only those of the project's files. */
  trace?: string;
  /** The rule of a finding, such as `no-console` or `TS2322`. */
  rule?: string;
  /** A finding that need not fail the command. */
  isWarning?: boolean;
  /** A finding that keeps the tool from seeing others, as a syntax error does. */
  hidesOthers?: boolean;
}

/** What one tool has seen of a run. Only the exit code decides whether anything failed. */
export interface Report<Memo = unknown> {
  /** Leave it out where the runner doesn't count its tests. */
  passed?: readonly Test[];
  /** More tests may have passed than `passed` lists, so no count is told. Default: `false`. */
  hasUncounted?: boolean;
  skipped?: readonly Test[];
  failures?: readonly Failure[];
  /** All the test files that ran. Leave it out where the runner doesn't say. */
  files?: readonly string[];
  /** The folders whose own command the run has started, as a workspace's does for its members. */
  folders?: readonly string[];
  /** The run may have ended before its last test, so none of its failures can count as older. */
  cutShort?: boolean;
  /** Plain JSON for the same tool's `quick`, such as the arguments that it was started with. */
  memo?: Memo;
}

/** A folder of the project, in which a tool looks for its signs. */
export interface Folder {
  dir: string;
  /** The top of the checkout. */
  root: string;
  /** Whether it is the project's own folder, where the settings are. */
  isProject: boolean;
  env: Variables;
  /** Whether one of these paths exists. A path with `*` is a glob. */
  has(...paths: string[]): boolean;
  /** A file's text; empty if there is none. */
  text(path: string): string;
  /** The sorted paths that match, outside `node_modules` and at most `depth` folders down. */
  glob(patterns: string | string[], depth?: number): string[];
  /** The files of this name in the folders above, nearest first. `path` leads down to here. */
  above(name: string): { text: string; path: string }[];
  /** Another folder of the same checkout. */
  at(dir: string): Folder;
}

/** A command that a person would type to check the project. */
export interface ProjectCommand {
  /** Such as `npm test`. If it has `"$@"`, that is the edited files. */
  line: string;
  /** Default: `test`. Commands of different kinds never stand in for each other. */
  kind?: 'test' | 'type' | 'lint' | 'build';
  /** What the person's shell would add, such as a virtual environment. Default: nothing. */
  env?: Variables;
  /** The files of its language, whose edits run no command of another. Default: none. */
  sources?: RegExp;
  /** The files that it can't depend on, whose edits never run it. Default: none. */
  skips?: RegExp;
  /** It stands in for the commands of later tools, as `make test` does. Default: `false`. */
  isUmbrella?: boolean;
  /** It might rewrite files, so it runs where the user's are out of reach. Default: `false`. */
  mayRewrite?: boolean;
  /** Other commands that the user might prefer, such as `npm run test:unit`. Default: none. */
  others?: readonly string[];
  /** Why it can't run here, such as a program that is not installed. Default: it can. */
  lacks?: Finding;
}

/** A command, where it was found. */
export interface FoundCommand extends ProjectCommand {
  kind: NonNullable<ProjectCommand['kind']>;
  dir: string;
  /** The name of the tool that found it. */
  tool: string;
  /** The same for the same line in the same folder. */
  id: string;
}

/** A run that is about to start. */
export interface StartingRun {
  command: FoundCommand;
  /** An empty folder that the command can read and write, for probes and reports. */
  scratch: string;
  /** The variables so far. Add to a list such as `NODE_OPTIONS` or `PATH`; don't replace it. */
  env: Variables;
}

/** A run that has ended. Also after a run in a copy, paths are those of the user's tree. */
export interface FinishedRun extends Omit<StartingRun, 'env'> {
  /** Absent if a signal ended it. */
  exitCode?: number;
  /** Both streams, without colours and with `\n` for each line end. */
  output: string;
  /** The texts of the files that this run has written and that match a glob. */
  written(glob: string): string[];
}

type Program = Pick<Command, 'file' | 'args'> & Partial<Pick<Command, 'cwd' | 'env'>>;

/** What a tool gets to know between runs. */
export interface Edits {
  command: FoundCommand;
  /** The top of the checkout. */
  root: string;
  /** The absolute paths of the turn's edits, deleted files too. */
  files: readonly string[];
  /** The variables that the command gets, without those of any probe. */
  env: Variables;
  /** Runs a program under the check's limits, by default in the command's folder. */
  run(program: Program): Promise<Completed>;
  /** The answer of one of the tool's `warm` programs. Nothing if that is not running. */
  ask<Answer>(key: string, request: unknown): Promise<Answer | undefined>;
}

/**
 * A program that stays loaded between checks. Each line of its input is a request in JSON. It
 * answers each with a line that is `prebrief-answer ` and JSON, and ends when its input does.
 */
export interface WarmProgram {
  /** Differs whenever the program would have to be started in another way. */
  key: string;
  /** `scratch` is an empty folder that lasts as long as the process. `env` is the command's. */
  start(scratch: string, env: Variables): Program;
  /** What it is asked after each whole run, to get ready for the next edit. */
  warmUp: unknown;
}

/** Only the name is required. `Memo` is what its `read` leaves for its quick pass. */
export interface Tool<Memo = unknown> {
  name: string;
  /** The commands of this very folder. Give none where one above covers it, as in a workspace. */
  find?(folder: Folder): ProjectCommand | readonly ProjectCommand[] | false | undefined;
  /**
   * Variables that make the tool report, and keep it from watching or bailing out. Every tool is
   * asked for every command, since a script may start anything. They must change no result.
   */
  watch?(run: StartingRun): Variables | undefined;
  /** Every tool is asked about every run. Give nothing for a run that it had no part in. */
  read?(run: FinishedRun): Report<Memo> | undefined;
  /** Its `read` counts only if no other tool has named a test or a failure. Default: `false`. */
  isFallback?: boolean;
  /** For the tool that found the command: a build that the edits need first. Both run in a copy. */
  build?(edits: Edits): string | undefined | Promise<string | undefined>;
  /** The edited files that a run which this tool has read can't have seen. */
  leftOut?(edits: Edits): Promise<readonly string[]>;
  /** The programs that `quick` needs, after a whole run that gave this memo. */
  warm?(memo: Memo): WarmProgram[];
  /**
   * Checks only what the edits can reach, by the tool's own selection, to raise the alarm early.
   * Give nothing where that would be no quicker or in doubt: the whole command then runs.
   */
  quick?(edits: Edits, memo: Memo): Promise<Report | undefined>;
}

/** A provider that checks edits, as the engine sees it. */
export interface Checker {
  /** The provider's name. */
  name: string;
  /** What runs, in the plural: `the tests`. */
  subject: string;
  /** In a folder where several find a command, their order counts for `isUmbrella`. */
  tools: readonly Tool[];
  /** Whether an edit to this path, from the project's folder, starts a run. Default: all do. */
  concerns?(path: string): boolean;
  /** Whether a failure is never to be reported. Default: none is. */
  ignores?(failure: Failure): boolean;
  /**
   * A command that rewrites the edited files, which are its `"$@"`. It runs at the end of a turn,
   * before the checks of every provider. Default: none.
   */
  format?: string;
  /** Whether a new failure holds the end of the turn. Default: `true`. */
  hold?: boolean;
  /** How long an edit waits for its result. Default: 10,000. */
  waitMs?: number;
  /** What `init`, `doctor` and the receipt say where no command is found. Default: nothing. */
  nothingFound?: Finding;
}
