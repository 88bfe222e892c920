import { join } from 'node:path';
import type { CheckContext, Finding } from '@prebrief/core';
import { openRepository } from '@prebrief/kit/git';
import { realPath } from '@prebrief/kit/paths';
import { configuredAt, LINTERS } from './linters.js';
import { type Options, TOOLS } from './options.js';
import { chosenTools } from './plan.js';
import { installed, run } from './program.js';
import { configsAbove } from './projects.js';

/** Starts each tool that the project has configured, anywhere in a monorepo, for its version. */
export async function checkTools(context: CheckContext<Options>): Promise<Finding[]> {
  const { options, env, signal, deadline } = context;
  const projectDir = realPath(context.projectDir);
  const repository = await openRepository({ ...context, cwd: projectDir });
  const root = repository?.root ?? projectDir;
  const manifests = (await repository?.read('ls-files', '-z', '*package.json', '*tsconfig.json', '*.toml')) ?? '';
  const dirs = [
    ...new Set([projectDir, ...manifests.split('\0').flatMap((file) => (file ? join(root, file, '..') : []))]),
  ];

  const findings: Finding[] = [];
  let anyConfigured = false;
  for (const tool of chosenTools(options)) {
    const isConfigured = (dir: string): unknown =>
      tool === 'tsc' ? configsAbove(join(dir, 'any.ts'), root)[0] : configuredAt(LINTERS[tool], dir, root);
    const dir = dirs.find(isConfigured) ?? (options.tools.includes(tool) ? projectDir : undefined);
    if (!dir) continue;
    anyConfigured = true;
    try {
      const program = tool === 'tsc' ? installed('typescript', 'tsc', [dir]) : LINTERS[tool].program([dir]);
      const { exitCode } = await run(program, ['--version'], dir, { env, signal, deadline });
      if (exitCode !== 0)
        findings.push({ message: `\`${tool} --version\` fails in ${dir}.`, fix: `Install ${tool} again.` });
    } catch (error) {
      const [message = '', ...fix] = (error instanceof Error ? error.message : String(error)).split(
        /(?<=\.) (?=[A-Z])/,
      );
      findings.push({ message, fix: fix.join(' ') });
    }
  }
  if (anyConfigured || options.command || context.scope === 'user') return findings;
  return [
    { message: `None of ${TOOLS.join(', ')} is configured in ${root}.`, fix: 'Name one in "tools", or set "command".' },
  ];
}
