import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ancestors } from '@prebrief/kit/paths';
import { jsonIn } from '@prebrief/kit/text';
import * as z from 'zod';
import type { Checker } from '../checker.js';
import { type Diagnostic, NotChecked } from '../job.js';
import { noReport } from '../program.js';
import { readLines } from '../reports.js';

const failure = z.object({ Pos: z.string().default(''), Err: z.string() });
const listed = z.object({
  Dir: z.string(),
  Export: z.string().optional(),
  GoFiles: z.array(z.string()).default([]),
  Error: failure.optional(),
  DepsErrors: z.array(failure).default([]),
});
const vetted = z.record(z.string(), z.record(z.string(), z.array(z.object({ posn: z.string(), message: z.string() }))));

const objectsIn = (text: string): unknown[] => (text.match(/^\{\r?$.*?^\}/gms) ?? []).map(jsonIn);

function compileErrors({ Dir, Error: own, DepsErrors }: z.output<typeof listed>): Diagnostic[] {
  const read = ({ Pos, Err }: z.output<typeof failure>): Diagnostic[] =>
    readLines(`${Pos && `${Pos}: `}${Err.replace(/\n\t/g, ' ')}`) ?? [];
  // An import cycle has no place.
  const unplaced: Diagnostic[] =
    own && read(own).length === 0 ? [{ file: Dir, line: 1, severity: 'error', message: own.Err }] : [];
  return [...(own ? read(own) : []), ...DepsErrors.flatMap(read), ...unplaced];
}

export const goVet: Checker = {
  name: 'go-vet',
  kinds: ['types', 'lint'],
  sources: /\.go$/,
  configs: ['go.mod'],
  reach: 'project',
  starts: /^go vet(?= |$)/,
  valued: /^--?(?:tags|mod|modfile|vettool)$/,
  dropped: /^--?(?:json|fix|diff)$/,
  rootOf: (dir) => dir,
  program: () => ({ tool: 'go', file: 'go', args: [] }),
  async check({ flags: given, dir, edited, place, exec, read }) {
    const flags = given.filter((word, index) => word.startsWith('-') || goVet.valued.test(given[index - 1] ?? ''));
    const building = flags.filter((word) => /^(?:[^-]|--?(?:tags|mod))/.test(word));
    const inWorkspace = ancestors(dir).some((each) => existsSync(join(each, 'go.work')));
    const modules = inWorkspace ? (await exec(['list', '-m', '-f', '{{.Dir}}/...'])).stdout.trim() : '';
    // go vet names one type error of a package, and gives up on all when an import is missing. The compiler doesn't.
    const all = [
      '-e',
      '-export',
      '-test',
      '-gcflags=-e',
      '-buildvcs=false',
      '-json=Dir,Export,GoFiles,Error,DepsErrors',
    ];
    const listing = await exec(['list', ...building, ...all, ...(modules || './...').split(/\r?\n/)]);
    if (listing.exitCode !== 0) throw noReport(listing, place);
    const packages = objectsIn(listing.stdout).flatMap((each) => listed.safeParse(each).data ?? []);
    const errors = read(listing, packages.flatMap(compileErrors)).map((each) => ({ ...each, hides: dir }));
    const broken = new Set(packages.flatMap(({ Dir, Export, GoFiles }) => (Export || !GoFiles.length ? [] : Dir)));
    const sound = [...new Set(packages.map(({ Dir }) => Dir))].filter((each) => !broken.has(each));

    const vet = sound.length > 0 ? await exec(['vet', ...flags, '-json', ...sound]) : undefined;
    const notes = objectsIn(`${vet?.stdout}\n${vet?.stderr}`)
      .flatMap((each) => Object.values(vetted.safeParse(each).data ?? {}).flatMap((rules) => Object.entries(rules)))
      .flatMap(([rule, found]) =>
        found.flatMap(({ posn, message }) =>
          (readLines(`${posn}: ${message}`) ?? []).map((each): Diagnostic => ({ ...each, rule, kind: 'lint' })),
        ),
      );
    const isUnreached = (folder: string): boolean =>
      broken.has(place.pathOf(folder)) && !errors.some(({ file }) => dirname(file) === folder);
    const reason = 'an older error in an imported package stops go vet';
    return {
      found: [...errors, ...(vet ? read(vet, notes) : [])],
      gap: edited.map(dirname).some(isUnreached)
        ? new NotChecked(reason, `Fix what \`go vet ./...\` reports in ${dir}.`, 'checker-stopped')
        : undefined,
    };
  },
};
