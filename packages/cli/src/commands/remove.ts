import { nearest } from '@prebrief/kit/text';
import { contentOf, type Written, writtenEntries } from '../manage/declarations.js';
import { isOf, realScope, removeEntries } from '../manage/edit.js';
import { parseAssignments, textOf } from '../manage/fields.js';
import { settingsName } from '../manage/install.js';
import { effectLines } from '../manage/outcome.js';
import { type Project, withProject } from '../project/project.js';
import { type ChangeOptions, conclude, eventsIn, needConsent } from './change.js';
import { indent, withProgress } from './terminal.js';

const placesOf = (entries: readonly Written[]): string =>
  [...new Set(entries.map(({ scope, event }) => `--scope ${scope} --on ${event}`))].join('\n');

function notFound(project: Project, typed: string, elsewhere: readonly Written[]): Error {
  if (elsewhere.length > 0)
    return new Error(`No entry of ${typed} matches. It has entries at:\n${indent(placesOf(elsewhere))}`);
  const meant = nearest(
    typed,
    project.entries().map(({ provider }) => provider),
  );
  return new Error(
    `${typed} is not in your settings. ${meant ? `Did you mean "${meant}"? ` : ''}To see what is: ${project.cli} list`,
  );
}

export function remove(typed: string, options: ChangeOptions & { where?: string[] }): Promise<void> {
  return withProject(async (project) => {
    const [before, events] = [project.entries(), eventsIn(options)];
    const scopes = (options.scope ? [options.scope] : (['project', 'local'] as const)).map((scope) =>
      realScope(project, scope),
    );
    const wanted = Object.entries(parseAssignments(options.where ?? [], {}));
    const entriesOfIt = (): Written[] =>
      writtenEntries(project).filter(
        (each) => isOf(typed, each) || isOf(settingsName(project, typed, each.scope), each),
      );
    const chosen = entriesOfIt().filter(
      ({ scope, event, fields }) =>
        scopes.includes(scope) &&
        (events?.includes(event) ?? true) &&
        wanted.every(([key, value]) => textOf(fields[key]) === textOf(value)),
    );
    if (chosen.length === 0) throw notFound(project, typed, entriesOfIt());

    await withProgress('Wiring', removeEntries(project, chosen));
    // One name can stand for unrelated things, such as several scripts.
    if (!options.dryRun && new Set(chosen.map(({ fields }) => contentOf(fields))).size > 1) {
      const several = `This matches different entries:\n${indent(effectLines(project, before).join('\n'))}\n`;
      const next = 'Nothing was written. Pick one with --where key=value, or add --yes to remove them all.';
      await needConsent(options, `${several}Remove them all?`, several + next);
    }
    const left = entriesOfIt().filter(({ scope }) => !scopes.includes(scope));
    const notes = [
      ...new Set(left.map(({ file, scope }) => `${file} declares it too. Remove that with --scope ${scope}.`)),
    ];
    conclude(project, before, notes, options);
  });
}
