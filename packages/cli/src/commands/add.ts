import { messageOf } from '@prebrief/runtime';
import { addEntries, realScope } from '../manage/edit.js';
import { entryProperties, objectOr, parseAssignments } from '../manage/fields.js';
import { effectOf } from '../manage/groups.js';
import { install, installLine, missingPackages, openProvider, settingsName } from '../manage/install.js';
import { adviceFor } from '../manage/outcome.js';
import { withProject } from '../project/project.js';
import { type ChangeOptions, conclude, eventsIn, needConsent } from './change.js';
import { withProgress } from './terminal.js';

export function add(typed: string, options: ChangeOptions & { set?: string[] }): Promise<void> {
  return withProject(async (project) => {
    const { set = [], dryRun } = options;
    const [before, events] = [project.entries(), eventsIn(options)];
    const scope = realScope(project, options.scope ?? 'project');
    const name = settingsName(project, typed, scope);
    // A malformed word is refused before anything is installed.
    parseAssignments(set, {});

    const notes: string[] = [];
    const missing = missingPackages(project, [typed]);
    if (missing.length > 0) {
      const line = installLine(project, missing);
      if (dryRun) throw new Error(`${name} is not installed, and a dry run installs nothing. Run: ${line}`);
      const refusal = `${name} is not installed, so nothing was written. Add --yes to install it, or run: ${line}`;
      await needConsent(options, `${name} is not installed. Run "${line}"?`, refusal);
      await withProgress('Installing', install(project, missing));
      notes.push(`Installed with: ${line}`);
    }

    const provider = await withProgress('Loading', openProvider(project, name, scope));
    const properties = { ...objectOr((await provider.optionsSchema())?.properties), ...entryProperties() };
    const fields = parseAssignments(set, properties);
    await withProgress('Wiring', addEntries(project, { provider, scope, events, fields })).catch((error) => {
      throw set.length === 0 && /options:/.test(messageOf(error))
        ? new Error(`${messageOf(error)}\nGive options with --set key=value.`)
        : error;
    });

    const after = project.entries();
    const off = after.filter(
      (entry) => entry.provider === name && entry.enabled === false && (events?.includes(entry.event) ?? true),
    );
    if (off.length > 0 && fields.enabled !== false) {
      notes.push(`An entry of ${name} is turned off with "enabled": false. To turn it on, run: ${project.cli}`);
    }
    conclude(project, before, [...notes, ...adviceFor(project, effectOf(before, after).added)], options);
  });
}
