import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hostLoads, realPath } from '@prebrief/claude-code/envelope';

/** From the registry or a tarball, and from a git URL. */
const LAYOUTS = ['prebrief/dist/prebrief.cjs', 'prebrief-workspace/packages/cli/dist/prebrief.cjs'];

/**
 * The project's own Prebrief, if that is another than `self`. The wiring starts the one on PATH first, since only
 * trusted code can tell whether the host trusts the project.
 */
export function projectInstall(self: string, env: NodeJS.ProcessEnv): string | undefined {
  for (let dir = env.CLAUDE_PROJECT_DIR; dir; dir = dirname(dir) === dir ? undefined : dirname(dir)) {
    const modules = join(dir, 'node_modules');
    const found = LAYOUTS.map((layout) => join(modules, layout)).find(existsSync);
    if (found) return realPath(found) !== self && hostLoads(env)('project') ? found : undefined;
  }
  return undefined;
}
