// Each case is one turn in a real repository, with the real checker.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkContract, createFolder, events } from '@prebrief/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { skipWithout } from '../../../tools/rig/skip-without.js';
import { has } from '../../../tools/rig/workshop.js';
import {
  DEBUGGER,
  ESLINT,
  linters,
  member,
  NATIVE_TSC,
  scripts,
  shop,
  TS,
  tsconfig,
  WRONG_TYPE,
} from '../fixtures/shop.js';
import provider from './index.js';

skipWithout('make', /a recipe calls/);

const AFTER_EDITS = { on: ['PostToolUse'] } as const;
const CRATE = {
  'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n',
  'src/lib.rs': '',
};
const GO = { 'go.mod': 'module app\n\ngo 1.20\n', 'a.go': 'package app\n' };
const printf = (name) =>
  `package app\n\nimport "fmt"\n\nfunc ${name}() { fmt.Printf("%d", "one") }\n`;

const CASES = [
  {
    name: 'tsc, with a variable in its script',
    files: {
      ...TS,
      ...scripts({ typecheck: 'tsc --noEmit -p $\u007bTSCONFIG:-tsconfig.strict.json}' }),
      'tsconfig.json': tsconfig({ strict: false }),
      'tsconfig.strict.json': tsconfig({ strict: true }),
    },
    edit: { 'a.ts': 'export const a = (b) => b;\n' },
    ages: { 'a.ts:1 TS7006': 'new' },
  },
  {
    name: 'vue-tsc in place of tsc',
    files: {
      ...scripts({}, { devDependencies: { 'vue-tsc': '*' } }),
      'tsconfig.json': tsconfig({ lib: ['es2020'] }),
      'a.vue': '',
    },
    links: { vue: join(linters, 'vue') },
    edit: { 'a.vue': `<script lang="ts">\n${WRONG_TYPE}export default {};\n</script>\n` },
    ages: { 'a.vue:2 TS2322': 'new' },
  },
  {
    name: 'ESLint, whose script fixes nothing',
    files: { ...ESLINT, ...scripts({ lint: 'eslint --fix .' }), 'old one.js': DEBUGGER },
    edit: { 'a.js': `var a = 1;\nexport { a };\n${DEBUGGER}` },
    ages: { 'a.js:3 no-debugger': 'new', 'old one.js:1 no-debugger': 'older' },
  },
  {
    name: 'Biome, beyond its cap of twenty',
    files: { 'biome.json': {}, 'a.js': DEBUGGER.repeat(25) },
    edit: { 'z.js': DEBUGGER },
    some: {
      'z.js:1 lint/suspicious/noDebugger': 'new',
      'a.js:25 lint/suspicious/noDebugger': 'older',
    },
  },
  {
    name: 'Oxlint',
    files: { '.oxlintrc.json': { rules: { 'no-debugger': 'error' } }, 'old.js': DEBUGGER },
    edit: { 'a.js': DEBUGGER },
    ages: { 'a.js:1 eslint(no-debugger)': 'new', 'old.js:1 eslint(no-debugger)': 'older' },
  },
  {
    name: 'Prettier, on a document',
    files: { ...scripts({ lint: 'prettier --check "*.md"' }), 'old.md': '*  a\n' },
    edit: { 'a.md': '*  a\n' },
    ages: { 'a.md:1': 'new', 'old.md:1': 'older' },
  },
  {
    name: 'a script that stops at an older error',
    programs: NATIVE_TSC,
    files: {
      ...TS,
      ...ESLINT,
      ...scripts({ lint: 'tsc --noEmit && eslint .' }),
      'a.ts': WRONG_TYPE,
    },
    edit: { 'b.js': DEBUGGER },
    ages: { 'a.ts:1 TS2322': 'unknown' },
  },
  {
    name: 'a script whose older error is mended, which brings another to light',
    programs: NATIVE_TSC,
    files: {
      ...TS,
      ...ESLINT,
      ...scripts({ lint: 'tsc --noEmit && eslint .' }),
      'a.ts': WRONG_TYPE,
      'b.js': DEBUGGER,
    },
    edit: { 'a.ts': TS['a.ts'] },
    ages: { 'b.js:1 no-debugger': 'unknown' },
  },
  {
    name: 'a script with an older finding in its last step, in a file that moves',
    programs: NATIVE_TSC,
    files: { ...TS, ...ESLINT, ...scripts({ lint: 'tsc --noEmit && eslint .' }), 'b.js': DEBUGGER },
    edit: { 'b.js': null, 'c.js': DEBUGGER },
    ages: { 'c.js:1 no-debugger': 'older' },
  },
  {
    name: 'tsgo, which is the tsc of TypeScript 7',
    files: { ...TS, ...scripts({ typecheck: 'tsgo --noEmit' }), 'old.ts': WRONG_TYPE },
    programs: { tsgo: NATIVE_TSC.tsc },
    edit: { 'a.ts': WRONG_TYPE },
    ages: { 'a.ts:1 TS2322': 'new', 'old.ts:1 TS2322': 'older' },
  },
  {
    name: 'a workspace without scripts, where one member breaks another',
    programs: NATIVE_TSC,
    files: {
      ...scripts({}, { workspaces: ['packages/*'] }),
      ...member('one', {}, TS['a.ts']),
      ...member(
        'two',
        {},
        "import { a } from '../../one/src/index.js';\nexport const b: number = a;\n",
      ),
    },
    edit: { 'packages/one/src/index.ts': "export const a = 'one';\n" },
    ages: { 'packages/two/src/index.ts:2 TS2322': 'new' },
  },
  {
    name: 'a build that skips the projects behind an older error, as each did before TypeScript 5.6',
    files: {
      'one/tsconfig.json': tsconfig({ composite: true }),
      'one/a.ts': WRONG_TYPE,
      'two/tsconfig.json': { ...tsconfig(), references: [{ path: '../one' }] },
      'two/a.ts': TS['a.ts'],
    },
    options: { command: 'tsc -b two --stopBuildOnErrors' },
    edit: { 'two/a.ts': WRONG_TYPE },
    ages: { 'one/a.ts:1 TS2322': 'unknown' },
  },
  {
    name: 'Ruff, which is configured to fix',
    needs: 'ruff',
    files: { 'ruff.toml': 'fix = true\n[lint]\nselect = ["F"]\n', 'old.py': 'import os\n' },
    edit: { 'a.py': 'import sys\n' },
    ages: { 'a.py:1 F401': 'new', 'old.py:1 F401': 'older' },
  },
  {
    name: 'make lint, with ruff format --check',
    needs: 'ruff',
    files: {
      'ruff.toml': '',
      Makefile: 'lint:\n\truff check .\n\truff format --check .\n',
      'old.py': 'a  = 1\n',
    },
    edit: { 'a.py': 'b  = 1\n' },
    ages: { 'a.py:1 unformatted': 'new', 'old.py:1 unformatted': 'older' },
  },
  {
    name: 'mypy, after an edit that keeps the size',
    needs: 'mypy',
    files: {
      'mypy.ini': '[mypy]\npretty = true\n',
      'a.py': 'a: int = 111\n',
      'old.py': 'a: str = 1\n',
    },
    edit: { 'a.py': 'a: int = "1"\n' },
    ages: { 'a.py:1 assignment': 'new', 'old.py:1 assignment': 'older' },
  },
  {
    name: 'Pyright',
    files: { 'pyrightconfig.json': {}, 'old.py': 'a: str = 1\n' },
    edit: { 'a.py': 'a: int = "1"\n' },
    ages: { 'a.py:1 reportAssignmentType': 'new', 'old.py:1 reportAssignmentType': 'older' },
  },
  {
    name: 'cargo check, beside a benchmark for the nightly compiler',
    needs: 'cargo',
    files: { ...CRATE, 'benches/speed.rs': '#![feature(test)]\nextern crate test;\n' },
    edit: { 'src/lib.rs': '#[cfg(not(test))]\npub fn a() -> u8 { "one" }\n' },
    ages: { 'src/lib.rs:2 E0308': 'new' },
  },
  {
    name: 'Clippy',
    needs: 'cargo-clippy',
    files: { ...CRATE, 'clippy.toml': '' },
    edit: { 'src/lib.rs': 'pub fn a(b: u8) -> bool { b == b }\n' },
    ages: { 'src/lib.rs:1 clippy::eq_op': 'new' },
  },
  {
    name: 'go vet',
    needs: 'go',
    files: { ...GO, 'old.go': printf('Old') },
    edit: { 'a.go': printf('A') },
    ages: { 'a.go:5': 'new', 'old.go:5': 'older' },
  },
  {
    name: 'go vet, which stops at an older error',
    needs: 'go',
    files: { ...GO, 'old.go': 'package app\n\nvar old = missing\n' },
    edit: { 'a.go': printf('A') },
    ages: { 'old.go:3': 'unknown' },
  },
  {
    name: 'a command that takes the files and prints SARIF',
    needs: 'ruff',
    options: { command: 'ruff check --select F --output-format sarif "$@"', extensions: ['py'] },
    files: { 'a.py': 'import os\n', 'other.py': 'import os\n' },
    edit: { 'a.py': 'import os\nimport sys\n', 'notes.sh': '' },
    ages: { 'a.py:2 F401': 'new', 'a.py:1 F401': 'older' },
  },
  {
    name: 'a warning under --max-warnings 0, whatever the severity',
    options: { severity: 'error' },
    files: { ...ESLINT, ...scripts({ lint: 'eslint --max-warnings 0 .' }) },
    edit: { 'a.js': 'var a;\n' },
    ages: { 'a.js:1 no-var': 'new' },
  },
  {
    name: 'tools',
    programs: NATIVE_TSC,
    options: { tools: ['tsc'] },
    files: { ...TS, ...ESLINT },
    edit: { 'b.js': DEBUGGER },
    ages: {},
  },
];

describe('a turn', () => {
  for (const { name, needs, files, edit, ages, some, ...setup } of CASES) {
    it.skipIf(needs && !has(needs))(name, async () => {
      const project = await shop(files, setup);
      const turn = await project.turn(edit);
      const expected = Object.values(ages ?? some);
      if (ages) expect(turn.ages, turn.user).toEqual(ages);
      else expect(turn.ages).toMatchObject(some);
      const outcome = expected.includes('new')
        ? 'failed'
        : expected.includes('unknown')
          ? 'not-checked'
          : 'passed';
      expect(turn.outcomes.find((each) => each !== 'passed') ?? turn.outcomes[0]).toBe(outcome);
      expect(turn.isHeld).toBe(outcome === 'failed');
      // No check has written a file.
      const written = Object.entries(edit).filter(([, text]) => text !== null);
      for (const [file, text] of written)
        expect(readFileSync(join(project.dir, file), 'utf8')).toBe(text);
      expect(project.git('status', '--porcelain').trim().split('\n')).toHaveLength(
        Object.keys(edit).length,
      );
    });
  }

  it('tells a warning of a command that passes, and holds nothing', async () => {
    const turn = await (await shop(ESLINT, AFTER_EDITS)).turn({ 'a.js': 'var a;\n' });
    expect(turn).toMatchObject({
      isHeld: false,
      outcomes: ['passed'],
      model: expect.stringContaining('no-var'),
    });
  });

  it('tells no warning below the severity, and no ignored rule', async () => {
    const options = { severity: 'error', ignoreRules: ['no-deb*'] };
    const project = await shop(ESLINT, { ...AFTER_EDITS, options });
    const turn = await project.turn({ 'a.js': `var a;\n${DEBUGGER}` });
    expect(turn).toMatchObject({ outcomes: ['passed'], model: '' });
    expect(turn.ages).toEqual({});
  });

  it('runs no type check for a document or a picture', async () => {
    const turn = await (
      await shop({ ...TS, ...scripts({ typecheck: 'exit 1' }) }, AFTER_EDITS)
    ).turn({
      'a.md': '',
      'a.png': '',
    });
    expect(turn).toMatchObject({ notes: [], outcomes: [], model: '' });
  });

  it.skipIf(!has('go'))(
    'says that go vet leaves out a file behind a build constraint',
    async () => {
      const turn = await (await shop(GO)).turn({
        'a_plan9.go': 'package app\n\nvar a = missing\n',
      });
      expect(turn).toMatchObject({
        outcomes: ['not-checked'],
        user: expect.stringContaining('leaves out a_plan9.go'),
      });
    },
  );

  it('asks a warm tsc after an edit, and the whole command at the end', async () => {
    const project = await shop({ ...TS, ...scripts({ typecheck: 'tsc --noEmit' }) }, AFTER_EDITS);
    await project.turn({ 'b.ts': "import { a } from './a.js';\nexport const b: number = a;\n" });
    const broken = await project.edit({ 'a.ts': "export const a = 'one';\n" });
    expect(broken.notes).toEqual([expect.stringMatching(/^Ran only what/)]);
    expect(broken.model).toContain('b.ts:2 TS2322');
    expect((await project.edit({ 'a.ts': 'export const a = 2;\n' })).model).toContain(
      'b.ts passes again',
    );
    expect((await project.send(events.stop())).notes).toEqual([
      expect.stringMatching(/^Ran: npm run typecheck/),
    ]);
  });
});

describe('what runs', () => {
  it.each([
    ['each configured checker', { ...TS, ...ESLINT }, ['tsc --noEmit', 'eslint .']],
    [
      'no checker that a script covers',
      { ...TS, ...ESLINT, ...scripts({ lint: 'eslint . && npm run tsc', tsc: 'tsc' }) },
      ['npm run lint'],
    ],
    [
      'no script that a recipe calls',
      { ...scripts({ lint: 'eslint .' }), Makefile: 'lint:\n\tnpm run lint\n' },
      ['make lint'],
    ],
    ['nothing for a leftover .eslintrc.js', { ...TS, '.eslintrc.js': '' }, ['tsc --noEmit']],
    [
      'nx for its targets',
      { ...scripts({}), 'nx.json': { targetDefaults: { lint: {} } } },
      ['npx --no nx run-many -t lint'],
    ],
    ['nothing of a sample', { ...TS, 'testdata/Cargo.toml': '' }, ['tsc --noEmit']],
  ])('is %s', async (_, files, lines) => {
    const findings = await (await shop(files)).session().check();
    expect(findings.map(({ message }) => message)).toEqual(
      lines.map((line) => `Runs \`${line}\`.`),
    );
  });

  it('is nothing, with the next step, where a configured checker is not installed', async () => {
    const project = await shop({
      ...TS,
      ...scripts({}, { devDependencies: { '@typescript/native-preview': '*' } }),
    });
    const turn = await project.turn({ 'a.ts': WRONG_TYPE });
    expect(turn).toMatchObject({
      outcomes: ['not-checked'],
      user: expect.stringContaining('tsgo is not installed'),
    });
  });
});

it('keeps the contract', async () => {
  const folder = createFolder();
  onTestFinished(folder.remove);
  expect(await checkContract(provider, { cwd: folder.dir })).toEqual([]);
});
