#!/usr/bin/env node
// The doors run on every event, so they are in this small CommonJS file and all else is loaded on demand.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { hook } from './door/hook.js';
import { projectInstall } from './door/project-install.js';
import { relay } from './door/relay.js';

const [command, argument] = process.argv.slice(2);

// The mod runs `relay` directly, so the parent is the host.
if (command === 'relay') process.env.CLAUDE_PID = String(process.ppid);

if (command === 'relay' || (command === 'hook' && argument === undefined)) {
  const preferred = require.main === module ? projectInstall(__filename, process.env) : undefined;
  if (preferred) require(preferred);
  else void (command === 'hook' ? hook(__dirname) : relay(__dirname, Number(argument)));
} else void import(pathToFileURL(join(__dirname, 'commands.entry.js')).href);
