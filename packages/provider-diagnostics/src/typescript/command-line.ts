import { dirname, isAbsolute, resolve } from 'node:path';
import { NotChecked, type Place, type Report } from '../job.js';
import { findingsOf, nodeProgram, run } from '../program.js';
import { readTsc } from '../reports.js';
import type { Compiled } from './compiler.js';
import type { Described } from './projects.js';

/** After an error of syntax or in its options, tsc looks at no types. */
const STOPS = /^TS(?:1(?:00[2359]|1(?:09|10|2[678]|3[124-8]|46|6[01])|38[12]|43[45])|1700[28]|2688|5\d{3}|6053)$/;

export const withoutEmit = (flags: readonly string[]): readonly string[] =>
  flags.includes('--noEmit') ? flags : [...flags, '--noEmit'];

/** For the compilers that can't be kept warm: TypeScript 7 and vue-tsc. `flags` hold paths of the place. */
export function compileOnce(project: Described, flags: readonly string[], where: Place): Promise<Compiled & Report> {
  const { tool, dir, config, references, invocation } = project;
  const compile = async (place: Place, args: readonly string[]): Promise<Compiled & Report> => {
    const env = { ...place.limits.env, ...invocation?.env };
    const program = nodeProgram(tool === 'tsc' ? 'typescript' : tool, tool, dir, env);
    const cwd = place.pathOf(dirname(config));
    const output = await run(program, [...args, '--pretty', 'false', '--listFiles'], cwd, { ...place.limits, env });
    const all = findingsOf(output, readTsc(output.stdout, place.pathOf(config)), place);
    const isStopped = all.length > 0 && all.every(({ rule = '' }) => STOPS.test(rule));
    const loaded = output.stdout.split(/\r?\n/).filter((line) => isAbsolute(line) && !line.includes('/node_modules/'));
    const fix = `Fix it first: ${all[0]?.file}: ${all[0]?.message}`;
    return {
      found: isStopped ? all.map((each) => ({ ...each, hides: dirname(config) })) : all,
      gap: isStopped ? new NotChecked(`an older error stops ${tool}`, fix, 'checker-stopped') : undefined,
      loaded: loaded.map((file) => place.inTree(resolve(file))),
    };
  };
  // Referenced projects count by their declarations, which have to be built first.
  if (references.length > 0)
    return where.aside((place) => compile(place, ['--build', place.pathOf(config), '--force']));
  const info = `${where.cache(`${tool} ${config} ${flags}`)}.tsbuildinfo`;
  return compile(where, [
    '--project',
    where.pathOf(config),
    ...withoutEmit(flags),
    '--incremental',
    '--tsBuildInfoFile',
    info,
  ]);
}
