import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { News } from '@prebrief/core';
import type { Sandbox } from './sandbox.js';

/** A provider that pushes what `push` hands it, from its latest run. */
export const PUSHER = `import { existsSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
let latest, relaying;
async function relay(file) {
  for (; ; await sleep(20)) {
    if (!existsSync(file)) continue;
    await latest(JSON.parse(readFileSync(file, 'utf8')));
    rmSync(file);
  }
}
export default {
  name: 'pusher',
  provide({ push, env, options }) {
    latest = push;
    relaying ??= relay(env.HOME + '/news.json');
    return options.result;
  },
};`;

/** Resolves once the session has the news. */
export async function push({ home }: Sandbox, news: News): Promise<void> {
  const file = join(home.dir, 'news.json');
  home.write({ 'draft.json': JSON.stringify(news) });
  renameSync(join(home.dir, 'draft.json'), file);
  while (existsSync(file)) await sleep(20);
}
