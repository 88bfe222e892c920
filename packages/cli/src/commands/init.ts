import { appendAt, eventKey, faultProblem, mergeSettings, type Owner, plain, SETTINGS_KEY } from '@prebrief/runtime';
import type { Command } from 'commander';
import { installLine } from '../providers/install.js';
import { listingsOf } from '../providers/listings.js';
import { type Project, withProject } from '../settings/project.js';
import { type Consent, mayWrite } from '../terminal/consent.js';
import { describeChange, diffOf } from '../terminal/diff.js';
import { examples } from '../terminal/help.js';
import { bold, indent, say, yellow } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { type HostOption, hostOption } from './host-option.js';

function init(options: Consent & HostOption & { user?: boolean }): Promise<void> {
  return withProject(async (project) => {
    const owner = options.user || project.realScope('project') === 'user' ? 'user' : 'project';
    const scopes = owner === 'user' ? (['user'] as const) : undefined;
    const advice = project.entries(scopes).length === 0 ? propose(project, owner) : [];
    const wired = project.wired(project.files([owner]));
    const wirings = options.host ?? (wired.length > 0 ? wired : [project.wiring]);
    for (const wiring of wirings) await withProgress('Loading providers', wiring.wire(project, owner));

    const { changes } = project.draft;
    const list = indent(changes.map(describeChange).join('\n'));
    if (changes.length === 0) say('Prebrief is already wired here. Nothing changed.');
    else {
      if (options.dryRun) say(...changes.filter(({ generated }) => !generated).map(diffOf), '');
      if (options.dryRun || !options.yes)
        say(`In ${project.dir}, this writes:`, list, ...declared(project, scopes), '');
      if (!(await mayWrite('Write these files?', options))) return;
      project.draft.save();
      say(
        bold(owner === 'user' ? 'Wired Prebrief for all your projects:' : `Wired Prebrief into ${project.dir}:`),
        list,
      );
    }
    say(...declared(project, scopes));

    const faults = (await project.prepare(project.entries(scopes))).flatMap(({ entry, fault }) =>
      fault ? faultProblem(entry.provider, fault) : [],
    );
    const problems = [...mergeSettings(project.files(scopes)).problems, ...faults].map(({ line }) => plain(line));
    const unreachable = wirings.every((wiring) => wiring.isReachable(project, owner)) ? [] : [unreachableAdvice(owner)];
    for (const warning of new Set([...advice, ...problems, ...unreachable]))
      say('', `${yellow('Warning:')} ${warning}`);
    const shared = new Set([project.place('project').label, ...wirings.flatMap(({ sharedPaths }) => sharedPaths)]);
    const titles = new Intl.ListFormat('en', { type: 'disjunction' }).format(wirings.map(({ host }) => host.title));
    say(
      '',
      ...wirings.flatMap((wiring) => wiring.nextSteps?.(project, owner) ?? []),
      owner === 'user'
        ? 'There is nothing to commit.'
        : `Commit ${new Intl.ListFormat('en-GB').format(shared)} to share this with your team.`,
      `Next: start ${titles}${owner === 'user' ? '' : ` in ${project.dir}`}, or see the briefing now with: ${project.cli} preview SessionStart`,
    );
  });
}

/** Declares the default providers that are installed, and says how to get the others. */
function propose(project: Project, owner: Owner): string[] {
  const defaults = listingsOf(project.installation).filter((listing) => listing.default);
  const installed = defaults.filter(({ isInstalled }) => isInstalled);
  for (const { name, events = ['SessionStart' as const] } of installed) {
    for (const event of events) project.edit(owner, (text) => appendAt(text, [SETTINGS_KEY, eventKey(event)], name));
  }
  if (installed.length > 0) return [];
  const install = installLine(
    project,
    defaults.map(({ packageName }) => packageName),
  );
  return [
    `No provider is declared. Choose some with "${project.cli}", or get the defaults:\n  ${install} && ${project.cli} init --yes${owner === 'user' ? ' --user' : ''}`,
  ];
}

function declared(project: Project, scopes?: readonly Owner[]): string[] {
  const entries = project.entries(scopes).filter(({ enabled }) => enabled !== false);
  const lines = [...new Set(entries.map(({ event }) => event))].map((event) => {
    const names = entries.flatMap((entry) => (entry.event === event ? entry.provider : []));
    return `  ${eventKey(event)}: ${plain(names.join(', '))}`;
  });
  return lines.length > 0 ? ['', 'Providers:', ...lines] : [];
}

const unreachableAdvice = (owner: Owner): string =>
  owner === 'user'
    ? 'No prebrief is on PATH, so this works only in projects that install it. Install prebrief globally for the others.'
    : "The hooks won't find prebrief: it is neither in this project's node_modules nor on PATH. Install it in one of them.";

export const initCommand = (program: Command): Command =>
  program
    .command('init')
    .description('wire Prebrief into your coding agent, and propose providers if none is declared')
    .option('-y, --yes', 'write without asking')
    .option('--user', 'wire your user settings, for all projects')
    .addOption(hostOption('a host to wire, in place of Claude Code or of those that are wired; repeat it for more'))
    .option('--dry-run', 'show the changes and write nothing')
    .addHelpText(
      'after',
      examples('prebrief init --yes', 'prebrief init --host codex --host gemini', 'prebrief init --user --dry-run'),
    )
    .action(init);
