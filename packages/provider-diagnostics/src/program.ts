import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { ancestors, realPath } from '@prebrief/kit/paths';
import { runCommand } from '@prebrief/kit/process';
import { decodeText } from '@prebrief/kit/text';
import * as z from 'zod';
import { type Diagnostic, type Limits, TimedOut } from './job.js';
import { jsonIn } from './reports.js';

export interface Program {
  /** What messages call it. */
  tool: string;
  file: string;
  args: readonly string[];
}

export interface Output {
  exitCode: number;
  stdout: string;
  stderr: string;
}

const manifest = z.object({ version: z.string(), bin: z.record(z.string(), z.string()) });

/** The project's own copy of a package, as Node would find it from the first of `dirs` that has one. */
export function installed(
  name: string,
  tool: string,
  dirs: readonly string[],
): Program & { dir: string; major: number } {
  const candidates = dirs.flatMap((each) => ancestors(each)).map((each) => join(each, 'node_modules', name));
  const dir = candidates.find((each) => existsSync(join(each, 'package.json')));
  const found = dir ? manifest.safeParse(jsonIn(readFileSync(join(dir, 'package.json'), 'utf8'))).data : undefined;
  const bin = found?.bin[tool];
  if (dir && bin)
    return { tool, file: process.execPath, args: [join(dir, bin)], dir, major: Number.parseInt(found.version, 10) };
  throw new Error(
    `${tool} is not installed for ${dirs[0]}. Run \`npm install --save-dev ${name}\`, or leave it out of "tools".`,
  );
}

export async function run(
  { tool, file, args }: Program,
  more: readonly string[],
  cwd: string,
  limits: Limits,
): Promise<Output> {
  const { end, exitCode, signal, errorCode, ...streams } = await runCommand({
    file,
    args: [...args, ...more],
    cwd,
    ...limits,
  });
  if (end === 'timed-out') throw new TimedOut(tool);
  if (end === 'too-much-output') throw new Error(`${tool} printed more than 32 MiB. Make it ignore generated files.`);
  if (end === 'not-started')
    throw new Error(`${tool} could not be started (${errorCode}). Install it, or leave it out of "tools".`);
  if (exitCode === undefined) throw new Error(`${tool} was ended by ${signal}. Run it in ${cwd} to see why.`);
  const text = (bytes: Buffer): string => stripVTControlCharacters(decodeText(bytes));
  return { exitCode, stdout: text(streams.stdout), stderr: text(streams.stderr) };
}

/** The findings with real paths. A tool that prints no report, or fails without a finding, has given no verdict. */
export function verdict(tool: string, output: Output, cwd: string, found: Diagnostic[] | undefined): Diagnostic[] {
  if (!found || (found.length === 0 && output.exitCode !== 0)) {
    const said = `${output.stderr}\n${output.stdout}`
      .slice(0, 5000)
      .replace(/^ +at .*/gm, '')
      .replace(/[\s━]+/g, ' ')
      .trim()
      .slice(0, 400);
    throw new Error(
      `${tool} gave no report (exit code ${output.exitCode}). Run it in ${cwd} to see why.${said && ` It said: ${said}`}`,
    );
  }
  const paths = new Map(
    [...new Set(found.map(({ file }) => file))].map((file) => [file, realPath(resolve(cwd, file))]),
  );
  return found.map((each) => ({ ...each, file: paths.get(each.file) ?? each.file }));
}
