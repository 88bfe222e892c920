// Runs a project's command as it is, and gathers what the tools have seen of it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { keptPath } from '../edits/kept.js';
import { isolated, type Site } from '../edits/overlay.js';
import { withScratch } from '../edits/scratch.js';
import { CLOCK_SLACK_MS } from '../edits/tree-edits.js';
import { relativePath, stampOf, statsOf } from '../paths/index.js';
import { ACCESS_LOG } from '../process/confinement.js';
import { runCommand } from '../process/run.js';
import { shellWord, throughShell } from '../process/shell.js';
import { CLEAN_UP_ON_INTERRUPT, GRACE_MS } from '../process/tree.js';
import { readText } from '../text/read.js';
import { anyCompiler } from './findings.js';
import { bareOutcome, describeAll, type Outcome, outcomeOf, type RunRequest } from './outcome.js';
import { staleFileOutside } from './stale-files.js';
import { linesOf, withoutFrames } from './text.js';
import type { FinishedRun, FoundCommand, Report, Tool, Variables } from './tool.js';

/** Of a longer output, the middle is dropped, and the run counts as cut short. */
const MOST_OUTPUT_BYTES = 64 * 1024 * 1024;
/** So many of the last pieces of output are always kept. */
const LAST_CHUNKS = 100;
const LAST_LINES = 25;
/** More paths than this may not fit on a command line. */
const MOST_FILES = 200;
const DENIED = /EACCES|Permission denied|Operation not permitted/;

export const takesFiles = ({ line }: FoundCommand): boolean => line.includes('"$@"');

/** Rejects, with the reason, if the command must be isolated and can't be. */
export function observe(request: RunRequest): Promise<Outcome> {
  const { tree, command, limits, replacements } = request;
  if (replacements || command.mayRewrite || request.build)
    return isolated(tree, replacements ?? new Map(), limits, (site) => runAt(site, request));
  const same = <T>(value: T): T => value;
  return withScratch((scratch) =>
    runAt({ scratch, written: tree.root, place: same, pathOf: same, inTree: same }, request),
  );
}

async function runAt(site: Site, request: RunRequest): Promise<Outcome> {
  const { checker, tree, command, limits, replacements, wrapper } = request;
  const scratch = join(site.scratch, 'run');
  mkdirSync(scratch);
  const exists = (file: string): unknown => {
    const path = relativePath(tree.root, file);
    return replacements?.has(path) ? replacements.get(path) : stampOf(file);
  };
  // The prefix keeps a name such as `--fix.js` from being read as an option.
  const files = request.files.filter(exists).map((file) => `./${relativePath(command.dir, file)}`);
  if (takesFiles(command) && files.length === 0) return bareOutcome('passed', 0);

  const { build } = request;
  const builtMark = join(scratch, 'built');
  const line = build
    ? `${build} || exit\n: > ${shellWord(builtMark)}\n${command.line}`
    : command.line;
  const accessLog = join(site.scratch, 'access');
  const logging = request.editedSince && { [ACCESS_LOG]: accessLog };
  const chunks: Buffer[] = [];
  let bytes = 0;
  const startedAt = Date.now();
  const { end, exitCode, signal } = await runCommand(
    site.place({
      ...limits,
      ...throughShell(`exec 2>&1\n${line}`, files.length > MOST_FILES ? [] : files),
      cwd: command.dir,
      env: { ...variablesFor(request, site, scratch), ...logging },
      wrapper,
      graceMs: GRACE_MS,
      onOutput(chunk) {
        bytes += chunk.length;
        if (bytes > MOST_OUTPUT_BYTES) chunks.splice(-LAST_CHUNKS, 1);
        chunks.push(chunk);
      },
    }),
  );
  limits.signal.throwIfAborted();
  const ms = Date.now() - startedAt;
  if (end === 'timed-out') return bareOutcome('late', ms);

  const output = site.inTree(linesOf(Buffer.concat(chunks).toString()).join('\n'));
  const wasWritten = (file: string): boolean =>
    (statsOf(file)?.ctimeMs ?? 0) + CLOCK_SLACK_MS >= startedAt;
  const cwd = join(site.written, relativePath(tree.root, command.dir));
  const written = (pattern: string): string[] =>
    globSync(pattern, { cwd, absolute: true, dot: true, ignore: ['**/node_modules', '**/.git'] })
      .filter(wasWritten)
      .map((file) => readText(file));
  const reports = reportsOf({ command, scratch, exitCode, output, written }, checker.tools, site);
  const outcome = outcomeOf(reports, exitCode !== 0, ms, request);
  if (outcome.end === 'passed') return outcome;

  outcome.staleFile =
    request.mayBeStale?.find((path) => !wasWritten(join(site.written, path))) ??
    staleFileOutside(readText(accessLog), site, request);
  outcome.wasDenied = DENIED.test(output);
  outcome.cutShort ||= bytes > MOST_OUTPUT_BYTES;
  const failedBuild = stampOf(builtMark) ? undefined : build;
  if (!outcome.failures.some(({ isWarning }) => !isWarning)) {
    const ending = signal ? `was ended by ${signal}` : `exited with ${exitCode}`;
    const error = `\`${failedBuild ?? command.line}\` ${ending}.${lastLinesOf(output)}`;
    outcome.failures = describeAll([{ error, trace: output }], request);
    outcome.cutShort = true;
  }
  if (!failedBuild) return outcome;
  // The command itself has not started, so whatever the build has found may hide more.
  const failures = outcome.failures.map((each) => ({
    ...each,
    failedBuild,
    hidesOthers: !each.isWarning,
  }));
  return { ...outcome, failures, cutShort: true };
}

function lastLinesOf(output: string): string {
  const lines = withoutFrames(output).match(/^.*\S.*/gm) ?? [];
  return ['', ...lines.slice(-LAST_LINES)].join('\n');
}

function variablesFor(request: RunRequest, site: Site, scratch: string): Variables {
  const { checker, command, limits } = request;
  // This file outlasts the run, so that a quick pass can start a runner with the same variables.
  const cleanUp = `${keptPath(CLEAN_UP_ON_INTERRUPT)}-clean-up.cjs`;
  if (!readText(cleanUp)) writeFileSync(cleanUp, CLEAN_UP_ON_INTERRUPT);
  const given = { ...limits.env, ...command.env };
  // A folder of the tree on `PATH`, such as that of a virtual environment, is the copy's in a copy.
  const inSite = Object.entries(given).map(([name, value]) => [
    name,
    value?.replace(/(?<=^|:)\/[^:]*/g, site.pathOf),
  ]);
  let env: Variables = {
    ...Object.fromEntries(inSite),
    PWD: site.pathOf(command.dir),
    NODE_OPTIONS: `${given.NODE_OPTIONS ?? ''} --require ${JSON.stringify(cleanUp)}`.trim(),
    // Python trusts a compiled file whose source has the same size and time, in whole seconds.
    PYTHONDONTWRITEBYTECODE: '1',
  };
  for (const tool of checker.tools) env = { ...env, ...tool.watch?.({ command, scratch, env }) };
  return env;
}

function reportsOf(run: FinishedRun, tools: readonly Tool[], site: Site): Map<Tool, Report> {
  const reports = new Map<Tool, Report>();
  const inTree = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? site.inTree(value) : value;
  const fallbacks = [...tools.filter(({ isFallback }) => isFallback), anyCompiler];
  for (const tool of [...tools.filter(({ isFallback }) => !isFallback), ...fallbacks]) {
    // A compiler's errors may explain a run whose tests have all passed.
    const isExplained = [...reports.values()].some(
      ({ failures, passed }) => failures?.length || (tool !== anyCompiler && passed?.length),
    );
    const report = tool.isFallback && isExplained ? undefined : tool.read?.(run);
    if (report) reports.set(tool, JSON.parse(JSON.stringify(report), inTree));
  }
  return reports;
}
