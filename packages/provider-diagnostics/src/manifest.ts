import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ancestors } from '@prebrief/kit/paths';
import * as z from 'zod';
import { textOf } from './contents.js';
import { jsonIn } from './reports.js';

const strings = z.record(z.string(), z.string()).catch({});
const manifest = z.object({
  name: z.string().catch(''),
  version: z.string().catch(''),
  bin: strings,
  scripts: strings,
  dependencies: strings,
  devDependencies: strings,
});

export type Manifest = z.output<typeof manifest>;

/** A package.json that is broken has nothing in it. */
export const manifestOf = (text: string): Manifest => manifest.safeParse(jsonIn(text)).data ?? manifest.parse({});

export const manifestIn = (dir: string): Manifest => manifestOf(textOf(join(dir, 'package.json')));

/** The folder of a package, as Node would find it from `dir`. */
export const installedAt = (name: string, dir: string): string | undefined =>
  ancestors(dir)
    .map((each) => join(each, 'node_modules', name))
    .find((each) => existsSync(join(each, 'package.json')));

/** The folder of the package that a folder belongs to. */
export const packageOf = (dir: string, root: string): string | undefined =>
  ancestors(dir, root).find((each) => existsSync(join(each, 'package.json')) && manifestIn(each).name);
