import { wiredHooks } from '@prebrief/claude-code';
import { SETTINGS_KEY } from '@prebrief/runtime';
import { withProject } from '../project/project.js';
import { removeEmptyModFolders, unwire } from '../project/wiring.js';
import { describeChange, indent, say } from './terminal.js';

export function uninstall({ user, dryRun }: { user?: boolean; dryRun?: boolean }): Promise<void> {
  return withProject(async (project) => {
    const owner = user ? 'user' : 'project';
    unwire(project, owner);
    const list = indent(project.draft.changes.map(describeChange).join('\n'));
    if (list === '') say(`Prebrief is not wired into ${user ? 'your user settings' : project.dir}. Nothing changed.`);
    else if (dryRun) say('This would change:', list, 'Nothing was written.');
    else {
      project.draft.save();
      removeEmptyModFolders(project, owner);
      say("Removed Prebrief's wiring, and put back any adopted hooks:", list);
      if (project.entries([owner]).length > 0)
        say(`Your "${SETTINGS_KEY}" entries stay, and do nothing until you run: ${project.cli} init`);
    }
    if (!user && project.files(['user']).some(({ value }) => wiredHooks(value).length > 0)) {
      say(`Your user settings still wire it for all projects. To remove that too: ${project.cli} uninstall --user`);
    }
  });
}
