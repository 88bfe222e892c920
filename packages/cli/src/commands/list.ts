import { faultProblem, redactor } from '@prebrief/runtime';
import { entryJson } from '../manage/groups.js';
import { declaredSections, inventoryOf, offerSections } from '../manage/inventory.js';
import { withProject } from '../project/project.js';
import { bold, indent, say, sayJson, withProgress } from './terminal.js';

export function list({ json }: { json?: boolean }): Promise<void> {
  return withProject(async (project) => {
    const inventory = await withProgress('Loading providers', inventoryOf(project));
    if (json) {
      const entries = inventory.entries.map((entry) => {
        const fault = inventory.faults.get(entry);
        const problem = fault && redactor(process.env)(faultProblem(entry.provider, fault).message);
        return { ...entryJson(entry), status: fault?.outcome ?? (entry.enabled === false ? 'off' : 'on'), problem };
      });
      return sayJson({ entries, providers: inventory.offers, problems: inventory.problems });
    }
    for (const [title, text] of [...declaredSections(inventory), ...offerSections(inventory)])
      say(bold(title), indent(text), '');
    say(`Add one with "${project.cli} add <provider>", or run "${project.cli}" in a terminal to be guided.`);
  });
}
