// Runs before each test file that can make sandboxes. One that a test makes is removed after that
// test, and one that `beforeAll` makes is removed after the file.
import { afterAll, afterEach, beforeEach } from 'vitest';
import { openSandboxes, removeSandboxes, type Sandbox } from '../sandbox.js';

let shared: Sandbox[] = [];

beforeEach(() => {
  shared = openSandboxes();
});
afterEach(() => {
  for (const sandbox of openSandboxes()) if (!shared.includes(sandbox)) sandbox.remove();
});
afterAll(removeSandboxes);
