import { join } from 'node:path';
import { readManifest } from '@prebrief/kit/packages';
import { relativePath } from '@prebrief/kit/paths';
import { readText } from '@prebrief/kit/text';
import picomatch from 'picomatch';
import { ONLY_CHECKS, programAt, type Step, stepsOf, textOf } from './package-script.js';

/** How a workspace's own script, in `dir`, runs its members'. */
export interface Delegation {
  dir: string;
  /** Such as `dotenv -e .env.test --`, as shell text. */
  wrappers: readonly string[];
  /** The steps before it that may make something for the tests, as shell text. Builds are not among them. */
  prelude: readonly string[];
  /** It builds the members first. */
  builds: boolean;
  /** The script that it runs in each member, and the arguments that it adds, as shell text. */
  script?: string;
  args: string;
  includes(member: string): boolean;
}

const INCLUDES = /^(?:-F|--(?:filter|workspace|scope|include|projects))$/;
const EXCLUDES = /^--(?:exclude|ignore)$/;

/** A command that runs the scripts of a workspace's members. */
const isDelegation = (program: string, args: string[]): boolean =>
  /^(?:turbo|lerna|nx|wsrun)$/.test(program) ||
  (/^(?:p?npm|yarn|bun)$/.test(program) &&
    args.some((word) => /^(?:-r|-ws?|-F|--(?:recursive|filter|workspaces?)\b|workspaces?$)/.test(word)));

const isBuild = ({ words }: Step): boolean => words.some(({ value }) => /^(?:build|-b|--build)$/.test(value));

const wordsOf = (parts: Step['outer']): string[] =>
  parts.flatMap(({ assignments, words }) => [
    ...(assignments.length > 0 ? ['env'] : []),
    ...[...assignments, ...words].map(({ text }) => text),
  ]);

/** Nothing if the `test` script of `dir` starts no members' scripts. */
export function delegationIn(dir: string): Delegation | undefined {
  const steps = stepsOf(readManifest(dir).scripts, 'test');
  const starting = steps.filter(({ words }) => programAt(words, isDelegation) >= 0);
  const step =
    starting.find((each) =>
      /\b(?:test|spec|unit)/.test(textOf({ words: each.words.slice(programAt(each.words, isDelegation)) })),
    ) ?? starting.at(-1);
  if (!step) return undefined;
  const at = programAt(step.words, isDelegation);
  const before = step.words.slice(0, at).filter(({ value }) => !/^(?:npx|pnpm|yarn|exec)$/.test(value));
  const dashes = step.words.findIndex(({ value }, index) => index > at && value === '--');
  const own = step.words
    .slice(at, dashes < 0 ? undefined : dashes)
    .flatMap(({ value }) => (value.startsWith('-') ? value.split(/=(.*)/s, 2) : value));

  const valuesOf = (flag: RegExp): string[] =>
    own
      .filter((_, index) => flag.test(own[index - 1] ?? ''))
      .flatMap((value) => (value.includes('{') ? value : value.split(',')));
  const chosen = [...valuesOf(INCLUDES), ...(own[0] === 'npm' ? valuesOf(/^-w$/) : [])];
  const excluded = [...valuesOf(EXCLUDES), ...chosen.flatMap((value) => (value.startsWith('!') ? value.slice(1) : []))];
  // A filter by dependencies or by git's history may take in any member.
  const included = chosen.some((value) => /\.\.\.|\[|^tag:/.test(value))
    ? []
    : chosen.filter((value) => !value.startsWith('!'));
  const matches = (patterns: readonly string[], member: string): boolean => {
    const { name } = readManifest(member);
    const names = [name, name.replace(/.*\//, ''), relativePath(dir, member)].filter(Boolean);
    return patterns.some(
      (pattern) =>
        pattern && names.some((each) => picomatch(pattern.replace(/^\{([^,]*)\}$/, '$1').replace(/^\.\//, ''))(each)),
    );
  };
  const pipeline = ['turbo.json', 'nx.json'].map((name) => readText(join(dir, name))).join();
  const earlier = steps.slice(0, steps.indexOf(step));
  return {
    dir,
    wrappers: wordsOf([...step.outer, { assignments: step.assignments, words: before }]),
    prelude: earlier
      .filter(
        (each) =>
          each.words.length > 0 && !starting.includes(each) && !isBuild(each) && !ONLY_CHECKS.test(textOf(each)),
      )
      .map((each) => wordsOf([...each.outer, each]).join(' ')),
    builds: steps.some(isBuild) || /"test"\s*:\s*\{[^}]*"\^?build"/.test(pipeline),
    script: own.find((value) => /^(?:test|spec|unit)[\w:-]*$/.test(value) && ![...chosen, ...excluded].includes(value)),
    args:
      dashes < 0
        ? ''
        : step.words
            .slice(dashes + 1)
            .map(({ text }) => ` ${text}`)
            .join(''),
    includes: (member) => (included.length === 0 || matches(included, member)) && !matches(excluded, member),
  };
}
