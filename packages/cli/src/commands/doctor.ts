import { countOf } from '@prebrief/kit/text';
import { plain } from '@prebrief/runtime';
import { InvalidArgumentError } from 'commander';
import { type Check, type DoctorOptions, examine } from '../doctor/examine.js';
import { WIRINGS } from '../hosts.js';
import { TRIAL_SECONDS } from '../providers/prerequisites.js';
import type { Project } from '../settings/project.js';
import { dim, green, red, say, sayJson, section, yellow } from '../terminal/output.js';
import type { PrebriefCommand } from './command.js';

const TITLES = {
  settings: 'Settings',
  wiring: 'Wiring',
  providers: 'Providers',
  trial: 'Trial run',
  hooks: 'Other hooks',
};

/** Findings about the usual host are grouped by area. Those about another go under its name. */
function titleOf({ area, host }: Check): string {
  const wiring = WIRINGS.find((each) => each.host.name === host) ?? WIRINGS[0];
  return area === 'host' || wiring !== WIRINGS[0] ? wiring.host.title : TITLES[area];
}

function describe({ level, code, message, fix = '' }: Check): string {
  if (level === 'ok') return `${green('✓')} ${plain(message)}`;
  const withCode = plain(message).replace(/$/m, ` ${dim(`[${code}]`)}`);
  return level === 'note'
    ? `${yellow('!')} ${withCode}\n  Tip: ${plain(fix)}`
    : `${red('✗')} ${withCode}\n  Fix: ${plain(fix)}`;
}

async function doctor(project: Project, options: DoctorOptions): Promise<void> {
  const checks = await examine(project, options);
  const problems = checks.filter(({ level }) => level === 'problem').length;
  if (problems > 0) process.exitCode = 1;
  if (options.json) return sayJson({ problems, checks });
  for (const title of new Set(checks.map(titleOf)))
    say(...section(title, checks.filter((check) => titleOf(check) === title).map(describe)));
  const isIncomplete = checks.some(({ code }) => code === 'trial-skipped');
  if (problems > 0) say(`${countOf(problems, 'problem')} found.`);
  else say(`No problems found${isIncomplete ? ', but not every check was tried' : ''}.`);
}

function seconds(typed: string): number {
  if (/^\d+$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError('Give a whole number of seconds, such as 120.');
}

export const doctorCommand = (program: PrebriefCommand) =>
  program
    .command('doctor')
    .description('examine the setup, try each check in a copy, and exit with 1 on a problem')
    .hostOption('examine only this host')
    .option(
      '--trial-seconds <n>',
      'try the checks for at most this long, or not at all with 0',
      seconds,
      TRIAL_SECONDS,
    )
    .jsonOption()
    .examples('', '--trial-seconds 0 --json')
    .projectAction(doctor);
