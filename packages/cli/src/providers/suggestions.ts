import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand } from '@prebrief/kit/process';
import { decodeText } from '@prebrief/kit/text';
import { type Environment, folderNames, isJsonObject, manifestOf } from '@prebrief/runtime';

/** What a project has, each as the words that follow "found". */
export type Signs = Partial<Record<'repository' | 'github' | 'jira' | 'tests' | 'linter' | 'documents', string>>;

const DOCUMENTS = '.claude/context';

/** Each is tried on the lines of `inventoryOf`. */
const TEST_RUNNERS = {
  Vitest: /^(file vitest\.config\.|needs vitest$|test .*\bvitest\b)/m,
  Jest: /^(file jest\.config\.|needs jest$|test .*\bjest\b)/m,
  'node --test': /^test .*--test\b/m,
  pytest: /^(file (pytest\.ini|conftest\.py)$|\[tool\.pytest)/m,
  'Go modules': /^file go\.mod$/m,
};
const LINTERS = {
  ESLint: /^file (eslint\.config\.|\.eslintrc)/m,
  Biome: /^file \.?biome\.jsonc?$/m,
  Oxlint: /^file (\.oxlintrc\.|oxlint\.config\.)/m,
  TypeScript: /^file tsconfig\.json$/m,
  Ruff: /^(file \.?ruff\.toml$|\[tool\.ruff)/m,
  mypy: /^(file \.?mypy\.ini$|\[tool\.mypy)/m,
  Pyright: /^(file pyrightconfig\.json$|\[tool\.pyright)/m,
  'cargo check': /^file Cargo\.toml$/m,
  'go vet': /^file go\.(mod|work)$/m,
};

/** The top folder's files, its dependencies, its test script and its pyproject.toml, as lines. */
function inventoryOf(dir: string): string {
  const { dependencies, devDependencies, scripts } = manifestOf(dir) ?? {};
  const lines = [
    ...folderNames(dir).map((name) => `file ${name}`),
    ...[dependencies, devDependencies]
      .filter(isJsonObject)
      .flatMap(Object.keys)
      .map((name) => `needs ${name}`),
    `test ${isJsonObject(scripts) ? scripts.test : ''}`,
  ];
  try {
    lines.push(decodeText(readFileSync(join(dir, 'pyproject.toml'))));
  } catch {
    // Not a Python project.
  }
  return lines.join('\n');
}

export async function signsOf(dir: string, env: Environment): Promise<Signs> {
  const git = await runCommand({ file: 'git', args: ['remote', '-v'], cwd: dir, env, deadline: Date.now() + 10_000 });
  const hosts = [...git.stdout.toString().matchAll(/\t(?:\w+:\/\/)?(?:[^@/\s]*@)?([\w.-]+)/g)].map(([, host = '']) =>
    host.toLowerCase(),
  );
  const isGitHub = hosts.some(
    (host) => /(^|\.)(github[.-]|ghe\.com$)/.test(host) || host === env.GH_HOST?.toLowerCase(),
  );
  const inventory = inventoryOf(dir);
  const found = (tools: Record<string, RegExp>): string | undefined =>
    Object.entries(tools)
      .flatMap(([name, sign]) => (sign.test(inventory) ? name : []))
      .join(' and ') || undefined;
  return {
    repository: git.exitCode === 0 ? 'a git repository' : undefined,
    github: isGitHub ? 'a GitHub remote' : undefined,
    jira: env.JIRA_BASE_URL ? 'JIRA_BASE_URL' : undefined,
    tests: found(TEST_RUNNERS),
    linter: found(LINTERS),
    documents: folderNames(join(dir, DOCUMENTS)).length > 0 ? DOCUMENTS : undefined,
  };
}
