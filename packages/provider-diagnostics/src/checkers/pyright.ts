import { installedAt } from '@prebrief/kit/packages';
import { jsonIn } from '@prebrief/kit/text';
import * as z from 'zod';
import type { Checker } from '../checker.js';
import { nodeProgram, noReport } from '../program.js';
import type { ReportReader } from '../reports.js';
import { inVirtualEnv, ownCodeFirst, PYTHON, pythonProgram } from './python.js';

const report = z.object({
  generalDiagnostics: z.array(
    z.object({
      file: z.string(),
      severity: z.string(),
      message: z.string(),
      rule: z.string().optional(),
      range: z.object({ start: z.object({ line: z.number(), character: z.number() }) }).optional(),
    }),
  ),
});

const readPyright: ReportReader = (text) =>
  report.safeParse(jsonIn(text)).data?.generalDiagnostics.flatMap(({ severity, range, ...rest }) => {
    const { line = 0, character = 0 } = range?.start ?? {};
    return severity === 'error' || severity === 'warning'
      ? { ...rest, severity, line: line + 1, column: character + 1 }
      : [];
  });

export const pyright: Checker = {
  name: 'pyright',
  kinds: ['types'],
  sources: PYTHON,
  configs: ['pyrightconfig.json'],
  mentions: { 'pyproject.toml': /^\[+\s*tool\.pyright\b/m },
  reach: 'project',
  starts: /^pyright(?= |$)(?!.* --(?:verifytypes|createstub|version))/,
  valued: /^(?:-[ptv]|--(?:project|typeshedpath|venvpath|pythonpath|pythonplatform|pythonversion|level))$/,
  dropped: /^(?:-w|--(?:watch|outputjson|stats|verbose|dependencies))$/,
  program: (dir, tree, env) =>
    installedAt('pyright', dir) ? nodeProgram('pyright', 'pyright', dir, env) : pythonProgram('pyright')(dir, tree),
  async check(run) {
    const { flags, targets, dir, place, exec, read } = run;
    const python = flags.some((flag) => /^(?:-v|--(?:python|venv)path)/.test(flag))
      ? undefined
      : inVirtualEnv('python', dir, run.tree);
    const args = [...flags, ...(python ? ['--pythonpath', python] : []), '--outputjson', ...targets];
    const output = await exec(args, { env: await ownCodeFirst(run) });
    // It goes on with its defaults when it can't read its configuration.
    if (output.exitCode > 1) throw noReport(output, place);
    return { found: read(output, readPyright(output.stdout)) };
  },
};
