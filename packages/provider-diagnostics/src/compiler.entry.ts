import { createRequire } from 'node:module';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Compiler, type Overlay } from './compiler.js';
import { affectedProjects } from './projects.js';

export interface Request {
  root: string;
  files: readonly string[];
  overlay: Overlay;
}

const compiler = new Compiler(createRequire(import.meta.url)(workerData));

parentPort?.on('message', async ({ root, files, overlay, reply }: Request & { reply: MessagePort }) => {
  const configs = await affectedProjects(files, root, (config) => compiler.describe(config));
  reply.postMessage(configs.flatMap((config) => compiler.check(config, overlay)));
});
