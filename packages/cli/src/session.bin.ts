// The session process. The first provider process boots while this one loads the rest of its code.
import { join } from 'node:path';
import { dist, startWorker } from './installation.js';

const [socket = '', projectDir = '', sessionId = '', host = ''] = process.argv.slice(2);
const spare = startWorker(projectDir, true);

const { serve }: typeof import('./serve.bin.js') = require(join(dist, 'serve.cjs'));
serve({ socket, projectDir, sessionId, host, spare });
