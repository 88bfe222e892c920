// The command that a person would type to test a JavaScript project.
import type { Folder, ProjectCommand, Tool } from '@prebrief/kit/edits';
import {
  installedAt,
  membersOf,
  packageManagerOf,
  parseManifest,
  readManifest,
  workspaceOf,
} from '@prebrief/kit/packages';
import { hasNode, wordsIn } from '@prebrief/kit/shell';
import { buildFor } from '../javascript/builds.js';
import { testedIn } from '../javascript/probe.js';

const SOURCES = /\.(?:[cm]?[jt]sx?|vue|svelte)$/;
/** A script with no other program than these is a placeholder, such as that of `npm init`. */
const IDLE_PROGRAM = /^(?:echo|exit|true|:)$/;
const TEST_FILES = ['**/*[._-]{test,spec}.{,c,m}{j,t}s{,x}', '{,**/}test/*.{,c,m}{j,t}s'];
const CONFIGS = {
  'vitest run': 'vitest.{config,workspace}.*',
  jest: 'jest.config.*',
  mocha: '.mocharc.*',
};
/** How each manager starts a program of the project's. None of them downloads one. */
const EXEC: Record<string, string> = {
  npm: 'npx --no',
  pnpm: 'pnpm exec',
  yarn: 'yarn',
  bun: 'bun run',
};

const hasTestScript = (dir: string): boolean =>
  hasNode(
    readManifest(dir).scripts.test ?? '',
    (node) => node.kind === 'command' && !IDLE_PROGRAM.test(node.words[0] ?? ''),
  );

function lineForMembers(manager: string, { has }: Folder): string {
  if (manager === 'pnpm') return 'pnpm -r test';
  if (manager === 'bun') return "bun run --filter '*' test";
  // Yarn 1 has no way to pass over a member without the script.
  return has('.yarnrc.yml', '.pnp.cjs')
    ? 'yarn workspaces foreach -Ap run test'
    : 'npm test --workspaces --if-present';
}

function lineFor(folder: Folder, manager: string): string | undefined {
  const { dir, root, has, text } = folder;
  const manifest = text('package.json');
  // The edit that is being checked may be the one that broke the file.
  const isBroken = !parseManifest(manifest) && /"test"\s*:/.test(manifest);
  if (hasTestScript(dir) || isBroken) return manager === 'bun' ? 'bun run test' : `${manager} test`;
  if (workspaceOf(dir, root) !== dir) return undefined;
  const exec = EXEC[manager];
  if (has('nx.json')) return `${exec} nx run-many -t test`;
  if (/"test"\s*:/.test(text('turbo.json'))) return `${exec} turbo run test`;
  if (membersOf(dir).some(hasTestScript)) return lineForMembers(manager, folder);
  const configured = Object.entries(CONFIGS).find(([, pattern]) => has(pattern))?.[0];
  if (configured) return `${exec} ${configured}`;
  if (!manifest && !folder.isProject) return undefined;
  const files = folder.glob(TEST_FILES, manifest ? 4 : 1);
  const sample = files.slice(0, 5).map(text).join('');
  if (/['"]bun:test['"]/.test(sample)) return 'bun test';
  if (/['"]node:test['"]/.test(sample)) return 'node --test';
  if (/['"]vitest['"]/.test(sample)) return `${exec} vitest run`;
  return readManifest(dir).jest ? `${exec} jest` : undefined;
}

/** Says so if the command starts a dependency that is not installed. */
function whatLacks(folder: Folder, line: string, manager: string): ProjectCommand['lacks'] {
  if (folder.has('.pnp.cjs') || folder.above('.pnp.cjs')[0]) return undefined;
  const { dependencies, devDependencies, scripts } = readManifest(folder.dir);
  const missing = wordsIn(`${line}\n${scripts.test ?? ''}`).find(
    (word) => (dependencies[word] ?? devDependencies[word]) && !installedAt(word, folder.dir),
  );
  if (!missing) return undefined;
  const fix = `Run: ${manager} install`;
  return { code: 'tests-runner-missing', message: `${missing} is not installed.`, fix };
}

export const packageScript: Tool = {
  name: 'package script',
  find(folder) {
    const { dir, root, has, isProject } = folder;
    if (!isProject && !has('package.json')) return undefined;
    const manager = packageManagerOf(dir, root, folder.env);
    const line = lineFor(folder, manager);
    if (!line) return undefined;
    const names = Object.keys(readManifest(dir).scripts);
    const others = names.filter(
      (name) => /^test[:_-]/.test(name) && !/watch|update|debug|ui$/.test(name),
    );
    return {
      line,
      sources: SOURCES,
      others: others.map((name) => `${manager} run ${name}`),
      lacks: whatLacks(folder, line, manager),
    };
  },
  read({ scratch, output, command }) {
    // Bun sets none of the variables that the probe goes by, but it names each member as its script
    // ends.
    const named = output.match(/^\S+(?= test: Exited with code)/gm);
    const ofBun = named
      ? membersOf(command.dir).filter((member) => named.includes(readManifest(member).name))
      : [];
    return { folders: [...testedIn(scratch), ...ofBun] };
  },
  build: buildFor,
};
