// What the engine is given: how to find the commands, watch them and read them.
import { setTimeout } from 'node:timers/promises';
import type { Edits, Tool } from '@prebrief/kit/edits';
import {
  goFilesLeftOut,
  membersOf,
  projectEnv,
  readManifest,
  stepsOf,
  workspaceBuild,
} from '@prebrief/kit/packages';
import { relativePath } from '@prebrief/kit/paths';
import { shellWord } from '@prebrief/kit/process';
import { finderFor } from './find.js';
import type { Options } from './options.js';
import { watch } from './probe.js';
import { mayRewrite, SCRIPT } from './programs.js';
import { read } from './read.js';
import { warmTsc } from './warm-tsc.js';

/** Whether a package's manifest gives its types by a source file. */
function hasSourceAsTypes(member: string): boolean {
  const { types, exports } = readManifest(member);
  return /(?<!\.d)\.tsx?"/.test(JSON.stringify([types, exports]));
}

async function build(edits: Edits): Promise<string | undefined> {
  const { command } = edits;
  const steps = stepsOf(command.line, command.dir).join();
  if (/mypy/i.test(steps)) {
    // mypy's cache can't tell apart two contents of one size that were written in the same
    // second. So the run waits for the next second, and any later content gets another time.
    await setTimeout(1020 - (Date.now() % 1000));
  }
  const needsTypes = command.kind === 'type' && command.sources === SCRIPT;
  // The type check of one member needs only what that member imports.
  const member = membersOf(command.dir).find((each) =>
    command.line.endsWith(` -p ${shellWord(relativePath(command.dir, each))}`),
  );
  return needsTypes && !/\b(?:turbo|nx|build)\b| -b\b/.test(steps)
    ? workspaceBuild(edits, hasSourceAsTypes, member)
    : undefined;
}

const goBuild: Tool = {
  name: 'go',
  read: ({ command }) =>
    stepsOf(command.line, command.dir).includes('go vet ./...') ? {} : undefined,
  leftOut: goFilesLeftOut,
};

export function toolsFor({ tools, command }: Options): Tool[] {
  const findIn = finderFor(tools);
  const checks: Tool = {
    name: 'checks',
    find(folder) {
      const { dir, root, env, isProject } = folder;
      const found = command && tools.length === 0 ? [] : findIn(folder);
      if (!command || !isProject) return found;
      const own = {
        line: command,
        env: projectEnv(dir, root, env),
        mayRewrite: mayRewrite(stepsOf(command, dir)),
      };
      return [{ ...own, kind: 'lint' }, ...found];
    },
    watch,
    read,
    build,
  };
  return [checks, warmTsc, goBuild];
}
