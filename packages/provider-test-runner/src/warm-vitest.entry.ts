// The child process that keeps a project's own Vitest loaded. Arguments: its API's path, then the project's flags.
import { setTimeout } from 'node:timers/promises';
import { loadVitest } from './vitest/instance.js';
import { type Reply, request } from './vitest/messages.js';

const CLOSING_MS = 1000;

const [api = '', ...args] = process.argv.splice(2);
const loading = loadVitest(api, args);
// A failure to load is the answer to the first request.
loading.catch(() => {});

async function answer(message: unknown): Promise<Reply> {
  try {
    return await (await loading).run(request.parse(message).changed);
  } catch (error) {
    return { kind: 'broken', reason: String(error) };
  }
}

process.on('message', async (message) => process.send?.(await answer(message)));
process.on('disconnect', () => {
  void Promise.race([loading.then(({ close }) => close()), setTimeout(CLOSING_MS)]).finally(() => process.exit());
});
