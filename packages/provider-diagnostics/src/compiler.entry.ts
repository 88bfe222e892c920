import { createRequire } from 'node:module';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { Compiler, type Overlay, type Setup } from './typescript/compiler.js';

export type Request = { setup: Setup } & ({ vue: boolean } | { overlay: Overlay });

const compiler = new Compiler(createRequire(import.meta.url)(workerData));

parentPort?.on('message', ({ reply, setup, ...request }: Request & { reply: MessagePort }) => {
  reply.postMessage('vue' in request ? compiler.describe(setup, request.vue) : compiler.check(setup, request.overlay));
});
