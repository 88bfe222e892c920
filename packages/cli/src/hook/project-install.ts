import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ancestors, realPath } from '@prebrief/kit/paths';
import { LOCATORS } from '../hosts.js';

/** From the registry or a tarball, and from a git URL. */
const LAYOUTS = ['prebrief/dist/prebrief.cjs', 'prebrief-workspace/packages/cli/dist/prebrief.cjs'];

/**
 * The project's own Prebrief, if that is another than `self`. The wiring starts the one on PATH first, since only
 * trusted code can tell whether the host trusts the project.
 */
export function projectInstall(self: string, env: NodeJS.ProcessEnv): string | undefined {
  const host = LOCATORS.find(({ projectOf }) => projectOf(env));
  const projectDir = host?.projectOf(env);
  for (const dir of projectDir ? ancestors(projectDir) : []) {
    const modules = join(dir, 'node_modules');
    const found = LAYOUTS.map((layout) => join(modules, layout)).find(existsSync);
    if (found) return realPath(found) !== self && host?.trustsProject(env) ? found : undefined;
  }
  return undefined;
}
