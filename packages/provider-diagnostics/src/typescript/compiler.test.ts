import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import fc from 'fast-check';
import ts from 'typescript';
import { expect, onTestFinished, test } from 'vitest';
import { Compiler } from './compiler.js';

test('a warm compiler agrees with a cold one after any sequence of edits', () => {
  const config = (strict) => ({ compilerOptions: { strict, lib: ['es5'], types: [], skipLibCheck: true } });
  const folder = createFolder({
    'tsconfig.json': config(true),
    'main.ts':
      "import { b } from './b';\nimport { dep } from 'dep';\nexport const n: number = b + dep + shared;\nexport const f = (x) => x;\nexport const m: number = b;",
    'b.ts': "export { a as b } from './a';",
  });
  onTestFinished(folder.remove);
  const write = (name, body) => () => folder.write({ [name]: body });
  const remove = (name) => () => rmSync(join(folder.dir, name), { recursive: true, force: true });
  const steps = [
    write('a.ts', 'export const a = 1;'),
    write('a.ts', 'export const a = "";'),
    write('global.d.ts', 'declare const shared: number;'),
    write('global.d.ts', 'declare const shared: string;'),
    write('node_modules/dep/index.d.ts', 'export const dep: number;'),
    ...['a.ts', 'global.d.ts', 'node_modules'].map(remove),
    ...[true, false].map((strict) => write('tsconfig.json', config(strict))),
  ];
  const warm = new Compiler(ts);
  const verdicts = new Set();
  for (const step of fc
    .sample(fc.shuffledSubarray(steps, { minLength: steps.length }), { seed: 6, numRuns: 4 })
    .flat()) {
    step();
    const [first, second] = [warm, new Compiler(ts)].map(
      (each) => each.check({ config: join(folder.dir, 'tsconfig.json'), flags: [] }, new Map()).found,
    );
    expect(first).toEqual(second);
    verdicts.add(JSON.stringify(first));
  }
  expect(verdicts.size).toBeGreaterThan(8);
});
