import { join } from 'node:path';
import { valueAt } from '@prebrief/host-kit';
import type { Host } from '@prebrief/runtime';
import { userFile } from './locator.js';

/** Gemini CLI loads GEMINI.md, and the files that its setting `context.fileName` names. */
export const instructions: Host['instructions'] = (projectDir, env) => {
  const namesIn = (file: string) => valueAt(file, 'context', 'fileName');
  const named = namesIn(join(projectDir, '.gemini/settings.json')) ?? namesIn(userFile(env)) ?? [];
  return ['GEMINI.md', named]
    .flat()
    .map((path) => ({ path: String(path), loadsOn: ['read', 'write'], followsImports: true }));
};
