import { basename, dirname, join, relative, sep } from 'node:path';
import { isInside } from '@prebrief/kit/paths';
import { readText } from '../paths.js';
import type { Changed } from '../runners/runner.js';
import { affectedBy, type Language, listSources } from './importers.js';

export const PYTEST_SETTINGS = ['pytest.toml', 'pytest.ini', 'pyproject.toml', 'tox.ini', 'setup.cfg'];

const FROM = /^[ \t]*from[ \t]+(\.*)([\p{L}\d_.]{0,300})[ \t]+import[ \t]*(\([^()]*\)|(?:\\\r?\n|[^\n#])*)/gmu;
const IMPORT = /^[ \t]*import[ \t]+([^\n#]*)/gm;
/** Modules and data files named in strings, as in `patch('shop.tax')` and `open('data/rates.csv')`. */
const QUOTED = /['"/]([\w-]{1,100}(?:\.[\w-]{1,100}){1,10})(?=['"])/g;

const namesIn = (list: string): string[] =>
  list
    .replace(/#.*/g, '')
    .split(',')
    .flatMap((item) => /[\p{L}\d_.]{1,300}/u.exec(item)?.[0] ?? []);

/** Importing `a.b` runs `a` as well. */
const withParents = (name: string): string[] => name.split('.').map((_, at, parts) => parts.slice(0, at + 1).join('.'));

function python(dir: string): Language {
  const partsOf = (file: string): string[] => relative(dir, file).replace(/\.py$/, '').split(sep);
  return {
    sources: '**/*.py',
    askedFor(file, text) {
      const from = [...text.matchAll(FROM)].flatMap(([, dots = '', module = '', list = '']) => {
        const base = [...(dots ? partsOf(file).slice(0, -dots.length) : []), module].filter(Boolean);
        return [base.join('.'), ...namesIn(list).map((name) => [...base, name].join('.'))];
      });
      const plain = [...text.matchAll(IMPORT)].flatMap(([, list = '']) => namesIn(list));
      const quoted = [...text.matchAll(QUOTED)].map(([, name = '']) => name);
      const namesake = /^test_(.+)\.py$|^(.+)_test\.py$/.exec(basename(file))?.slice(1).join('');
      return [...[...from, ...plain, ...quoted].flatMap(withParents), ...(namesake ? [namesake] : [])];
    },
    // Any folder may be on sys.path, so a module answers to every ending of its dotted path.
    answersTo(file) {
      if (!file.endsWith('.py')) return [basename(file)];
      return partsOf(file)
        .filter((part) => part !== '__init__')
        .map((_, at, parts) => parts.slice(at).join('.'));
    },
  };
}

/** A list in pytest's settings, as INI or TOML write it. */
function setting(dir: string, key: string): string[] | undefined {
  const form = new RegExp(`^${key}[ \\t]*=[ \\t]*(\\[[^[\\]]*\\]|.*(?:\\r?\\n[ \\t].*)*)`, 'm');
  const value = PYTEST_SETTINGS.map((name) => form.exec(readText(join(dir, name)))?.[1]).find(Boolean);
  return value?.replace(/#.*/g, '').match(/[^\s,"'[\]]+/g) ?? undefined;
}

export async function relatedPythonTests(dir: string, changed: Changed): Promise<string[]> {
  const names = setting(dir, 'python_files') ?? ['test_*.py', '*_test.py'];
  const places = setting(dir, 'testpaths') ?? ['.'];
  const patterns = places.flatMap((place) =>
    place.endsWith('.py') ? place : names.map((name) => `${place}/**/${name}`),
  );
  const tests = (await listSources(dir, patterns)).sort();
  if (changed === 'all') return tests;
  const affected = await affectedBy(dir, python(dir), changed);
  const fixtureDirs = [...affected].filter((file) => basename(file) === 'conftest.py').map(dirname);
  return tests.filter((test) => affected.has(test) || fixtureDirs.some((each) => isInside(each, test)));
}
