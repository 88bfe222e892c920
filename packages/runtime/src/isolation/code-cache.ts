import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, sep } from 'node:path';
import { Script } from 'node:vm';
import { isPrivate, keptFolder, makePrivate } from '@prebrief/kit/paths';
import { LEAN_AFTER_MS } from '../lean-heap.js';

const MOST_COPIES = 40;
/** V8 accepts only code that the same version has compiled under the same flags. */
const ENGINE = `${process.version}-${process.arch}-${process.execArgv.length}`;

export const isBundle = (file: string): boolean => file.endsWith('.bundle.cjs');

/**
 * The cache stores a script's name, so the name must not tell where a project is. It is joined anew,
 * because V8 would store the whole string that a slice was cut from.
 */
const nameInStacks = (file: string): string => file.split(sep).slice(-3).join(sep);

/**
 * Runs a CommonJS bundle and gives its exports. V8's compiled code is kept for the next process.
 * `savesAtExit` is for a command, which is usually over before the code would be saved.
 */
export function requireBundle<Exports>(
  file: string,
  { source = readFileSync(file), savesAtExit = false } = {},
): Exports {
  const copy = join(keptFolder('code'), `${ENGINE}-${source.length}`);
  const script = new Script(
    `(function(module,exports,require,__filename,__dirname){${source}\n})`,
    {
      filename: nameInStacks(file),
      cachedData: compiledForm(copy, source),
    },
  );
  const module = { exports: Object() };
  script.runInThisContext()(module, module.exports, requireFrom(file), file, dirname(file));
  if (script.cachedDataRejected === false) return module.exports;
  // The copy is saved after the first event, whose functions are compiled by then, and before
  // `keepHeapLean` changes V8's flags, which would make it useless to the next process.
  const wait = LEAN_AFTER_MS - process.uptime() * 1000;
  if (savesAtExit) process.once('exit', () => save(copy, source, script));
  else if (wait > 0) setTimeout(save, wait, copy, source, script).unref();
  return module.exports;
}

/** The exports of the bundles that other bundles have required, by their text. */
const parts = new Map<string, unknown>();

/** Packages may each carry a copy of the same part, which is then loaded only once. */
function requirePart(file: string): unknown {
  const source = readFileSync(file);
  const text = source.toString('latin1');
  if (!parts.has(text)) parts.set(text, requireBundle(file, { source }));
  return parts.get(text);
}

/** Cached code can't use `import()`, so the build turns each into a `require` that is awaited. */
function requireFrom(file: string): (id: string) => unknown {
  const load = createRequire(file);
  return (id) => {
    if (id.startsWith('./') && isBundle(id)) return requirePart(join(dirname(file), id));
    if (!id.startsWith('file:')) return load(id);
    const imported = import(id);
    // biome-ignore lint/suspicious/noThenProperty: the bundle copies a module's own properties, and a promise has none
    return { then: imported.then.bind(imported) };
  };
}

/**
 * V8 notices neither a changed source nor a damaged copy. So a copy holds the compiled form twice,
 * and then the source. Comparing those takes far less time than loading node:crypto for a checksum.
 */
function compiledForm(copy: string, source: Buffer): Buffer | undefined {
  try {
    if (!isPrivate(dirname(copy))) return undefined;
    const bytes = readFileSync(copy);
    const length = (bytes.length - source.length) / 2;
    const compiled = bytes.subarray(0, length);
    const isWhole =
      compiled.equals(bytes.subarray(length, 2 * length)) &&
      source.equals(bytes.subarray(2 * length));
    return isWhole ? compiled : undefined;
  } catch {
    return undefined;
  }
}

function save(copy: string, source: Buffer, script: Script): void {
  const folder = dirname(copy);
  try {
    if (!makePrivate(folder)) return;
    const files = readdirSync(folder).map((name) => join(folder, name));
    const newestFirst = files.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
    for (const old of newestFirst.slice(MOST_COPIES - 1)) rmSync(old);
    const compiled = script.createCachedData();
    writeFileSync(`${copy}.${process.pid}`, Buffer.concat([compiled, compiled, source]), {
      mode: 0o600,
    });
    renameSync(`${copy}.${process.pid}`, copy);
  } catch {
    // The next process compiles the bundle again.
  }
}
