import { chmodSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { shellWord } from '@prebrief/kit/process';
import { createFolder } from '@prebrief/testing';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkCommand, checkTimeout, scriptOf } from './hooks.js';

function said(command, handler = {}, env = {}) {
  const folder = createFolder({
    'bad.sh': '#!/bin/sh\nif true; then\n',
    'good.sh': '#!/bin/sh\ntouch ran\n',
  });
  onTestFinished(folder.remove);
  for (const script of ['bad.sh', 'good.sh']) chmodSync(join(folder.dir, script), 0o755);
  return checkCommand({ command, handler }, folder.dir, env).map(({ message }) => message);
}

test.each([
  'absent --fast',
  'DEBUG=1 exec absent',
  'cat | absent "a | b"',
  'cd src && absent 2>&1 | absent',
  'absent || true',
])('%s names a program that is not on PATH', (command) => {
  expect(said(command)).toEqual(['its program absent is not on PATH.']);
});

test.each([
  './good.sh',
  'cd src; echo "a; absent" >&2; exit 2',
  'command -v absent >/dev/null && absent',
  'PATH=/opt/bin absent',
  '. ./env.sh; absent',
  'absent() { true; }; absent',
  'absent () { true; }; absent',
  'cat <<END\nabsent\nEND',
  'true # a note; absent',
  '"$TOOL" check',
])('nothing is said of %j', (command) => {
  expect(said(command)).toEqual([]);
});

test.each(['echo "open', 'if true; then', './bad.sh'])('%s is a syntax error', (command) => {
  expect(said(command)).toEqual([
    expect.stringMatching(/shell can't read it: .*syntax error|unexpected EOF/i),
  ]);
});

test('a hook with args has no shell, but needs its program', () => {
  expect([said('echo', { args: ['"'] }), said('absent', { args: [] }).length]).toEqual([[], 1]);
});

test("the PATH is the hook's: with what the settings add, and without what npx does", () => {
  const folder = createFolder({ 'node_modules/.bin/absent': '#!/bin/sh\n' });
  onTestFinished(folder.remove);
  const bin = join(folder.dir, 'node_modules/.bin');
  chmodSync(join(bin, 'absent'), 0o755);
  vi.stubEnv('PATH', bin + delimiter + process.env.PATH);
  onTestFinished(() => vi.unstubAllEnvs());
  expect([said('absent').length, said('absent', {}, { PATH: bin }).length]).toEqual([1, 0]);
});

const pathOf = (command, handler = {}) => scriptOf({ command, handler }, '/my project')?.path;

test.each([
  ['./a.sh --fast | tee log', '/my project/a.sh'],
  ['"$CLAUDE_PROJECT_DIR"/hooks/a.sh', '/my project/hooks/a.sh'],
  ['DEBUG=1 uv run "${CLAUDE_PROJECT_DIR}/a.py"', '/my project/a.py'],
  ['/usr/bin/env python3 ~/a.py', `${homedir()}/a.py`],
  ['jq -r .tool_input', undefined],
  ['npx prettier --write a.js', undefined],
  ['node -e "require(\'./a.js\')"', undefined],
  ['cd tools && ./a.sh', undefined],
  ['$TOOLS/a.sh', undefined],
])('the script of %s is %s', (command, path) => {
  expect(pathOf(command)).toBe(path);
});

test('a hook with args has no shell', () => {
  expect(pathOf('node', { args: ['${CLAUDE_PROJECT_DIR}/a b.js'] })).toBe('/my project/a b.js');
});

test('any quoted name is read back, and no command throws', () => {
  fc.assert(
    fc.property(fc.stringMatching(/^[\w '"()&;é-]{1,20}$/), fc.string(), (name, text) => {
      expect(pathOf(`sh ${shellWord(`./${name}.sh`)}`)).toBe(`/my project/${name}.sh`);
      expect(() => pathOf(text)).not.toThrow();
    }),
    { seed: 7 },
  );
});

test('a long time-out in seconds is not taken for milliseconds', () => {
  const isFlagged = (timeout) => checkTimeout(timeout).length > 0;
  expect([60, 600, 1000, 1800, 3600, 5000, 12_345].filter(isFlagged)).toEqual([1000, 5000, 12_345]);
});
