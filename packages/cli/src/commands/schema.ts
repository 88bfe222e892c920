import { installedProviders, isPath, messageOf, plain } from '@prebrief/runtime';
import { openProvider } from '../manage/install.js';
import { settingsOnDisk } from '../manage/inventory.js';
import { usualName } from '../manage/names.js';
import { type Described, settingsSchema } from '../manage/settings-schema.js';
import { type Project, withProject } from '../project/project.js';
import { sayJson, withProgress } from './terminal.js';

async function describe(project: Project, name: string): Promise<Described[]> {
  try {
    const { traits, optionsSchema } = await openProvider(project, name, 'project');
    const names = [...new Set([usualName(name), name])];
    return [{ names, description: traits.description, events: traits.events, options: await optionsSchema() }];
  } catch (error) {
    process.stderr.write(`Left out: ${plain(messageOf(error))}\n`);
    return [];
  }
}

export function schema(): Promise<void> {
  return withProject(async (project) => {
    const files = settingsOnDisk(project)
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
