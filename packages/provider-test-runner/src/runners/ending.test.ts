import { createFolder } from '@prebrief/testing';
import { afterAll, expect, it } from 'vitest';
import { hasEnded } from './ending.js';

const folder = createFolder({
  'package.json': {
    scripts: {
      test: 'npm run build && nyc tape test/*.js',
      all: 'node all.js',
      loop: 'npm run loop',
    },
  },
  'api/package.json': { scripts: { test: 'tox' } },
  'composer.json': { scripts: { test: ['phpstan', '@unit'], unit: '@php vendor/bin/phpunit' } },
  'all.js': "require('node:child_process').execSync('tape a.js')",
  'test.js': "const test = require('tape');",
  'all.py': "import subprocess; subprocess.run(['python', '-m', 'unittest'])",
  'one.sh': 'set -e\nDIR=$(dirname "$0")\nif [ -f .env ]; then . ./.env; fi\nexec pytest "$@"',
  'two.sh': 'pytest || exit 1\n./e2e',
  'each.sh': 'for dir in a b; do pytest $dir || exit 1; done',
  Makefile:
    'GO ?= go\ntest:\n\t./generate\n\t@$(GO) test ./...\nall:\n\t$(MAKE) test\nci:\n\ttox\n',
});
afterAll(folder.remove);

const hasEndedAfter = (line: string, output = ''): boolean =>
  hasEnded({ command: { line, dir: folder.dir }, scratch: folder.dir, output });
const stoppedAt = (line: number, target: string): string =>
  `make: *** [Makefile:${line}: ${target}] Error 1\n`;

it.each([
  ['uv run --with pytest-cov pytest -q'],
  ['FLAGS="-a -b" .venv/bin/python -W error -m pytest'],
  ['dotenv -e .env.test -- coverage run manage.py test'],
  ['cross-env CI=1 c8 --reporter text node test | tap-spec'],
  ['docker compose run --rm web bundle exec rspec && echo Done'],
  ['go list ./... | xargs go test'],
  ['python3 -munittest'],
  ['npm test'],
  ['bash one.sh'],
  ['make test', stoppedAt(4, 'test')],
  ['make all', stoppedAt(4, 'test') + stoppedAt(6, 'all')],
  ['composer test', 'Script @php vendor/bin/phpunit handling the unit event returned'],
])('knows that `%s` has ended', (line, output) => {
  expect(hasEndedAfter(line, output)).toBe(true);
});

it.each([
  ['tox -e pytest'],
  ['uv run nox -s pytest'],
  ['python all.py'],
  ['npm run all'],
  ['npm run loop'],
  ['cd api && npm test'],
  ['sh two.sh'],
  ['sh each.sh'],
  ['pytest unit && pytest e2e'],
  ['mvn verify'],
  ['make test', stoppedAt(3, 'test')],
  ['make test ci', stoppedAt(4, 'test')],
  ['make ci', stoppedAt(8, 'ci')],
  ['composer test', 'Script phpstan handling the test event returned'],
])('does not take `%s` to have ended', (line, output) => {
  expect(hasEndedAfter(line, output)).toBe(false);
});
