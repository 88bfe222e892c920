#!/usr/bin/env node
// The doors run on every event, so they are in this small CommonJS file and all else is loaded on demand.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { hook } from './door/hook.js';
import { relay } from './door/relay.js';

const [command, argument] = process.argv.slice(2);

if (command === 'hook' && argument === undefined) void hook(__dirname);
else if (command === 'relay') void relay(__dirname, Number(argument));
else void import(pathToFileURL(join(__dirname, 'commands.entry.js')).href);
