// The session process.
import { join } from 'node:path';
import { requireBundle } from '@prebrief/runtime/code-cache';

const [socket = '', projectDir = '', sessionId = '', host = ''] = process.argv.slice(2);

const { serve } = requireBundle<typeof import('./serve.bundle.js')>(join(__dirname, 'serve.bundle.cjs'));
serve({ socket, projectDir, sessionId, host });
