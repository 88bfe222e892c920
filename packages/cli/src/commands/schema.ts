import { installedProviders, isPath, messageOf } from '@prebrief/runtime';
import type { Command } from 'commander';
import { usualName } from '../providers/listings.js';
import { openProvider } from '../providers/open.js';
import { type Project, withProject } from '../settings/project.js';
import { type Described, settingsSchema } from '../settings/schema.js';
import { examples } from '../terminal/help.js';
import { remark, sayJson } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';

async function describe(project: Project, name: string): Promise<Described[]> {
  try {
    const { traits, optionsSchema } = await openProvider(project, name, 'project');
    const names = [...new Set([usualName(name), name])];
    return [{ names, description: traits.description, events: traits.events, options: await optionsSchema() }];
  } catch (error) {
    remark(`Left out: ${messageOf(error)}`);
    return [];
  }
}

function schema(): Promise<void> {
  return withProject(async (project) => {
    const files = project
      .onDisk()
      .read()
      .entries.map(({ provider }) => provider)
      .filter(isPath);
    const names = new Set([
      ...installedProviders(project.installation).map(({ packageName }) => packageName),
      ...files,
    ]);
    const loading = Promise.all([...names].map((name) => describe(project, name)));
    sayJson(settingsSchema((await withProgress('Loading providers', loading)).flat()));
  });
}

export const schemaCommand = (program: Command): Command =>
  program
    .command('schema')
    .description("print a JSON Schema of Prebrief's settings, with the options of installed providers")
    .addHelpText('after', examples('prebrief schema > .claude/prebrief.schema.json'))
    .addHelpText(
      'after',
      `
For completion in VS Code, add this to .vscode/settings.json:
  "json.schemas": [{ "fileMatch": ["**/.claude/settings*.json"], "url": "./.claude/prebrief.schema.json" }]`,
    )
    .action(schema);
