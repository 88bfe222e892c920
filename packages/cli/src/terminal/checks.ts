// What `init` and `add` say of the commands that will check the agent's edits.
import type { Finding } from '@prebrief/core';
import { membersOf } from '@prebrief/kit/packages';
import { type Entry, joinLines, oneLine, plain } from '@prebrief/runtime';
import {
  checksEdits,
  type Inspected,
  inspect,
  TRIAL_SECONDS,
  tryCommands,
} from '../providers/prerequisites.js';
import type { Project } from '../settings/project.js';
import { indent, inWords } from './output.js';

export const describeFinding = ({ message, fix }: Finding): string =>
  joinLines(oneLine(message, 400), indent(oneLine(fix, 400)));

const lineOf = ({ name }: Entry, finding: Finding): string =>
  `${plain(name)}: ${describeFinding(finding)}`;

export const lackLines = ({ entry, lacks }: Inspected): string[] =>
  lacks.map((lack) => lineOf(entry, lack));

export const hasCommands = ({ commands }: Inspected): boolean => commands.length > 0;

/** The entries that check edits, and the lines that tell the user what those will run unasked. */
export async function checksAmong(
  project: Project,
  entries: readonly Entry[],
): Promise<{ checks: Inspected[]; warning: string[] }> {
  const prepared = await project.prepare(entries.filter(checksEdits));
  // An entry in the user's settings has no commands of its own: each project gives it others.
  const ofProject = prepared.filter(({ entry }) => entry.scope !== 'user');
  const checks = await inspect(project, ofProject);
  const warning = checks.flatMap(({ entry, commands }) =>
    commands.map((command) => indent(lineOf(entry, command))),
  );
  if (warning.length > 0)
    warning.unshift(
      "After the agent's edits, these commands will run without asking, and so will the code that it wrote:",
    );
  if (warning.length > 0 && membersOf(project.dir).length > 0)
    warning.push(
      indent(
        'Where one package imports what another builds, its "build" script runs first, in a copy.',
      ),
    );
  const everywhere = prepared.flatMap(({ entry, provider }) =>
    entry.scope === 'user' && provider?.traits.tracksEdits ? plain(entry.name) : [],
  );
  if (everywhere.length > 0)
    warning.push(
      `In every project, ${inWords([...new Set(everywhere)])} may run the project's commands, and so the agent's code, without asking.`,
    );
  return { checks, warning };
}

/** Tries all entries at once, and tells each line as soon as it is known. */
export async function tryChecks(
  project: Project,
  checks: readonly Inspected[],
  tell: (line: string) => void,
): Promise<void> {
  tell(`Trying the commands in a copy of the project. They share ${TRIAL_SECONDS} seconds:`);
  await Promise.all(
    checks.map(async (check) => {
      for (const finding of await tryCommands(project, check, 'run', TRIAL_SECONDS * 1000))
        tell(indent(lineOf(check.entry, finding)));
    }),
  );
}
