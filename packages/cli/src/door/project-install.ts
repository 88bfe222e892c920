import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hostLoads, realPath } from '@prebrief/claude-code/envelope';
import { ancestors } from '@prebrief/kit/paths';

/** From the registry or a tarball, and from a git URL. */
const LAYOUTS = ['prebrief/dist/prebrief.cjs', 'prebrief-workspace/packages/cli/dist/prebrief.cjs'];

/**
 * The project's own Prebrief, if that is another than `self`. The wiring starts the one on PATH first, since only
 * trusted code can tell whether the host trusts the project.
 */
export function projectInstall(self: string, env: NodeJS.ProcessEnv): string | undefined {
  for (const dir of env.CLAUDE_PROJECT_DIR ? ancestors(env.CLAUDE_PROJECT_DIR) : []) {
    const modules = join(dir, 'node_modules');
    const found = LAYOUTS.map((layout) => join(modules, layout)).find(existsSync);
    if (found) return realPath(found) !== self && hostLoads(env)('project') ? found : undefined;
  }
  return undefined;
}
