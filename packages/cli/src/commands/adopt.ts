import { type DeclaredHook, declaredHooks, MOD_FOLDER, withAdopted } from '@prebrief/claude-code';
import { faultProblem, oneLine } from '@prebrief/runtime';
import { HOOK_RUNNER } from '../catalogue.js';
import { withProject } from '../project/project.js';
import { isReachable, wire } from '../project/wiring.js';
import { type Consent, describeChange, diffOf, indent, mayWrite, say } from './terminal.js';

const describe = ({ event, command, handler }: DeclaredHook): string =>
  `${event}: ${oneLine(command || `(${handler.type})`, 100)}`;

export function adopt(options: Consent): Promise<void> {
  return withProject(async (project) => {
    const all = project.files().flatMap(({ value }) => declaredHooks(value));
    const adopted: string[] = [];
    const left: string[] = [];
    for (const scope of ['project', 'local'] as const) {
      project.edit(scope, (text) => {
        const result = withAdopted(text, HOOK_RUNNER, all);
        adopted.push(...result.adopted.map(describe));
        left.push(...result.left.map(({ hook, why }) => `${describe(hook)}\n  because ${why}`));
        return result.text;
      });
    }
    if (left.length > 0) say('Left alone:', indent(left.join('\n')), '');
    if (adopted.length === 0) return say('There is no hook to adopt. Nothing changed.');

    // An adopted hook steps aside for Prebrief, so Prebrief must be able to run it.
    const prepared = await project.prepare(project.entries().filter(({ provider }) => provider === HOOK_RUNNER));
    const missing = prepared.find(({ provider }) => !provider)?.fault;
    if (missing) throw new Error(`Nothing was written, because ${faultProblem(HOOK_RUNNER, missing).message}`);
    if (!isReachable(project, 'project'))
      throw new Error('Nothing was written: install prebrief in this project or globally first.');
    await wire(project, 'project');

    const { changes } = project.draft;
    say(...changes.filter(({ label }) => !label.includes(MOD_FOLDER)).map(diffOf), '');
    if (!(await mayWrite(`Adopt ${adopted.length === 1 ? 'this hook' : `these ${adopted.length} hooks`}?`, options)))
      return;
    project.draft.save();
    say(
      `Adopted under "${HOOK_RUNNER}":`,
      indent(adopted.join('\n')),
      indent(changes.map(describeChange).join('\n')),
      '',
      `Each still runs as a plain hook where Prebrief is absent or disabled. "${project.cli} uninstall" puts them back.`,
    );
  });
}
