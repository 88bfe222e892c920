import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { noteNode } from '@prebrief/host-kit';
import { stampOf } from '@prebrief/kit/paths';
import { runCommand } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import {
  type Entry,
  eventKey,
  faultProblems,
  type HostWiring,
  jsonMistake,
  manifestOf,
  mergeSettings,
  plain,
  SAFE,
} from '@prebrief/runtime';
import { dependenciesOf, isOurPackage } from '../package-manager.js';
import { listingsOf, usualName } from '../providers/listings.js';
import { areAlike, givesFeedback, type Inspected } from '../providers/prerequisites.js';
import { pathsOutside, shareTarballs, TARBALLS } from '../providers/tarballs.js';
import type { Project } from '../settings/project.js';
import { diffLines, fileLines, unreachableAdvice } from '../terminal/changes.js';
import { checksAmong, hasCommands, lackLines, tryChecks } from '../terminal/checks.js';
import { mayWrite } from '../terminal/consent.js';
import { inWords, say, section, yellow } from '../terminal/output.js';
import type { PrebriefCommand } from './command.js';
import { type ProposeOptions, propose } from './propose.js';

interface Options extends ProposeOptions {
  user?: boolean;
  host?: HostWiring[];
}

function sayEach(label: string, texts: Iterable<string>): void {
  for (const text of texts) say(`${yellow(label)} ${plain(text)}`, '');
}

/** For each provider of checks that is not in use, its own words on what stays unchecked. */
function uncheckedNotes(project: Project): string[] {
  const checking = project.entries().filter(givesFeedback);
  return listingsOf(project.installation).flatMap(({ name, without }) =>
    without && !checking.some(({ provider }) => usualName(provider) === name)
      ? `${without}\n  To change that: ${project.cli} add ${name} --yes`
      : [],
  );
}

/** Each event with the names of its entries. The preset stands for all its rules. */
function providerLines(entries: readonly Entry[]): string[] {
  const active = entries.filter(({ enabled }) => enabled !== false);
  return [...new Set(active.map(({ event }) => event))].map((event) => {
    const names = active
      .filter((entry) => entry.event === event)
      .map(({ name, file }) => (file === SAFE ? SAFE : name));
    return plain(`${eventKey(event)}: ${[...new Set(names)].join(', ')}`);
  });
}

/** Whether package.json lists Prebrief, and git shows it as changed or new. */
async function hasUncommittedInstall(cwd: string): Promise<boolean> {
  if (!Object.keys(dependenciesOf(cwd)).some(isOurPackage)) return false;
  const args = ['--no-optional-locks', 'status', '--porcelain', '-unormal', 'package.json'];
  const deadline = Date.now() + 10_000;
  const { stdout } = await runCommand({ file: 'git', args, cwd, env: process.env, deadline });
  return stdout.length > 0;
}

/** What a team has to commit. */
async function sharingLines(
  project: Project,
  wirings: readonly HostWiring[],
  hasInstalled: boolean,
): Promise<string[]> {
  const paths = [
    project.place('project').label,
    ...wirings.flatMap((each) => each.sharedPaths),
    `${TARBALLS}/`,
  ];
  const shared = [...new Set(paths)].filter((path) => existsSync(join(project.dir, path)));
  if (hasInstalled || (await hasUncommittedInstall(project.dir)))
    shared.push('package.json with its lockfile');
  return shared.length > 0 ? [`Commit ${inWords(shared)} to share this with your team.`] : [];
}

async function init(project: Project, options: Options): Promise<void> {
  const owner = options.user ? 'user' : project.owner;
  const isForUser = owner === 'user';
  const scopes = isForUser ? (['user'] as const) : undefined;
  // With a broken package.json nothing could be installed, and no test or lint script be found.
  const mistake = !isForUser && jsonMistake(readText(join(project.dir, 'package.json')), false);
  if (mistake)
    throw new Error(`package.json is not valid JSON (${mistake}). Fix it and run this again.`);

  const manifestBefore = manifestOf(project.dir);
  const before = project.entries(scopes);
  const notes = await propose(project, owner, options);
  const wirings = options.host ?? project.wiredOrUsual(project.files([owner]));
  for (const wiring of wirings) await wiring.wire(project, owner);

  const entries = project.entries(scopes);
  const { checks, warning } = await checksAmong(project, entries);
  const isOld = ({ entry }: Inspected): boolean => before.some((each) => areAlike(each, entry));
  // What a new entry lacks was said when it was proposed.
  notes.push(...checks.filter(isOld).flatMap(lackLines));
  if (!isForUser) notes.push(...uncheckedNotes(project));
  const outside = isForUser ? [] : pathsOutside(project.dir);
  const movesTarballs = options.install && outside.some(stampOf);
  if (outside.length > 0 && !movesTarballs)
    notes.push(
      `package.json takes Prebrief from ${outside[0]}, outside this repository, so a teammate's install would fail.\n  Install it from its tarballs, or from a git URL that your team can reach.`,
    );
  sayEach('Note:', notes);
  if (warning.length > 0) say(...warning, '');

  // The commands of entries that were there already are for `doctor` to try.
  const untried = checks.filter((check) => hasCommands(check) && !isOld(check));
  const files = fileLines(project);
  if (movesTarballs)
    files.push(`new      ${TARBALLS}/ (the tarballs, so that a teammate's install finds them)`);
  const place = isForUser ? 'for all your projects' : `in ${project.dir}`;
  const providers = section('Providers:', providerLines(entries));
  if (files.length === 0)
    say('Prebrief is already set up here. Nothing changed.', '', ...providers);
  else {
    if (options.dryRun) say(...diffLines(project));
    const title = options.dryRun ? 'This would set up' : 'Set up';
    say(...section(`${title} Prebrief ${place}:`, files), ...providers);
    const trial = untried.length > 0 ? ', and try the commands in a copy' : '';
    if (!(await mayWrite(`Write these files${trial}?`, options))) return;
    project.draft.save();
  }
  if (!options.dryRun) noteNode();
  if (untried.length > 0) {
    await tryChecks(project, untried, say);
    say('');
  }

  const { problems } = mergeSettings(project.files(scopes));
  problems.push(...faultProblems(await project.prepare(entries)));
  const warnings = new Set(problems.map(({ line }) => line));
  if (!wirings.every((wiring) => wiring.isReachable(project, owner)))
    warnings.add(unreachableAdvice(owner));
  sayEach('Warning:', warnings);

  // The install may replace the files of providers that are running.
  await project.finish();
  if (movesTarballs) await shareTarballs(project.dir);
  const hasInstalled = manifestOf(project.dir) !== manifestBefore;
  const hosts = wirings.map(({ host }) => host.title).join(' or ');
  say(
    ...wirings.flatMap((wiring) => wiring.nextSteps?.(project, owner) ?? []),
    ...(isForUser ? [] : await sharingLines(project, wirings, hasInstalled)),
    `Next: start ${hosts}${isForUser ? '' : ` ${place}`}, or see the briefing now with: ${project.cli} preview SessionStart`,
  );
  if (entries.some(givesFeedback)) say(`To see the checks catch a failure: ${project.cli} doctor`);
}

export const initCommand = (program: PrebriefCommand) =>
  program
    .command('init')
    .description(
      'install the providers that suit the project, and add Prebrief to your coding agent',
    )
    .option('-y, --yes', 'install, write and try the checks without asking')
    .option('--no-install', 'install nothing, and use only the providers that are installed')
    .option('--user', 'set it up in your user settings, for all your projects')
    .hostOption('set it up in this host, which can be given several times')
    .dryRunOption()
    .examples('--yes', '--host codex --host gemini', '--user --dry-run')
    .projectAction(init);
