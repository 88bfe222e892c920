import { basename, dirname, join, relative, sep } from 'node:path';
import { readText } from '@prebrief/kit/text';
import { PYTEST_SETTINGS } from '../kinds.js';
import { ANYTHING, type Imports } from './importers.js';

const FROM = /^[ \t]*from[ \t]+(\.*)([\p{L}\d_.]{0,300})[ \t]+import[ \t]*(\([^()]*\)|(?:\\\r?\n|[^\n#])*)/gmu;
const IMPORT = /^[ \t]*import[ \t]+([^\n#]*)/gm;
/** Modules and data files named in strings, as in `patch('shop.tax')` and `open('data/rates.csv')`. */
const QUOTED = /['"/]([\w-]{1,100}(?:\.[\w-]{1,100}){1,10})(?=['"])/g;
const USES_ANYTHING =
  /\b(?:subprocess|import_module|__import__|runpy|entry_points|pkgutil|pytester|testdir|doctest|pexpect)\b/;

const namesIn = (list: string): string[] =>
  list
    .replace(/#.*/g, '')
    .split(',')
    .flatMap((item) => /[\p{L}\d_.]{1,300}/u.exec(item)?.[0] ?? []);

/** Importing `a.b` runs `a` as well. */
const withParents = (name: string): string[] => name.split('.').map((_, at, parts) => parts.slice(0, at + 1).join('.'));

export function pythonImports(dir: string): Imports {
  const partsOf = (file: string): string[] => relative(dir, file).replace(/\.py$/, '').split(sep);
  return {
    isSource: (file) => file.endsWith('.py'),
    askedFor(file, text) {
      const from = [...text.matchAll(FROM)].flatMap(([, dots = '', module = '', list = '']) => {
        const base = [...(dots ? partsOf(file).slice(0, -dots.length) : []), module].filter(Boolean);
        return [base.join('.'), ...namesIn(list).map((name) => [...base, name].join('.'))];
      });
      const plain = [...text.matchAll(IMPORT)].flatMap(([, list = '']) => namesIn(list));
      const quoted = [...text.matchAll(QUOTED)].map(([, name = '']) => name);
      const namesake = /^test_(.+)\.py$|^(.+)_test\.py$/.exec(basename(file))?.slice(1).join('');
      const plugins = [...(/^pytest_plugins\b[^=]*=([^=]*)/m.exec(text)?.[1]?.matchAll(/["']([\w.]+)["']/g) ?? [])].map(
        ([, name = '']) => name,
      );
      const names = [...from, ...plain, ...quoted, ...plugins].flatMap(withParents);
      // A module of a package is imported after the package itself.
      const packages = partsOf(file).length > 1 ? [`folder ${dirname(file)}`] : [];
      return [...names, ...packages, namesake ?? [], USES_ANYTHING.test(text) ? ANYTHING : []].flat();
    },
    // Any folder may be on sys.path, so a module answers to every ending of its dotted path.
    answersTo(file) {
      if (!file.endsWith('.py')) return [basename(file)];
      const parts = partsOf(file).filter((part) => part !== '__init__');
      const asPackage = basename(file) === '__init__.py' ? [`folder ${dirname(file)}`] : [];
      return [...parts.map((_, at) => parts.slice(at).join('.')), ...asPackage, basename(file)];
    },
  };
}

/** Whether pytest's settings load one of these modules for every test, as a plugin or as Django's settings, or take a document for a test. */
export function isNamedInSettings(dir: string, files: ReadonlySet<string>): boolean {
  const text = PYTEST_SETTINGS.map((name) => readText(join(dir, name))).join('\n');
  const entryPoints = /pytest11\W+[\w-]+ *= *["']?([\w.]+)/g;
  const options = /(?:DJANGO_SETTINGS_MODULE|--ds|\B-p)["' =,]+([\w.]+)/g;
  const named = [...text.matchAll(options), ...text.matchAll(entryPoints)].map(([, name]) => name);
  const doctests = [...text.matchAll(/--doctest-glob["'= ,\\]+\S*?(\.\w+)/g)].map(([, ending = '']) => ending);
  if ([...files].some((file) => doctests.some((ending) => file.endsWith(ending)))) return true;
  const { answersTo } = pythonImports(dir);
  return named.length > 0 && [...files].some((file) => answersTo(file).some((name) => named.includes(name)));
}
