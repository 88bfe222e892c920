import type { Report } from '../reports/report.js';
import type { Word } from '../script/commands.js';
import type { Ran } from './execute.js';
import type { Job } from './runner.js';

/** A runner's call in a package's `test` script. */
export interface Call {
  /** The runner's own word. */
  program: string;
  args: readonly Word[];
  dir: string;
  job: Job;
  /** A folder for reports, which `PREBRIEF_SCRATCH` names too. It holds `selection.json` unless all tests run. */
  scratch: string;
  /** Differs between the calls of one script. */
  index: number;
  /** A later step of the script reads the coverage, so it stays on. */
  needsCoverage: boolean;
}

/** What is particular to one JavaScript test runner. */
export interface ScriptRunner {
  name: string;
  /** The package that must be installed, if any. */
  package?: string;
  /** Its reports name each test's file. Default: `false`. */
  byFile?: boolean;
  /** It can't be kept from writing into the tree. Default: `false`. */
  writes?: boolean;
  /** Whether a command that starts with this program and these words runs it. */
  isCalledBy(program: string, args: string[]): boolean;
  /** The project's arguments with ours, as shell text. Nothing if no test is selected. */
  argumentsFor(call: Call): Promise<string[] | undefined> | string[];
  /** The reports of all its calls. */
  read(ran: Ran, scratch: string): Report[];
}
