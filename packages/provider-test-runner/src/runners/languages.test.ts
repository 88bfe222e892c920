// Python, Go, make and CTest, with the real programs. The slower runners are in tools/e2e/runners.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { has, workshop } from '../../../../tools/rig/workshop.js';
import { AT_STOP, newFailuresAfter } from '../../fixtures/fewer-runs.js';
import { commandsOf, env, open, run, testEach } from '../../fixtures/language-tests.js';
import { LANGUAGES, succeeds } from '../../fixtures/languages.js';
import provider from '../index.js';

const { pytest, unittest, Go, CTest } = LANGUAGES;

const PUSHED = { options: { waitMs: 0 } };

testEach({ pytest, unittest, Django: LANGUAGES.Django, Go, CTest });

describe.skipIf(!succeeds(pytest.needs))('Python', () => {
  it('runs plain pytest, which does not import from the working folder', async () => {
    const project = await workshop(
      provider,
      {
        'pytest.ini': '[pytest]\npythonpath = src',
        'src/app/u.py': 'Z = 1',
        'src/app/v.py': 'from app.u import Z',
        'tests/test_v.py': 'import app.v\ndef test_v(): pass',
      },
      { ...PUSHED, env },
    );
    expect(await newFailuresAfter(project, { 'src/app/v.py': 'from src.app.u import Z' })).toMatch(
      /tests\/test_v.py[\s\S]*No module named 'src'/,
    );
  });

  it.each([
    ['the detected command', {}],
    ["the user's command", { command: 'python -m pytest -q' }],
  ])(
    'activates the virtual environment, with its scripts and its editable install, for %s',
    async (_, options) => {
      const prepare = (dir) =>
        run(
          dir,
          `python3 -m venv --without-pip --system-site-packages .venv
        echo "$PWD/src" > "$(echo .venv/lib/*/site-packages)/shop.pth"
        printf '#!%s\\nimport shop\\n' "$PWD/.venv/bin/python" > .venv/bin/shop; chmod +x .venv/bin/shop`,
        );
      const files = {
        '.gitignore': '.venv',
        'src/shop.py': '',
        'tests/cli_test.py':
          'import subprocess\ndef test_starts(): subprocess.run(["shop"], check=True); import shop',
      };
      const project = await workshop(provider, files, {
        env,
        prepare,
        options: { ...options, waitMs: 0 },
      });
      expect(await newFailuresAfter(project, { 'src/shop.py': '1 / 0' })).toContain(
        'tests/cli_test.py > test_starts',
      );
    },
  );

  it.each([
    ['uv', 'uv.lock', `uv venv -q --system-site-packages "$UV_PROJECT_ENVIRONMENT" && uv lock -q`],
    ['poetry', 'poetry.lock', 'poetry lock -q'],
  ])(
    'goes through %s to an environment outside the project',
    { skip: !has('uv') || !has('poetry') },
    async (manager, _, line) => {
      const outside = createFolder();
      onTestFinished(outside.remove);
      const more = {
        UV_PROJECT_ENVIRONMENT: join(outside.dir, 'shop'),
        XDG_CACHE_HOME: outside.dir,
      };
      const files = {
        'pyproject.toml': '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"',
        'test_env.py': `import sys, unittest
class T(unittest.TestCase):
    def test_env(self): self.assertIn(${JSON.stringify(outside.dir)}, sys.prefix)`,
      };
      const project = await workshop(provider, files, {
        ...AT_STOP,
        env: { ...env, ...more },
        prepare: (dir) => run(dir, line, more),
      });
      expect((await project.turn({ 'shop.py': '' })).user).toContain(
        `1 test passes (${manager} run python -m unittest)`,
      );
    },
  );

  it('goes on after a failure in spite of -x, names subtests, parameters and errors in fixtures, and says what pytest leaves out', async () => {
    const tests = `import pytest, calc
@pytest.fixture
def three(): assert calc.add(1, 2) == 3, "no three"
def test_old(): assert False
def test_fixture(three): pass
class TestSum:
    @pytest.mark.parametrize("text", ["a - b::c"])
    def test_sum(self, text): assert calc.add(2, 2) == 4
def test_parts(subtests):
    with subtests.test(i=1): assert calc.add(3, 3) == 6`;
    const project = await open(
      pytest,
      {
        'pytest.ini': '[pytest]\naddopts = -x -q --ignore e2e',
        'test_calc.py': tests,
      },
      AT_STOP,
    );
    const { ages, model, user } = await project.turn({
      ...pytest.source('-'),
      'e2e/test_x.py': 'def test_x(): 1 / 0',
    });
    expect(user).toContain('leaves out e2e/test_x.py');
    expect(ages).toMatchObject({
      'test_calc.py > test_old': 'older',
      'test_calc.py > test_fixture': 'new',
      'test_calc.py > TestSum > test_sum[a - b > c]': 'new',
      'test_calc.py > test_parts (i=1)': 'new',
    });
    expect(model).toMatch(/no three[\s\S]*assert 0 == 4|assert 0 == 4[\s\S]*no three/);
  });

  it.each([
    ['a test file', pytest, { 'test_other.py': 'import absent' }],
    ['conftest.py', pytest, { 'conftest.py': 'import absent' }],
    ["a module of unittest's", unittest, { 'tests/test_other.py': 'import absent' }],
  ])('is not green while %s does not load', async (_, language, files) => {
    const project = await open(language, files, AT_STOP);
    expect(await project.turn(language.source('+  '))).toMatchObject({
      isHeld: false,
      outcomes: ['not-checked'],
    });
  });

  it('finds the project below a root that only has settings, and tests with no settings', async () => {
    const test = 'import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass';
    const files = {
      'pyproject.toml': '[tool.ruff]',
      'api/requirements.txt': '',
      'api/tests/a_test.py': test,
    };
    expect(await commandsOf(files)).toEqual([
      "Runs `python -m unittest discover -s tests -p '*_test.py'` in api.",
    ]);
  });
});

it.skipIf(!succeeds(LANGUAGES.Django.needs))(
  "names five of Django's errors under a command, with their causes",
  async () => {
    const tests = [1, 2, 3, 4, 5].map(
      (n) => `    def test_${n}(self): calc.add(1, 2) > 0 or reverse("page${n}")`,
    );
    const header =
      'import calc\nfrom django.test import SimpleTestCase\nfrom django.urls import reverse';
    const files = { 'tests.py': `${header}\nclass Pages(SimpleTestCase):\n${tests.join('\n')}` };
    const project = await open(LANGUAGES.Django, files, {
      options: { command: 'python manage.py test', waitMs: 0 },
    });
    const model = await newFailuresAfter(project, pytest.source('-'));
    expect(model.match(/Pages > test_\d/g)).toHaveLength(5);
    for (const n of [1, 2, 3, 4, 5]) expect(model).toContain(`Reverse for 'page${n}' not found`);
    expect(model).not.toContain('site-packages');
  },
);

describe.skipIf(!has('make') || !succeeds(pytest.needs))('make', () => {
  it("runs with the Makefile's own variables", async () => {
    const files = {
      Makefile: 'test: export DB=test.db\ntest:\n\tpytest\n',
      '.gitignore': '*.db',
      'test_calc.py': 'import os\ndef test_wipes(): open(os.environ.get("DB", "dev.db"), "w")',
    };
    const project = await open(pytest, files, {
      ...AT_STOP,
      prepare: (dir) => run(dir, 'echo data > dev.db'),
    });
    expect((await project.turn(pytest.source('+  '))).user).toBe(
      'Checked 1 file: 1 test passes (make test)',
    );
    expect(readFileSync(join(project.dir, 'dev.db'), 'utf8')).toBe('data\n');
  });

  it.each([
    [
      'passed',
      'Makefile',
      'check:\n\ttrue\n\tcd . && \\\n\t  RUNNER\n\n# The end\nother:\n\ttrue\n',
    ],
    ['passed', 'Makefile', '.PHONY: test unit\ntest: lint unit\nlint:\n\ttrue\nunit:\n\tRUNNER\n'],
    ['not-checked', 'Makefile', 'test: unit e2e\nunit:\n\tRUNNER\ne2e:\n\ttrue\n'],
    ['not-checked', 'Makefile', 'test:\n\tRUNNER\n\n\tsh e2e.sh\n'],
    ['not-checked', 'Makefile', 'test:\n\tRUNNER && sh e2e.sh\n'],
    ['passed', 'justfile', 'test *args:\n    true\n    RUNNER {{args}}\n'],
    ['not-checked', 'justfile', 'test:\n    RUNNER\n    sh e2e.sh\n'],
  ])(
    'with an older failure, has %s for the %s %j',
    { skip: !has('just') },
    async (outcome, name, text) => {
      const project = await open(
        unittest,
        { [name]: text.replace('RUNNER', unittest.line) },
        AT_STOP,
      );
      const { outcomes, user } = await project.turn(pytest.source('+  '));
      expect(outcomes).toEqual([outcome]);
      expect(user).toMatch(/\((?:make|just) /);
    },
  );

  it("leaves JavaScript to the package's script, which the Makefile would run again", async () => {
    const files = {
      'package.json': { scripts: { test: 'node a.js' } },
      Makefile: 'test:\n\tnpm test\n',
    };
    const project = await workshop(provider, files, { ...AT_STOP, env });
    expect((await project.turn({ 'a.js': '' })).user).toBe(
      'Checked 1 file: the command succeeds (npm test)',
    );
  });

  it("is not green after an older failure in the first step of the user's command", async () => {
    const project = await open(
      unittest,
      {},
      { ...AT_STOP, options: { command: `${unittest.line} && sh e2e.sh` } },
    );
    expect((await project.turn(pytest.source('+  '))).outcomes).toEqual(['not-checked']);
  });

  it('does not let a `check` that only lints stand in for the tests, and takes no variable for a target', async () => {
    const files = { ...pytest.files, Makefile: 'check:\n\truff check\n' };
    expect(await commandsOf(files)).toEqual(['Runs `make check`.', 'Runs `pytest`.']);
    expect(await commandsOf({ ...files, Makefile: 'test := a:b\n' })).toEqual(['Runs `pytest`.']);
  });
});

describe.skipIf(!has('go'))('Go', () => {
  const test = (body) => `package calc\nimport "testing"\n${body}`;

  it('is not green after an older panic, which ends the run', async () => {
    const project = await open(Go, {
      'calc/a_test.go': test('func TestFirst(t *testing.T) { panic("old") }'),
    });
    expect(await project.turn(Go.source('-'))).toMatchObject({
      outcomes: ['not-checked'],
      model: expect.stringContaining('calc/a_test.go > TestFirst: panic: old'),
    });
  });

  it('knows an older failure when Go runs for the first time on a machine', async () => {
    const config = createFolder();
    onTestFinished(config.remove);
    const project = await open(Go, {}, { env: { ...env, XDG_CONFIG_HOME: config.dir } });
    expect((await project.turn(Go.source('+  '))).ages).toEqual({ [Go.older]: 'older' });
  });

  it('misses no test when a subtest begins to fail beside an older failure', async () => {
    const parent = (body) => ({
      'calc/a_test.go': test(
        `func TestParts(t *testing.T) { t.Run("one", func(t *testing.T) { ${body} }) }`,
      ),
    });
    const turn = await (await open(Go, parent(''), AT_STOP)).turn(parent('t.Error("new")'));
    expect(turn.ages).toMatchObject({
      [Go.older]: 'older',
      'calc/a_test.go > TestParts/one': 'new',
    });
    expect(turn.user).not.toContain('fewer');
  });

  it('says which files the build leaves out, and tells an error in another once', async () => {
    const project = await open(Go, {}, AT_STOP);
    const { user } = await project.turn({
      'calc/a_windows.go': 'package calc\nvar _ = absent',
      'calc/tagged.go': '//go:build integration\n\npackage calc\nvar _ = absent',
    });
    expect(user).toContain('leaves out calc/a_windows.go, calc/tagged.go');
    expect((await project.turn({ 'calc/b.go': 'package calc\nvar _ = absent' })).ages).toEqual({
      'calc/b.go:2': 'new',
    });
  });

  it("tests the modules of a go.work together, and leaves a test's temporary folder where it is", async () => {
    const files = {
      'go.work': 'go 1.21\nuse (\n\t.\n\t./b // Ours\n)\n',
      'b/go.mod': 'module b\ngo 1.21',
    };
    const body =
      'func TestB(t *testing.T) { t.Error("in " + filepath.Dir(filepath.Dir(t.TempDir())) + ";") }';
    const project = await open(Go, files, PUSHED);
    expect(await project.session().check()).toMatchObject([
      { message: 'Runs `go test ./... ./b/...`.' },
    ]);
    const model = await newFailuresAfter(project, {
      'b/b_test.go': test(`import "path/filepath"\n${body}`),
    });
    expect(model).toContain('b/b_test.go > TestB');
    // The path of a socket there may have only 104 bytes.
    expect(model).toContain('in /tmp;');
  });

  it.each(['gotestsum -- -short ./...', 'go test -short ./...', 'go test -json -short ./...'])(
    'reads `%s` behind make, and runs no long test',
    { skip: !has('gotestsum') },
    async (line) => {
      const long = test('func TestLong(t *testing.T) { if !testing.Short() { t.Error("ran") } }');
      const project = await open(
        Go,
        { Makefile: `test:\n\t${line}\n`, 'calc/long_test.go': long },
        AT_STOP,
      );
      expect((await project.turn(Go.source('+  '))).ages).toEqual({ [Go.older]: 'older' });
    },
  );
});

it.skipIf(!has('rspec'))("tells Minitest's specs from RSpec's by what they load", async () => {
  const commandsWith = (spec) => commandsOf({ 'spec/calc_spec.rb': spec });
  expect(await commandsWith('RSpec.describe')).toEqual(['Runs `rspec`.']);
  expect(await commandsWith("require 'minitest/autorun'")).toEqual([
    expect.stringContaining('ruby -Ilib -Ispec -e \'Dir["./spec/**/*_spec.rb"]'),
  ]);
});

describe.skipIf(!succeeds(CTest.needs))('CTest', () => {
  it("calls a compile error new, and leaves the user's build folder as it is", async () => {
    const project = await open(CTest, {}, AT_STOP);
    const generatedAt = () => statSync(join(project.dir, 'build/Makefile')).mtimeMs;
    const before = generatedAt();
    expect((await project.turn(CTest.source('+ absent +'))).ages).toEqual({ 'calc.c:1': 'new' });
    expect(generatedAt()).toBe(before);
  });

  it('does not use a build folder that was copied from another checkout, and leaves none behind', async () => {
    const files = { 'build/CMakeCache.txt': '\nCMAKE_HOME_DIRECTORY:INTERNAL=/elsewhere\n' };
    const project = await open({ ...CTest, prepare: ':' }, files, PUSHED);
    expect(await newFailuresAfter(project, CTest.source('-'))).toContain('adds');
    expect(existsSync(join(project.dir, 'build-tests'))).toBe(false);
  });
});
