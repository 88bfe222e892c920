import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { installedAt, readManifest } from '@prebrief/kit/packages';
import { realPath } from '@prebrief/kit/paths';
import { runCommand, shellWord } from '@prebrief/kit/process';
import { decodeText } from '@prebrief/kit/text';
import { type Diagnostic, type Limits, NotChecked, type Place, timedOut } from './job.js';

export interface Program {
  /** What messages call it. */
  tool: string;
  file: string;
  args: readonly string[];
  /** The user's own line, if it is one. Default: none. */
  line?: string;
}

export interface Output {
  tool: string;
  cwd: string;
  exitCode: number;
  stdout: string;
  stderr: string;
}

export const onPath = (name: string, { PATH = '' }: Limits['env']): boolean =>
  PATH.split(delimiter).some((dir) => ['', '.exe', '.cmd'].some((ending) => existsSync(join(dir, name + ending))));

/** A package's program, found as a script in `dir` would find it. */
export function nodeProgram(name: string, tool: string, dir: string, env: Limits['env']): Program {
  const home = installedAt(name, dir);
  const bin = home && readManifest(home).bin[tool];
  if (bin) return { tool, file: process.execPath, args: [join(home, bin)] };
  if (onPath(tool, env)) return { tool, file: tool, args: [] };
  throw new NotChecked(
    `${tool} is not installed`,
    `Install the dependencies in ${dir} (\`npm install --save-dev ${name}\` adds it), or leave it out of "tools".`,
  );
}

export async function run(
  { tool, file, args, line }: Program,
  more: readonly string[],
  cwd: string,
  limits: Limits,
): Promise<Output> {
  limits.onRun?.(line ?? [tool, ...more.map(shellWord)].join(' '), cwd);
  const { end, exitCode, signal, errorCode, ...streams } = await runCommand({
    file,
    args: [...args, ...more],
    cwd,
    ...limits,
  });
  if (end === 'timed-out') throw timedOut(tool);
  if (end === 'too-much-output') throw new NotChecked(`${tool} printed over 32 MiB`, 'Make it ignore generated files.');
  if (end === 'not-started') {
    const reason = errorCode === 'ENOENT' ? 'is not installed' : `could not be started (${errorCode})`;
    throw new NotChecked(`${tool} ${reason}`, 'Install it, or leave it out of "tools".');
  }
  if (exitCode === undefined) throw new NotChecked(`${tool} was ended by ${signal}`, `Run it in ${cwd} to see why.`);
  const text = (bytes: Buffer): string => stripVTControlCharacters(decodeText(bytes));
  return { tool, cwd, exitCode, stdout: text(streams.stdout), stderr: text(streams.stderr) };
}

export function noReport({ tool, cwd, exitCode, stdout, stderr }: Output, { inTree }: Place): NotChecked {
  const said = inTree(`${stderr}\n${stdout}`.slice(0, 5000))
    .replace(/^ +at .*/gm, '')
    .replace(/[\s━]+/g, ' ')
    .trim()
    .slice(0, 240);
  const reason = `${tool} gave no report (exit code ${exitCode})`;
  return new NotChecked(reason, `Run it in ${inTree(cwd)} to see why.`, 'checker-refused', said);
}

/** The findings with the tree's real paths. A tool that prints no report, or fails without a finding, has given none. */
export function findingsOf(output: Output, found: Diagnostic[] | undefined, place: Place): Diagnostic[] {
  if (!found || (found.length === 0 && output.exitCode !== 0)) throw noReport(output, place);
  const paths = new Map<string, string>();
  const inTree = (file: string): string => {
    const path = paths.get(file) ?? place.inTree(realPath(resolve(output.cwd, file)));
    paths.set(file, path);
    return path;
  };
  return found.map((each) => ({
    ...each,
    file: inTree(each.file),
    hides: each.hides && inTree(each.hides),
    message: place.inTree(each.message),
  }));
}
