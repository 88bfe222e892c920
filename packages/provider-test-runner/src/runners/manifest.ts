import { join } from 'node:path';
import { ancestors, stampOf } from '@prebrief/kit/paths';
import * as z from 'zod';
import { readText } from '../paths.js';
import { parseJson } from '../reports/report.js';

const texts = z.record(z.string(), z.string()).catch({});
const manifest = z.object({
  name: z.string().catch(''),
  version: z.string().catch(''),
  scripts: texts,
  config: texts,
  dependencies: texts,
  devDependencies: texts,
  jest: z.unknown().optional(),
  main: z.string().optional().catch(undefined),
  workspaces: z.unknown().optional(),
  exports: z.unknown().optional(),
});

export type Manifest = z.output<typeof manifest>;

/** Nothing if there is none, or if it is no JSON. */
export const parseManifest = (dir: string): Manifest | undefined =>
  parseJson(manifest, readText(join(dir, 'package.json')));

export const readManifest = (dir: string): Manifest => parseManifest(dir) ?? manifest.parse({});

/** The folder of a package, as Node finds it from `dir`. */
export function installed(name: string, dir: string): string | undefined {
  const places = ancestors(dir).map((each) => join(each, 'node_modules', name));
  return places.find((place) => stampOf(join(place, 'package.json')));
}
