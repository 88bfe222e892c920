import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import { expect, it, onTestFinished } from 'vitest';
import type { Project } from '../projects/project.js';
import { applyByShell, applyDirectly } from './change.js';
import { earlierCandidates, planEdits } from './plan.js';

const files = {
  'cart.js': [
    'export function total(prices) {',
    "  if (prices.length === 0 && /a\\/b/.test('it&s')) return 0;",
    '  return prices.reduce((sum, price) => sum + price * 2, 0);',
    '}',
    '',
  ].join('\n'),
  'cart.test.js': "it('adds 2 prices', () => {\n  expect(total([1, 2])).toBe(6);\n});\n",
  'package.json': '{ "main": "cart.js", "description": "A cart" }\n',
};
const project: Project = {
  name: 'cart',
  language: 'javascript',
  runner: 'vitest',
  recipe: { sources: [] },
  code: /^cart\.js$/,
  tests: /\.test\.js$/,
  configEdits: [{ path: 'package.json', find: 'cart.js', replace: 'basket.js' }],
};

function plan(seed: number, entries = Object.entries(files)) {
  const texts = new Map(entries);
  return planEdits(project, texts, seed, earlierCandidates(project, texts, seed).slice(0, 2));
}

it('plans the same edits for a seed, in whatever order the files come, and others for another seed', () => {
  expect(plan(1, Object.entries(files).reverse())).toEqual(plan(1));
  expect(plan(2)).not.toEqual(plan(1));
});

it('edits by tool and by shell, on clean trees and on committed and uncommitted failures', () => {
  const ways = new Set(plan(1).map(({ via, earlier }) => `${via} ${earlier?.committed}`));
  expect(ways.size).toBe(6);
});

it("leaves a test's title alone, since the oracle knows a test by it", () => {
  const lines = plan(1).flatMap(({ changes }) =>
    changes.flatMap((change) => (change.type === 'line' && change.path === 'cart.test.js' ? change.line : [])),
  );
  expect(new Set(lines)).toEqual(new Set([2]));
});

// The benchmark's shell commands are GNU sed's.
it.runIf(process.platform === 'linux')('changes the tree, and in the same way by shell as by tool', () => {
  for (const { earlier, changes } of plan(1)) {
    const [before, direct, shell] = [() => {}, applyDirectly, applyByShell].map((apply) => {
      const { dir, remove } = createFolder(files);
      onTestFinished(remove);
      if (earlier) applyDirectly(dir, earlier.change);
      for (const change of changes) apply(dir, change);
      return Object.fromEntries(readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), 'utf8')]));
    });
    expect(shell).toEqual(direct);
    expect(direct).not.toEqual(before);
  }
});
