// The session process.
import { join } from 'node:path';
import { requireBundle } from '@prebrief/runtime/code-cache';
import { inheritedWorker } from '@prebrief/runtime/spawn';

const [socket = '', projectDir = '', sessionId = '', host = ''] = process.argv.slice(2);
const spare = inheritedWorker();

const { serve, warmUp } = requireBundle<typeof import('./serve.bundle.js')>(join(__dirname, 'serve.bundle.cjs'));
serve({ socket, projectDir, sessionId, host, spare });
setTimeout(warmUp);
