import { type Completed, runCommand, shellWord } from '@prebrief/kit/process';
import { nearest } from '@prebrief/kit/text';
import { installCommand, installedProviders, isPath, plain, redactor } from '@prebrief/runtime';
import type { Project } from '../settings/project.js';
import { listingsOf, packageOf, usualName } from './listings.js';

const INSTALL_MS = 8 * 60_000;

/** The packages that these names need and that are not installed. Throws for a name that tells no package. */
export function missingPackages(project: Project, names: readonly string[]): string[] {
  const installed = installedProviders(project.installation);
  return names.flatMap((name) => {
    const wanted = packageOf(name);
    const isThere = installed.some((each) => (wanted ? each.packageName === wanted : each.name === usualName(name)));
    if (isThere || isPath(name)) return [];
    if (wanted) return wanted;
    // A misspelt name must not install a stranger's package.
    const meant = nearest(
      name,
      listingsOf(project.installation).map((each) => each.name),
    );
    throw new Error(
      `"${name}" is neither installed nor one of Prebrief's providers. ${meant ? `Did you mean "${meant}"? ` : ''}` +
        `Give a package's full name to install it, or a path that starts with "./". To see all: ${project.cli} list`,
    );
  });
}

export const installLine = (project: Project, packages: readonly string[]): string =>
  installCommand(packages, project.installation).map(shellWord).join(' ');

/** Runs the project's package manager. The caller has asked. */
export async function install(project: Project, packages: readonly string[]): Promise<void> {
  const [file = '', ...args] = installCommand(packages, project.installation);
  const run = await runCommand({ file, args, cwd: project.dir, env: process.env, deadline: Date.now() + INSTALL_MS });
  if (run.exitCode === 0) return;
  const output = plain(redactor(process.env)(`${run.stdout}\n${run.stderr}`))
    .split('\n')
    .slice(-12)
    .join('\n');
  const why: Partial<Record<Completed['end'], string>> = {
    'not-started': `${file} was not found.`,
    'timed-out': 'It took over eight minutes.',
  };
  throw new Error(
    `The install failed, and settings were not changed.\n${why[run.end] ?? output}\n` +
      `To try it yourself: ${installLine(project, packages)}`,
  );
}
