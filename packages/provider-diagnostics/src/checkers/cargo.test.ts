import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { project, testWith } from '../fixtures/project.js';

const live = testWith('cargo', 'clippy', '--version');
const manifest = (name, more = '') => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;
const lib = (type) => `pub fn f(_x: ${type}) {}\nfn old() {}\n`;
const files = {
  'Cargo.toml': '[workspace]\nmembers = ["my-lib", "app"]\nresolver = "2"\n',
  'my-lib/Cargo.toml': manifest('my-lib'),
  'my-lib/src/lib.rs': lib('i32'),
  'app/Cargo.toml': manifest('app', '[dependencies]\nmy-lib = { path = "../my-lib" }\n'),
  'app/src/main.rs': 'fn main() {\n    my_lib::f(1);\n}\n',
};
const OLD = 'older my-lib/src/lib.rs:2 dead_code';
const BROKEN = ['failed: 1 new type error', 'new app/src/main.rs:2 E0308'];

live('reports what an edit breaks in another crate, and writes neither Cargo.lock nor target', async () => {
  const p = project(files);
  expect(await p.turn({ 'my-lib/src/lib.rs': lib('&str') })).toEqual(BROKEN);
  expect(await p.turn({ 'my-lib/src/lib.rs': lib('u8') })).toEqual([
    'passed: no new type errors',
    'passed: no new lint findings',
    OLD,
  ]);
  expect(p.litter()).toEqual([]);
});

live("the project's own target folder is used, and its results don't pass for the earlier content's", async () => {
  const p = project({ ...files, '.gitignore': 'target\nnode_modules\n' });
  execFileSync('cargo', ['check', '--offline', '--quiet'], { cwd: p.dir, stdio: 'ignore' });
  expect(await p.turn({ 'my-lib/src/lib.rs': lib('&str') })).toEqual(BROKEN);
});

live("Clippy runs with the workflow's flags, says how to fix, and an older denied warning hides no crate", async () => {
  const workflow = 'jobs:\n  lint:\n    steps:\n      - run: cargo clippy --all-targets -- -D warnings\n';
  const p = project({ ...files, '.github/workflows/ci.yml': workflow });
  const { blocks } = await p.edit({ 'app/src/main.rs': 'fn main() {\n    my_lib::f(1);\n    return;\n}\n' });
  const finding = { rule: 'clippy::needless_return', severity: 'error', fixWith: 'cargo clippy --fix --allow-dirty' };
  expect(blocks).toMatchObject([{ content: { file: 'app/src/main.rs', findings: [finding] } }]);
});

live('a crate behind an older error is not checked, and a broken manifest is a new finding', async () => {
  const p = project({ ...files, 'my-lib/src/lib.rs': 'pub fn f(_x: Missing) {}\n' });
  const [first] = await p.turn({ 'app/src/main.rs': 'fn main() { 1 }\n' });
  expect(first).toBe('not-checked: an older error stops cargo before app');
  expect(await project(files).turn({ 'app/Cargo.toml': '[package' })).toContain('new app/Cargo.toml:1 cargo-check');
});
