import type { Tool } from '@prebrief/kit/edits';
import { cargo } from './cargo.js';
import { ctest } from './ctest.js';
import { formats } from './formats.js';
import { go } from './go.js';
import { gradle } from './gradle.js';
import { javascript } from './javascript.js';
import { just, make } from './make.js';
import { maven } from './maven.js';
import { minitest } from './minitest.js';
import { packageScript } from './package-script.js';
import { phpunit } from './phpunit.js';
import { pytest } from './pytest.js';
import { python } from './python.js';
import { rspec } from './rspec.js';
import { unittest } from './unittest.js';

/** Every runner, and every program that starts one. */
export const RUNNERS: readonly Tool[] = [
  // JavaScript. A package's script comes first, because a Makefile beside it usually only calls it.
  packageScript,
  javascript,

  // Other languages. `make test` and `just test` come first, and stand in for the runners that they start.
  make,
  just,
  python,
  pytest,
  unittest,
  go,
  cargo,
  minitest,
  rspec,
  maven,
  gradle,
  phpunit,
  ctest,

  formats,
];
