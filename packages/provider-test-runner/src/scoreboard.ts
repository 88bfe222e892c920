import { resolve } from 'node:path';
import { MAIN } from './changes.js';
import type { Described } from './failure.js';
import { stampOf } from './paths.js';
import { keyOf, type Task } from './plan.js';
import type { Suite } from './runners/runner.js';

export interface Failing extends Described {
  /** The files to pass to the runner to make this test run again. */
  rerunWith: readonly string[];
  /** It failed before this turn's first edit. */
  older: boolean;
  /** The user has changed code since it last ran, and may have fixed it. */
  doubtful: boolean;
  /** The agents that answer for it. */
  agents: Set<string>;
}

export interface Run {
  task: Task;
  agent: string;
  failures: readonly Described[];
  /** The test files that ran. Absent when all did. */
  files?: readonly string[];
}

/** The tests that are known to fail, by suite. */
export class Scoreboard {
  private readonly suites = new Map<string, Failing[]>();

  private all(): Failing[] {
    return [...this.suites.values()].flat();
  }

  /** The failures that an agent caused and has not fixed. */
  standing(agent: string, suite?: Suite): Failing[] {
    const failing = suite ? (this.suites.get(keyOf(suite)) ?? []) : this.all();
    return failing.filter(({ older, agents }) => !older && agents.has(agent));
  }

  /** Gives one subagent's failures, or everyone's, to the main conversation as well. */
  handOver(agent?: string): void {
    for (const { agents } of this.all()) if (agent === undefined || agents.has(agent)) agents.add(MAIN);
  }

  age(): void {
    for (const failing of this.all()) failing.older = true;
  }

  doubt(): void {
    for (const failing of this.all()) failing.doubtful = true;
  }

  /** Replaces what was known of the tests that ran. */
  record({ task, agent, failures, files }: Run): { older: Failing[]; recovered: Failing[] } {
    const before = this.suites.get(keyOf(task.suite)) ?? [];
    const known = new Map(before.map((each) => [each.identity, each]));
    const ran = new Set(files?.map((file) => resolve(file)));
    const given = new Set(task.files);
    const current = new Map<string, Failing>();
    for (const failure of failures) {
      const earlier = known.get(failure.identity);
      if (current.has(failure.identity)) continue;
      const isSame = earlier?.fingerprint === failure.fingerprint;
      current.set(failure.identity, {
        // The first wording stays, so that other timings or line numbers don't make it news.
        ...(isSame ? earlier : failure),
        rerunWith: failure.path && ran.has(failure.path) ? [failure.path] : task.files,
        older: earlier?.older === true && (isSame || !earlier.doubtful),
        doubtful: false,
        agents: new Set([...(earlier?.agents ?? []), agent]),
      });
    }
    // A run that broke down before any test says nothing about the tests.
    const brokeDown = files?.length === 0 && failures.some(({ content }) => !content.test);
    const wasRun = ({ path, rerunWith, content }: Failing): boolean =>
      !(brokeDown && content.test) &&
      (!files || ran.has(path ?? '') || (rerunWith.length > 0 && rerunWith.every((file) => given.has(file))));
    const gone = before.filter(({ identity }) => !current.has(identity));
    const now = [...current.values()];
    this.suites.set(keyOf(task.suite), [...now, ...gone.filter((each) => !wasRun(each))]);
    return {
      older: now.filter(({ older }) => older),
      // A deleted test has not recovered.
      recovered: gone.filter((each) => wasRun(each) && !(each.rerunWith[0] === each.path && !stampOf(each.path ?? ''))),
    };
  }
}
