import { appendAt, MOD_FOLDER } from '@prebrief/claude-code';
import { shellWord } from '@prebrief/kit/process';
import {
  eventKey,
  faultProblem,
  installCommand,
  installedProviders,
  mergeSettings,
  packagesFor,
  plain,
  SETTINGS_KEY,
} from '@prebrief/runtime';
import { CATALOGUE } from '../catalogue.js';
import { type Project, withProject } from '../project/project.js';
import { isReachable, type Owner, wire } from '../project/wiring.js';
import { bold, type Consent, describeChange, diffOf, indent, mayWrite, say, withProgress, yellow } from './terminal.js';

export function init(options: Consent & { user?: boolean }): Promise<void> {
  return withProject(async (project) => {
    // In the home folder the project's settings file is the user's.
    const owner = options.user || project.place('project').path === project.place('user').path ? 'user' : 'project';
    const scopes = owner === 'user' ? (['user'] as const) : undefined;
    const advice = project.entries(scopes).length === 0 ? propose(project, owner) : [];
    await withProgress('Loading providers', wire(project, owner));

    const { changes } = project.draft;
    const list = indent(changes.map(describeChange).join('\n'));
    if (changes.length === 0) say('Prebrief is already wired here. Nothing changed.');
    else {
      if (options.dryRun) say(...changes.filter(({ label }) => !label.includes(MOD_FOLDER)).map(diffOf), '');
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
    const problems = [...mergeSettings(project.files(scopes)).problems, ...faults].map(({ message }) => plain(message));
    const unreachable = isReachable(project, owner) ? [] : [unreachableAdvice(owner)];
    for (const warning of new Set([...advice, ...problems, ...unreachable]))
      say('', `${yellow('Warning:')} ${warning}`);
    say(
      '',
      owner === 'user'
        ? 'There is nothing to commit.'
        : `Commit .claude/settings.json and .claude/${MOD_FOLDER}/ to share this with your team.`,
      `Next: start Claude Code${owner === 'user' ? '' : ` in ${project.dir}`}, or see the briefing now with: ${project.cli} preview SessionStart`,
    );
  });
}

/** Declares the default providers that are installed, and says how to get the others. */
function propose(project: Project, owner: Owner): string[] {
  const installed = installedProviders(project.installation).map(({ name }) => name);
  const defaults = CATALOGUE.filter(({ isDefault }) => isDefault);
  for (const { name, events } of defaults.filter(({ name }) => installed.includes(name))) {
    for (const event of events) project.edit(owner, (text) => appendAt(text, [SETTINGS_KEY, eventKey(event)], name));
  }
  if (defaults.some(({ name }) => installed.includes(name))) return [];
  const packages = defaults.flatMap(({ name }) => packagesFor(name).slice(0, 1));
  const install = installCommand(packages, project.installation).map(shellWord).join(' ');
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
