import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { spawnWorker } from '@prebrief/runtime/spawn';

/** The `prebrief` package's folder. This file is one level below it, as source and bundled. */
export const cliDir = join(fileURLToPath(import.meta.url), '../..');
export const dist = join(cliDir, 'dist');

export const startWorker = (projectDir: string, isShared: boolean): ReturnType<typeof spawnWorker> =>
  spawnWorker(join(dist, 'worker.cjs'), projectDir, isShared);
