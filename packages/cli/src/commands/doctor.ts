import { plain, redactor } from '@prebrief/runtime';
import { checkHooks } from '../manage/checks/hooks.js';
import { checkHost } from '../manage/checks/host.js';
import { checkProviders, checkSettings } from '../manage/checks/providers.js';
import { note, type Verdict } from '../manage/checks/verdict.js';
import { checkWiring } from '../manage/checks/wiring.js';
import { objectOr } from '../manage/fields.js';
import { settingsOnDisk } from '../manage/inventory.js';
import { type Project, withProject } from '../project/project.js';
import { bold, green, indent, red, say, sayJson, withProgress, yellow } from './terminal.js';

const TITLES = {
  host: 'Claude Code',
  settings: 'Settings',
  wiring: 'Wiring',
  providers: 'Providers',
  hooks: 'Other hooks',
};

const UNCHECKED = note("Not checked, because a settings file can't be read.", 'Correct it, and run this again.');

async function examine(project: Project): Promise<(Verdict & { area: string })[]> {
  const store = settingsOnDisk(project);
  const prepared = await project.prepare(store.read().entries);
  const [host, providers] = await Promise.all([checkHost(project), checkProviders(project, store, prepared)]);
  const isReadable = store.read().problems.every(({ detail }) => objectOr(detail).path);
  const areas: Record<keyof typeof TITLES, Verdict[]> = {
    host,
    settings: checkSettings(project, store),
    wiring: isReadable ? checkWiring(project, store.files, prepared) : [UNCHECKED],
    providers,
    hooks: checkHooks(project, store.files, prepared),
  };
  const redact = redactor(process.env);
  return Object.entries(areas).flatMap(([area, verdicts]) =>
    // A provider on several events has the same to say for each.
    [...new Map(verdicts.map((verdict) => [verdict.message, verdict])).values()].map((verdict) => ({
      area,
      ...verdict,
      message: plain(redact(verdict.message)),
      ...('fix' in verdict && { fix: plain(redact(verdict.fix)) }),
    })),
  );
}

function describe(verdict: Verdict): string {
  if (verdict.level === 'ok') return `${green('✓')} ${verdict.message}`;
  const [mark, lead] = verdict.level === 'note' ? [yellow('!'), 'Tip'] : [red('✗'), 'Fix'];
  return `${mark} ${verdict.message}\n  ${lead}: ${verdict.fix}`;
}

export function doctor({ json }: { json?: boolean }): Promise<void> {
  return withProject(async (project) => {
    const checks = await withProgress('Checking', examine(project));
    const problems = checks.filter(({ level }) => level === 'problem').length;
    if (problems > 0) process.exitCode = 1;
    if (json) return sayJson({ problems, checks });
    for (const [area, title] of Object.entries(TITLES)) {
      const lines = checks.filter((check) => check.area === area).map(describe);
      if (lines.length > 0) say(bold(title), indent(lines.join('\n')), '');
    }
    say(problems === 0 ? 'No problems found.' : `${problems} ${problems === 1 ? 'problem' : 'problems'} found.`);
  });
}
