// Runs before each test file of the commands, which share their workers' modules.
import { afterEach } from 'vitest';
import { removeSandboxes } from '../sandbox.js';

afterEach(removeSandboxes);
