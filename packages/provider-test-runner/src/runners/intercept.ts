import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { StartingRun } from '@prebrief/kit/edits';
import { isOnPath } from '@prebrief/kit/packages';

/**
 * For a program that takes no flags from a variable. `script` is a line of shell that may change
 * `"$@"` before the real program starts. That gets the `PATH` that it would have had, since a build
 * may be cached by it.
 */
export function intercept(
  { scratch, env }: StartingRun,
  program: string,
  script: string,
): StartingRun['env'] | undefined {
  if (!isOnPath(program, env)) return undefined;
  const dir = join(scratch, `${program}-shim`);
  mkdirSync(dir);
  const restorePath = `_pb_own="\${0%/*}:"; PATH="\${PATH%%"$_pb_own"*}\${PATH#*"$_pb_own"}"`;
  writeFileSync(
    join(dir, program),
    `#!/bin/sh\n${restorePath}\n${script}\nexec ${program} "$@"\n`,
    { mode: 0o755 },
  );
  return { PATH: [dir, env.PATH].join(delimiter) };
}
