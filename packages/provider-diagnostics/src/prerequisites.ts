import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CheckContext, Finding } from '@prebrief/core';
import { openRepository } from '@prebrief/kit/git';
import { ancestors, realPath } from '@prebrief/kit/paths';
import { configuredAt, scriptedAt } from './checker.js';
import { asNotChecked } from './job.js';
import { chosenTools, type Options, TOOLS, type ToolName } from './options.js';
import { chosenCheckers } from './plan.js';
import { nodeProgram, type Program, run } from './program.js';
import { STARTS } from './typescript/projects.js';

const VERSION: Partial<Record<ToolName, string[]>> = { 'go-vet': ['version'], clippy: ['clippy', '--version'] };

/** Starts each tool that the project has configured, anywhere in a monorepo, for its version. */
export async function checkTools(context: CheckContext<Options>): Promise<Finding[]> {
  const { options, env, signal, deadline } = context;
  const limits = { env, signal, deadline };
  const projectDir = realPath(context.projectDir);
  const repository = await openRepository({ ...context, cwd: projectDir });
  const root = repository?.root ?? projectDir;
  const listing = await repository?.read('ls-files', '-z', '*package.json', '*tsconfig.json', '*.toml', '*go.mod');
  const manifests = listing?.split('\0').flatMap((file) => (file ? join(root, file) : [])) ?? [];
  const dirs = [...new Set([projectDir, ...manifests.map(dirname)])];

  const checkers = await chosenCheckers(options, root, manifests, limits);
  const candidates: { name: ToolName; isUsed(dir: string): unknown; program(dir: string): Program }[] = [
    {
      name: 'tsc',
      isUsed: (dir) => ancestors(dir, root).some((each) => existsSync(join(each, 'tsconfig.json'))),
      program: (dir) => nodeProgram('typescript', 'tsc', dir, env),
    },
    {
      name: 'vue-tsc',
      isUsed: (dir) => scriptedAt(STARTS, dir).some(({ words }) => words[0] === 'vue-tsc'),
      program: (dir) => nodeProgram('vue-tsc', 'vue-tsc', dir, env),
    },
    ...checkers.map((checker) => ({
      name: checker.name,
      isUsed: (dir: string) => configuredAt(checker, dir, root) ?? scriptedAt(checker, dir)[0],
      program: (dir: string) => checker.program(dir, { root }, env),
    })),
  ];

  const findings: Finding[] = [];
  let configured = 0;
  for (const { name, isUsed, program } of candidates.filter((each) => chosenTools(options).includes(each.name))) {
    const dir = dirs.find(isUsed) ?? (options.tools.includes(name) ? projectDir : undefined);
    if (!dir) continue;
    configured++;
    try {
      const { exitCode } = await run(program(dir), VERSION[name] ?? ['--version'], dir, limits);
      if (exitCode !== 0)
        findings.push({
          code: 'checker-unavailable',
          message: `${name} does not start in ${dir}.`,
          fix: `Install ${name} again.`,
        });
    } catch (error) {
      findings.push(asNotChecked(error).finding);
    }
  }
  if (findings.length < configured) return findings.map((finding) => ({ ...finding, works: 'partly' }));
  if (configured > 0 || options.command || context.scope === 'user') return findings;
  return [
    {
      code: 'checker-none',
      message: `None of ${TOOLS.join(', ')} is configured in ${root}.`,
      fix: 'Name one in "tools", or set "command".',
    },
  ];
}
