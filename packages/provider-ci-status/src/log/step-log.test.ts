import { expect, it } from 'vitest';
import { StepLog } from './step-log.js';

const stamped = (second, lines) =>
  lines.map((line) => `2026-01-01T00:00:${second}.1234567Z ${line}\r\n`).join('');
const span = { started_at: '2026-01-01T00:00:20Z', completed_at: '2026-01-01T00:00:30Z' };
const chatter = (count) =>
  Array.from({ length: count }, (_, index) => `Error: a passing test's output ${index}`);
const EXIT = '##[error]Process completed with exit code 1.';
const header = (command) => [`##[group]Run ${command}`, 'env:', '  HIDDEN: x', '##[endgroup]'];

function read(text, step = span, redact = (same) => same) {
  const log = new StepLog(step);
  for (let at = 0; at < text.length && !log.write(text.slice(at, at + 4093)); ) at += 4093;
  return log.finish(redact);
}
const around = (lines, count = 500) =>
  stamped(20, [...header('make'), ...chatter(count), ...lines, ...chatter(count)]) +
  stamped(30, [EXIT]);

it.each([
  ['Vitest', ['\u001b[41m FAIL \u001b[49m a.test.ts > adds', 'AssertionError: expected 3 to be 4']],
  ['Jest', ['  ● cart › adds', '    Expected: 4', '    Received: 3']],
  [
    'pytest',
    ['>       assert total == 4', 'E       assert 3 == 4', 'tests/test_cart.py:7: AssertionError'],
  ],
  [
    'go test',
    ['    cart_test.go:7: got 3', ...Array(20).fill('        more'), '--- FAIL: TestAdds (0.00s)'],
  ],
  [
    'cargo test',
    ['---- adds stdout ----', "thread 'adds' panicked at src/lib.rs:7:5:", '  left: 3'],
  ],
  ['rustc', ['error[E0308]: mismatched types', ' --> src/lib.rs:7:5']],
  ['tsc', ["src/a.ts(7,5): error TS2322: Type 'string' is not assignable to type 'number'."]],
  [
    'ESLint',
    [
      '/src/a.js',
      ...Array(9).fill('  1:1  warning  Odd  x'),
      '  7:5  error  Unused  no-unused-vars',
    ],
  ],
])('finds the error of %s far from the end', (_, lines) => {
  const found = read(around(lines));
  for (const line of [lines[0].replace(/^.*\[49m/, ''), lines.at(-1)])
    expect(found.excerpt).toContain(line);
  expect(found.excerpt).not.toMatch(/HIDDEN|2026-|\[41m/);
  expect(found.excerpt.length).toBeLessThan(3000);
});

it('takes the step that failed, not one that may fail or one that cleans up', () => {
  const log = [
    stamped(10, [...header('audit'), 'error: early', EXIT]),
    stamped(20, [...header('lint'), 'error: tolerated', EXIT]),
    stamped(25, [...header('npm ci'), 'Loading\rnpm error code E404']),
    stamped(30, [EXIT, ...header('upload'), 'error: late', EXIT]),
  ].join('');
  expect(read(log)).toEqual({
    command: 'npm ci',
    excerpt: 'npm error code E404\nProcess completed with exit code 1.',
  });
});

it("gives a failure of the runner's own set-up", () => {
  const log = stamped(20, [
    'Prepare all required actions',
    '##[error]Unable to resolve action `a/b@v9`',
  ]);
  expect(read(log).excerpt).toBe('Prepare all required actions\nUnable to resolve action `a/b@v9`');
});

it('holds little of a huge log, and redacts a line before it is cut', () => {
  let seen = 0;
  const redact = (text) => {
    seen += text.length;
    return text.replace(/ghp_\w{36}/, '[redacted]');
  };
  const line = `E   ${'x '.repeat(110)}ghp_${'a1B2'.repeat(9)} ${'y'.repeat(3_000_000)}`;
  const { excerpt } = read(around([line], 20_000), span, redact);
  expect(excerpt).toContain('x [redacted]');
  expect(seen).toBeLessThan(1_000_000);
});

it('without times, prefers the step that exited to one that only printed an error', () => {
  const log = stamped(20, [
    ...header('setup'),
    '##[error][notice] A new pip',
    ...header('pytest'),
    'E   no',
    EXIT,
  ]);
  expect(read(log, {}).command).toBe('pytest');
});

it('adds what a program inside a build script said', () => {
  const quiet = Array(300).fill('  cargo:rerun-if-changed=a');
  const lines = [
    'error: failed to run custom build command',
    ...quiet,
    '  CMake Error at a:1',
    'No Vulkan',
    ...quiet,
  ];
  expect(read(around(lines, 0)).excerpt).toContain('No Vulkan');
});
