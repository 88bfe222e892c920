import { stampOf } from '@prebrief/kit/paths';
import { messageOf, packagesFor } from '@prebrief/runtime';
import {
  addCommand,
  dependenciesOf,
  installCommand,
  runManager,
  shellLine,
  undoing,
} from '../package-manager.js';
import { pathsOutside, shareTarballs, TARBALLS } from '../providers/tarballs.js';
import type { Project } from '../settings/project.js';
import { remark } from './output.js';

export const installLine = (project: Project, packages: readonly string[]): string =>
  shellLine(installCommand(packages, project.installation));

/**
 * Installs packages, which the user has agreed to. If the command ends without an entry for one of
 * them, as when the user cancels, that package is removed again.
 */
export async function install(project: Project, packages: readonly string[]): Promise<void> {
  const { dir, installation } = project;
  const listedBefore = dependenciesOf(dir);
  // New tarballs are copied into the project only once `init` has done so with Prebrief's own.
  const isShared = pathsOutside(dir).length === 0;
  await runManager(dir, installCommand(packages, installation));
  const tidy = async (): Promise<void> => {
    const { entries } = project.onDisk().read();
    const declared = entries.flatMap(({ provider }) => packagesFor(provider));
    const unused = packages.filter((name) => !listedBefore[name] && !declared.includes(name));
    if (unused.length > 0) await runManager(dir, undoing(addCommand(unused, installation)));
    if (!isShared || !pathsOutside(dir).some(stampOf)) return;
    await shareTarballs(dir);
    remark(`Commit ${TARBALLS}/ too, so that a teammate's install finds the new tarballs.`);
  };
  project.afterwards.push(() => tidy().catch((error) => remark(messageOf(error))));
}
