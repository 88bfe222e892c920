import { existsSync } from 'node:fs';
import { relativePath } from '@prebrief/kit/paths';
import { throughShell } from '@prebrief/kit/process';
import { type Job, NotChecked, type Scene } from '../job.js';
import { findingsOf, noReport, run } from '../program.js';
import { readLines } from '../reports.js';
import { hasFailed, readSarif } from '../sarif.js';

/** The entry's own `command`, which is handed the changed files. */
export function commandJobs({ options: { command }, edits, tree: { projectDir } }: Scene): Job[] {
  const files = edits.map(({ file }) => file);
  if (!command || !files.some((file) => existsSync(file))) return [];
  const program = { tool: `\`${command}\``, line: command, ...throughShell(command) };
  const job: Job = {
    tool: 'command',
    kinds: ['lint'],
    key: JSON.stringify([command, projectDir, files]),
    edits,
    async find(place, now) {
      // The prefix keeps a name such as `--fix.js` from being read as an option.
      const paths = files
        .filter((file) => existsSync(place.pathOf(file)))
        .map((file) => `./${relativePath(projectDir, file)}`);
      if (paths.length === 0 && now?.found.every(({ file }) => files.includes(file))) return { found: [] };
      const output = await run(program, paths, place.pathOf(projectDir), place.limits);
      const sarif = readSarif(output.stdout);
      if (sarif ? hasFailed(output.stdout) : /"runs"\s*:\s*\[/.test(output.stdout)) throw noReport(output, place);
      // SARIF may rightly hold only notes beside a failing exit code.
      const found = sarif
        ? findingsOf({ ...output, exitCode: 0 }, sarif, place)
        : findingsOf(output, readLines(`${output.stdout}\n${output.stderr}`), place);
      // It may have stopped there, before it came to the changed files.
      const other = output.exitCode !== 0 && !found.some(({ file }) => files.includes(file)) && found[0];
      if (!other) return { found };
      const reason = `${program.tool} fails on ${relativePath(projectDir, other.file)}, which was not edited`;
      return {
        found,
        gap: new NotChecked(reason, 'Fix that, or make it check only the files in "$@".', 'checker-stopped'),
      };
    },
  };
  return [job];
}
