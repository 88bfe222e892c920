import { basename } from 'node:path';
import type { Edit } from '@prebrief/kit/edits';
import { parseManifest } from '@prebrief/kit/packages';
import { decodeText } from '@prebrief/kit/text';
import { bytesOf, linesOf } from './contents.js';
import type { Job } from './job.js';

const LOCKFILE = /^(?:package-lock\.json|pnpm-lock\.yaml|(?:yarn|bun)\.lock)$/;
const PYTHON_PINS = /^(?:(?:uv|poetry|pdm)\.lock|requirements.*\.txt)$/;

function pinsIn(file: string, bytes?: Buffer): string[] {
  if (basename(file) !== 'package.json')
    return linesOf(bytes).filter((line) => /^version = "|^[\w.[\]-]+ ?[=~><]=|\bsha512-|^checksum: /.test(line));
  const { dependencies, devDependencies } = parseManifest(decodeText(bytes ?? Buffer.alloc(0))) ?? {};
  return Object.entries({ ...dependencies, ...devDependencies }).map((pin) => pin.join(' '));
}

/**
 * A file in which the edits removed one of a job's packages, or gave it another version. The earlier content is checked
 * with the packages that are installed now, so what that broke looks older there. Cargo and Go fetch their own.
 */
export async function upgradeIn({ tool, edits: own }: Job, all: readonly Edit[]): Promise<string | undefined> {
  const pinning = ['mypy', 'pyright'].includes(tool)
    ? all.filter(({ file }) => PYTHON_PINS.test(basename(file)))
    : [
        ...own.filter(({ file }) => tool !== 'command' && basename(file) === 'package.json'),
        ...all.filter(({ file }) => /tsc|lint|biome/.test(tool) && LOCKFILE.test(basename(file))),
      ];
  for (const { file, before } of pinning) {
    const now = new Set(pinsIn(file, bytesOf(file)));
    if (pinsIn(file, await before()).some((pin) => !now.has(pin))) return basename(file);
  }
  return undefined;
}
