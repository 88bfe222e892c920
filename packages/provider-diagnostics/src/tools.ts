// What the engine is given: how to find the commands, watch them and read them.
import { statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Edits, Tool } from '@prebrief/kit/edits';
import { goFilesLeftOut } from '@prebrief/kit/packages';
import { finderFor, pathFrom } from './find.js';
import type { Options } from './options.js';
import { watch } from './probe.js';
import { mayRewrite } from './programs.js';
import { read } from './read.js';
import { stepsOf } from './steps.js';
import { warmTsc } from './warm-tsc.js';

/** mypy's cache takes two contents of one size, written in the same second, for the same. */
async function outwaitMypy({ files, command }: Edits): Promise<void> {
  if (!stepsOf(command.line, command.dir).some((step) => /mypy/i.test(step))) return;
  const written = Math.max(...files.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0), 0);
  await setTimeout(Math.max(0, Math.min(1000, Math.ceil(written / 1000) * 1000 + 20 - Date.now())));
}

const goBuild: Tool = {
  name: 'go',
  read: ({ command }) => (stepsOf(command.line, command.dir).includes('go vet ./...') ? {} : undefined),
  leftOut: goFilesLeftOut,
};

export function toolsFor({ tools, command }: Options): Tool[] {
  const findIn = finderFor(tools);
  const checks: Tool = {
    name: 'checks',
    find(folder) {
      const { dir, env, isProject } = folder;
      const found = command && tools.length === 0 ? [] : findIn(folder);
      if (!command || !isProject) return found;
      const own = { line: command, env: { PATH: pathFrom(dir, env) }, mayRewrite: mayRewrite(stepsOf(command, dir)) };
      return [{ ...own, kind: 'lint' }, ...found];
    },
    watch,
    read,
    async build(edits) {
      await outwaitMypy(edits);
      return undefined;
    },
  };
  return [checks, warmTsc, goBuild];
}
