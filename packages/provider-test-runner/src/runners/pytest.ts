import { writeFileSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import type { Finding } from '@prebrief/core';
import { worktreesBelow } from '@prebrief/kit/git';
import { ancestors, stampOf } from '@prebrief/kit/paths';
import { readText } from '@prebrief/kit/text';
import { PYTEST_PLUGINS } from '../entries.js';
import { PYTEST_SETTINGS } from '../kinds.js';
import { has } from '../paths.js';
import { comparisonIn } from '../reports/output.js';
import { parseJson, report } from '../reports/report.js';
import type { Word } from '../script/commands.js';
import { makeRecipe } from '../script/makefile.js';
import { isNamedInSettings } from '../selection/python.js';
import { conclude, concludeUntouched, execute, type Ran, withScratch } from './execute.js';
import type { Limits, Suite } from './runner.js';

const NOTHING_COLLECTED = 5;

const DJANGO: Finding = {
  code: 'tests-runner-missing',
  message: 'This Django project is not set up for pytest.',
  fix: `Set testRunner's "command" to "python manage.py test".`,
};

function lacksDjango(dir: string, env: Limits['env'], args: readonly Word[]): boolean {
  const texts = [
    ...[...PYTEST_SETTINGS, 'conftest.py', 'tests/conftest.py'].map((name) => readText(join(dir, name))),
    ...args.map(({ value }) => value),
  ];
  return (
    has(dir, 'manage.py') &&
    /django/.test(readText(join(dir, 'manage.py'))) &&
    !env.DJANGO_SETTINGS_MODULE &&
    !/DJANGO_SETTINGS_MODULE|--ds\b|django\.setup|settings\.configure/.test(texts.join())
  );
}

const isMissing = (ran: Ran): boolean =>
  !ran.started || /No module named '?pytest'?\s*$|Command not found: python/.test(ran.stderr);

export function pytestSuite(dir: string, top: string): Suite {
  const finding: Finding = {
    code: 'tests-runner-missing',
    message: `pytest was not found for ${dir}.`,
    fix: `Install it in a .venv there or on PATH, or set testRunner's "command".`,
  };
  const pytest = async (
    limits: Limits,
    homes: readonly string[],
    args: readonly string[],
    more: Limits['env'] = {},
  ): Promise<Ran | undefined> => {
    const env = {
      ...more,
      PYTHONPATH: [dir, more.PYTHONPATH ?? limits.env.PYTHONPATH, PYTEST_PLUGINS].filter(Boolean).join(delimiter),
      // Cached bytecode hides an edit of the same size within one second.
      PYTHONDONTWRITEBYTECODE: '1',
    };
    for (const launcher of await launchers(homes, limits)) {
      const ran = await execute(limits, dir, [...launcher, ...args], env);
      if (!isMissing(ran)) return ran;
    }
    return undefined;
  };
  return {
    runner: 'pytest',
    dir,
    language: 'Python',
    byFile: true,
    needsAll: (reached) => isNamedInSettings(dir, reached),
    lacks: async (limits) => ((await pytest(limits, ancestors(dir, top), ['--version'])) ? undefined : finding),
    run: ({ selection, tree, copy, isUntouched, ...limits }) =>
      withScratch(async (scratch) => {
        const checkouts = [tree.root, tree.mainRoot ?? []].flat();
        const homes = checkouts.flatMap((root) => ancestors(join(root, relative(top, dir)), root));
        const edited = tree.edits.map(({ file }) => copy?.pathOf(file) ?? file);
        const plan = {
          selection: selection === 'all' ? null : selection,
          root: top,
          elsewhere: checkouts.filter((root) => root !== top),
          edited,
          worktrees: worktreesBelow(dir),
        };
        writeFileSync(join(scratch, 'plan.json'), JSON.stringify(plan));
        const recipe = await makeRecipe(dir, ['pytest'], limits);
        if ('fix' in recipe) return { kind: 'unable', finding: recipe };
        const { env, args } = recipe;
        if (lacksDjango(dir, { ...limits.env, ...env }, args)) return { kind: 'unable', finding: DJANGO };
        const ours = [
          '-p',
          'prebrief_pytest',
          '--tb=short',
          '--continue-on-collection-errors',
          '--maxfail=0',
          '-o',
          `cache_dir=${scratch}`,
        ];
        const more = { ...env, PREBRIEF_SCRATCH: scratch, HYPOTHESIS_STORAGE_DIRECTORY: scratch };
        const ran = await pytest(
          limits,
          homes,
          [...args.map(({ value }) => value), ...(isUntouched ? [] : ours)],
          more,
        );
        if (!ran) return { kind: 'unable', finding };
        if (isUntouched) return concludeUntouched(ran);

        const found = parseJson(report, readText(join(scratch, 'report.json')));
        const installed = readText(join(scratch, 'installed.txt'));
        if (installed) {
          const message = `The tests import an installed copy of the edited code (${installed}).`;
          return { kind: 'unable', finding: { message, fix: 'Install the project as editable: pip install -e .' } };
        }
        const failures = found?.failures.map((failure) => ({ ...failure, ...comparisonIn(failure.error) })) ?? [];
        return conclude(
          ran.exitCode === NOTHING_COLLECTED ? { ...ran, exitCode: 0 } : ran,
          found && { ...found, failures },
        );
      }),
  };
}

/** A virtual environment has the project's dependencies, so no other pytest may stand in for its own. */
async function launchers(homes: readonly string[], limits: Limits): Promise<string[][]> {
  const pythonIn = (environments: (string | undefined)[]): string | undefined =>
    environments
      .flatMap((each) => (each ? [join(each, 'bin/python'), join(each, 'Scripts/python.exe')] : []))
      .find(stampOf);
  let python = pythonIn([
    ...homes.flatMap((home) => ['.venv', 'venv', 'env'].map((name) => join(home, name))),
    limits.env.VIRTUAL_ENV,
  ]);
  for (const [lock, ...ask] of [
    ['poetry.lock', 'poetry', 'env', 'info', '--path'],
    ['Pipfile', 'pipenv', '--venv'],
  ] as const) {
    for (const home of homes.filter((each) => has(each, lock)))
      python ??= pythonIn([(await execute(limits, home, ask)).stdout.trim()]);
  }
  return python ? [[python, '-m', 'pytest']] : [['pytest'], ['python3', '-m', 'pytest'], ['python', '-m', 'pytest']];
}
