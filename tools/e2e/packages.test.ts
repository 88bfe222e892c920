import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '@prebrief/kit/process';
import { publint } from 'publint';
import ts from 'typescript';
import { describe, expect, test } from 'vitest';
import { publishedPackages, root, workspacePackages } from '../build/workspace.js';
import { downloadEnv, sh } from '../rig/consumer.js';
import { createSandbox } from '../rig/index.js';
import { installedModules, tarballs } from '../rig/packs.js';

const PROVIDER = { values: 'default', types: '' };
const EXPORTS = {
  '@prebrief/core': {
    values: 'defineProvider fitBudget mergeBlocks',
    types:
      'Attachment CheckContext Choice ContextBlock Decision Display EventName Finding Fitted Json JsonObject ' +
      'OptionsSchema Priority Problem Provider ProviderContext ProviderEvent ProviderResult SessionState StampedBlock ' +
      'ToolCall UserInteraction',
  },
  '@prebrief/testing': {
    values: 'checkContract createFolder createRepository events runProvider startSession tools',
    types: 'Folder Repository SendOptions TestResult TestSession TestSetup',
  },
};

const libraries = publishedPackages().filter(({ folder }) => folder !== 'cli');
const read = (...path) => readFileSync(join(...path), 'utf8');
const tsc = `node ${shellWord(join(root, 'node_modules/typescript/bin/tsc'))}`;

/** A project with all our tarballs and Node's types. */
async function typedProject(files) {
  const sandbox = await createSandbox({ files });
  symlinkSync(join(root, 'node_modules/@types'), join(sandbox.dir, 'node_modules/@types'));
  return sandbox;
}

test('only the command, core, the testing kit and the providers are published, all at one version', () => {
  const others = publishedPackages().filter(({ folder }) => !folder.startsWith('provider-'));
  expect(others.map(({ name }) => name)).toEqual(['prebrief', '@prebrief/core', '@prebrief/testing']);
  const { version } = JSON.parse(read(root, 'package.json'));
  expect([...new Set(workspacePackages().map((each) => each.version))]).toEqual([version]);
});

test.each(publishedPackages())('the tarball of $name is ready for npm', async ({ name, folder, version }) => {
  const pkgDir = join(installedModules(), name);
  expect((await publint({ pkgDir, pack: false, strict: true })).messages).toEqual([]);
  expect(read(pkgDir, 'LICENSE')).toBe(read(root, 'LICENSE'));
  expect(read(pkgDir, 'README.md')).toContain(name);
  expect(existsSync(join(pkgDir, 'src'))).toBe(false);

  const manifest = JSON.parse(read(pkgDir, 'package.json'));
  expect(manifest).toMatchObject({
    description: expect.any(String),
    license: 'MIT',
    engines: { node: '>=20' },
    keywords: expect.arrayContaining([folder.startsWith('provider-') ? 'prebrief-provider' : 'prebrief']),
    publishConfig: { access: 'public' },
  });
  expect(manifest.dependencies ?? {}).toEqual({});
  expect(manifest.peerDependencies?.['@prebrief/core']).toBe(/^(core|cli)$/.test(folder) ? undefined : `^${version}`);
  expect(Object.keys(manifest.exports)).toEqual([...(folder === 'cli' ? [] : ['.']), './package.json']);
});

test('each package exports just these values and types, and they compile for a strict user', async () => {
  const sandbox = await typedProject({
    'all.ts': `${libraries.map(({ name }, index) => `import * as p${index} from '${name}';\n`).join('')}
      import file from '@prebrief/provider-file';
      import { events, runProvider } from '@prebrief/testing';
      // @ts-expect-error: this would pass if the types had decayed to any
      (await runProvider(file, events.stop())).blocks[0].nothing;
      // @ts-expect-error: so would this
      file.nothing;`,
  });
  const file = join(sandbox.dir, 'all.ts');
  const typeRoots = [join(root, 'node_modules/@types')];
  const options = {
    module: ts.ModuleKind.NodeNext,
    strict: true,
    lib: ['lib.es2023.d.ts'],
    types: ['node'],
    typeRoots,
  };
  const program = ts.createProgram([file], options);
  expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), ts.createCompilerHost(options))).toBe('');

  const checker = program.getTypeChecker();
  for (const [index, { name }] of libraries.entries()) {
    const { values, types } = EXPORTS[name] ?? PROVIDER;
    const symbol = checker.getSymbolAtLocation(program.getSourceFile(file).statements[index].moduleSpecifier);
    const declared = checker.getExportsOfModule(symbol).map((each) => each.name);
    expect(declared.sort(), name).toEqual(`${values} ${types}`.trim().split(' ').sort());
    const script = `console.log(Object.keys(await import('${name}')).join(' '))`;
    expect(await sandbox.run('node', ['--input-type=module', '-e', script])).toMatchObject({ stdout: `${values}\n` });
  }
});

describe('the guide to writing a provider', () => {
  const guide = read(root, 'docs/writing-a-provider.md');
  const examples = Object.fromEntries(
    [...guide.matchAll(/^```\w+ title="(.+?)"\n(.*?)^```/gms)].map((m) => m.slice(1)),
  );
  const pick = (...names) => Object.fromEntries(names.map((name) => [name, examples[name]]));

  test('its one-file provider speaks', async () => {
    const sandbox = await createSandbox({ files: pick('tools/node-version.mjs', '.claude/settings.json') });
    expect(
      await sh(sandbox, 'npx --offline prebrief init --yes && npx --offline prebrief preview SessionStart'),
    ).toContain(process.version);
  });

  test('its package passes its tests in a scaffold made from the tarballs, and works when installed', async () => {
    const context = { onSessionStart: ['myFile'] };
    const sandbox = await createSandbox({ context, files: { 'README.md': 'Read me first' } });
    await sh(sandbox, `cd "$HOME" && ${shellWord(sandbox.bin)} new myFile`);
    const folder = 'prebrief-provider-my-file';
    const cwd = join(sandbox.home.dir, folder);
    expect(read(cwd, 'package.json')).toContain('"file:vendor/prebrief-testing-');
    sandbox.home.write({
      [`${folder}/src/index.ts`]: examples['src/index.ts'],
      [`${folder}/src/index.test.ts`]: examples['src/index.test.ts'],
      [`${folder}/package.json`]: {
        ...JSON.parse(read(cwd, 'package.json')),
        prebrief: JSON.parse(examples['package.json']).prebrief,
      },
    });
    const output = await sh(sandbox, 'npm install --prefer-offline --no-audit && npm test', {
      cwd,
      env: downloadEnv(),
    });
    expect(output).toMatch(/pass 3\n. fail 0/);
    await sh(
      sandbox,
      `npm install --offline --save-dev ${[cwd, ...tarballs(/^prebrief-\d/)].map(shellWord).join(' ')}`,
    );
    expect(await sh(sandbox, 'npx --offline prebrief preview SessionStart')).toContain('Read me first');
  });

  test('it names every field of the contract', () => {
    const source = ['block', 'event', 'provider', 'result'].map((name) => read(root, `packages/core/src/${name}.ts`));
    const fields = [...source.join('').matchAll(/^ {2}(\w+)\??[:(<]/gm)].map(([, field]) => field);
    expect(fields.length).toBeGreaterThan(60);
    expect(fields.filter((field) => !new RegExp(`\`${field}[\`(]`).test(guide))).toEqual([]);
  });
});

test("the examples in core's and the testing kit's readmes compile and run", async () => {
  const example = (folder) => /```ts\n(.*?)```/s.exec(read(root, 'packages', folder, 'README.md'))[1];
  const sandbox = await typedProject({ 'index.ts': example('core'), 'check.ts': example('testing') });
  const line = `${tsc} --strict --module nodenext --lib es2023 --types node --skipLibCheck check.ts && node check.js`;
  expect(await sh(sandbox, line)).toBe('');
});
