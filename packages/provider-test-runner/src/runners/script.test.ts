import fc from 'fast-check';
import { expect, it } from 'vitest';
import { findInvocation } from './script.js';

it.each([
  ['vitest', { runner: 'vitest', args: [], env: {} }],
  [
    'tsc && cross-env TZ=UTC npx vitest run -c "my config.ts" > out',
    { args: ['run', '-c', 'my config.ts'], env: { TZ: 'UTC' } },
  ],
  [
    'node --experimental-vm-modules node_modules/jest/bin/jest.js',
    { runner: 'jest', env: { NODE_OPTIONS: '--experimental-vm-modules' } },
  ],
  ["tsx --test 'src/**/*.test.ts'", { runner: 'node', args: ['--import', 'tsx', '--test', 'src/**/*.test.ts'] }],
  ['npm run test && npm run unit', { runner: 'jest', args: ['-i'] }],
])('reads %s', (test, invocation) => {
  expect(findInvocation({ test, unit: 'jest -i' })).toMatchObject(invocation);
});

it('finds no runner in other scripts', () => {
  expect(findInvocation({ test: 'mocha && npm run constructor' })).toBeUndefined();
});

it('gives quoted words back as they were', () => {
  const words = fc.array(fc.string().filter((word) => !/['$]/.test(word) && word !== '--test'));
  fc.assert(
    fc.property(words, (args) => {
      expect(findInvocation({ test: `vitest ${args.map((word) => `'${word}'`).join(' ')}` }).args).toEqual(args);
    }),
    { seed: 4 },
  );
});
