import type { Tool } from '@prebrief/kit/edits';
import { formats } from './formats.js';
import { javascript } from './javascript.js';
import { packageScript } from './package-script.js';

/** Every runner, and every program that starts one. */
export const RUNNERS: readonly Tool[] = [
  // JavaScript. A package's script comes first, because a Makefile beside it usually only calls it.
  packageScript,
  javascript,

  // Other languages.

  formats,
];
