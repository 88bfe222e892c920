import { objectOr, ProblemError } from '@prebrief/runtime';
import type { Command } from 'commander';
import { install, installLine, missingPackages } from '../providers/install.js';
import { EXAMPLE } from '../providers/named.js';
import { openProvider, settingsName } from '../providers/open.js';
import { addEntries } from '../settings/edit.js';
import { entryProperties, parseAssignments } from '../settings/fields.js';
import { effectOf } from '../settings/groups.js';
import { withProject } from '../settings/project.js';
import { type ChangeOptions, conclude, eventsIn } from '../terminal/changes.js';
import { needConsent } from '../terminal/consent.js';
import { adviceFor } from '../terminal/effects.js';
import { examples, scopeOption } from '../terminal/help.js';
import { withProgress } from '../terminal/progress.js';

function add(typed: string, options: ChangeOptions & { set?: string[] }): Promise<void> {
  return withProject(async (project) => {
    const { set = [], dryRun } = options;
    const [before, events] = [project.entries(), eventsIn(options)];
    const scope = project.realScope(options.scope ?? 'project');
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
      const isRefused = error instanceof ProblemError && error.problem.code === 'options-refused';
      throw isRefused && set.length === 0 ? new Error(`${error.message}\n${error.problem.fix}`) : error;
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

export const addCommand = (program: Command): Command =>
  program
    .command('add')
    .description('declare a provider or change its options, and wire what it needs')
    .argument('<provider>', `a name such as ${EXAMPLE.name}, a package, or a path that starts with ./`)
    .option('--on <event...>', 'the events to run on (default: its usual ones)')
    .option('--set <key=value...>', 'options, or keys such as matcher and priority; "key=" unsets one')
    .addOption(scopeOption('the settings file (default: project)'))
    .option('-y, --yes', 'install its package, if that is missing, without asking')
    .option('--dry-run', 'show the changes and write nothing')
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      examples(
        `prebrief add ${EXAMPLE.name} --yes`,
        `prebrief add ${EXAMPLE.withOptions}`,
        'prebrief add script --on PreToolUse --set command=./guard.sh matcher=Bash --scope local',
      ),
    )
    .action(add);
