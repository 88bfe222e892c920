import { join } from 'node:path';
import type { Finding } from '@prebrief/core';
import { ancestors } from '@prebrief/kit/paths';
import * as z from 'zod';
import { readText, stampOf } from '../paths.js';
import { parseJson } from '../reports/report.js';

const texts = z.record(z.string(), z.string()).catch({});
const manifest = z.object({
  name: z.string().catch(''),
  version: z.string().catch(''),
  scripts: texts,
  dependencies: texts,
  devDependencies: texts,
  jest: z.unknown().optional(),
});

export type Manifest = z.output<typeof manifest>;

export const readManifest = (dir: string): Manifest =>
  parseJson(manifest, readText(join(dir, 'package.json'))) ?? manifest.parse({});

/** The folder of the project's own copy of a package. A global one never counts. */
export function installed(name: string, dir: string): string | undefined {
  const places = ancestors(dir).map((each) => join(each, 'node_modules', name));
  return places.find((place) => stampOf(join(place, 'package.json')));
}

export const notInstalled = (name: string, dir: string): Finding => ({
  message: `${name} is not installed for ${dir}.`,
  fix: `Install that package's dependencies, or set testRunner's "command".`,
});
