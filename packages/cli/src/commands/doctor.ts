import type { Command } from 'commander';
import { type Area, type Check, examine } from '../doctor/examine.js';
import { withProject } from '../settings/project.js';
import { examples } from '../terminal/help.js';
import { bold, dim, green, indent, red, say, sayJson, yellow } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';

const TITLES: Record<Exclude<Area, 'host'>, string> = {
  settings: 'Settings',
  wiring: 'Wiring',
  providers: 'Providers',
  hooks: 'Other hooks',
};

function describe({ level, code, message, fix }: Check): string {
  if (level === 'ok') return `${green('✓')} ${message}`;
  const [mark, lead] = level === 'note' ? [yellow('!'), 'Tip'] : [red('✗'), 'Fix'];
  return `${mark} ${message} ${dim(`[${code}]`)}\n  ${lead}: ${fix}`;
}

function doctor({ json }: { json?: boolean }): Promise<void> {
  return withProject(async (project) => {
    const checks = await withProgress('Checking', examine(project));
    const problems = checks.filter(({ level }) => level === 'problem').length;
    if (problems > 0) process.exitCode = 1;
    if (json) return sayJson({ problems, checks });
    for (const [area, title] of Object.entries({ host: project.host.title, ...TITLES })) {
      const lines = checks.filter((check) => check.area === area).map(describe);
      if (lines.length > 0) say(bold(title), indent(lines.join('\n')), '');
    }
    say(problems === 0 ? 'No problems found.' : `${problems} ${problems === 1 ? 'problem' : 'problems'} found.`);
  });
}

export const doctorCommand = (program: Command): Command =>
  program
    .command('doctor')
    .description('check the host, settings, wiring, providers and other hooks; exit with 1 on a problem')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('prebrief doctor', 'prebrief doctor --json'))
    .action(doctor);
