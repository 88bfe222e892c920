import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '@prebrief/core';
import { exports as resolveExports } from 'resolve.exports';
import { oncePerVersion } from '../files.js';
import { parseSettings } from '../settings/file.js';

/** The files that a package exports under a subpath: for `import` first, and then for `require`. */
export const exportedFiles = ({ exports }: JsonObject, subpath: string): string[] =>
  [false, true].flatMap((require) => {
    try {
      const options = { require, conditions: ['prebrief'] };
      return resolveExports({ name: 'package', exports }, subpath, options) ?? [];
    } catch {
      return [];
    }
  });

const readManifest = oncePerVersion((file): JsonObject => {
  try {
    return parseSettings(readFileSync(file, 'utf8'));
  } catch {
    // An install may have written only half of it. Loading the package says what is missing.
    return {};
  }
});

/** A folder's package.json: nothing if it has none, and empty if it can't be read. */
export const manifestOf = (dir: string): JsonObject | undefined =>
  readManifest(join(dir, 'package.json'));
