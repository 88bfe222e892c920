import { startWorker } from './installation.js';

const [socket = '', projectDir = '', sessionId = ''] = process.argv.slice(2);

// The first provider process boots while this one loads the rest of its code.
const spare = startWorker(projectDir);
const { serve } = await import('./session/serve.js');
serve({ socket, projectDir, sessionId, spare });
