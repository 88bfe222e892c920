import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isInside } from '@prebrief/kit/paths';
import { readText } from '@prebrief/kit/text';
import { languageOf, looksLikeTest } from '../kinds.js';
import { ANYTHING, type Imports } from './importers.js';
import type { Workspace } from './workspace.js';

const EXTENSION = /\.(?:[cm]?[jt]sx?|json)$/;
const IMPORT =
  /\b(?:from|import|require(?:Actual)?|(?:doM|m)ock|importActual|resolve)\s{0,40}\(?\s{0,40}['"`]([^'"`\n]{1,300})['"`]/g;
/** Any relative path or file name counts, so that fixtures and spawned scripts do too. */
const RELATIVE_PATH = /['"`](\.\.?\/[^'"`\n]{0,300}\w)['"`]/g;
const FILE_NAME = /['"`/]([\w.-]{1,100}\.[a-z]\w{0,9})(?=['"`])/g;
const USES_ANYTHING =
  /['"](?:(?:node:)?(?:child_process|worker_threads|vm)|execa|tinyexec|cross-spawn|zx)['"]|import\.meta\.glob|require\.context|\b(?:import|require)\(\s{0,40}(?:[\w`]|['"][^'"\n]{0,200}['"]\s{0,9}\+)/;

export const isScript = (file: string): boolean => /\.[cm]?[jt]sx?$/.test(file);
export const bare = (path: string): string => path.replace(/\?.*/, '').replace(EXTENSION, '');

/** The name under which a package's files are imported from outside, or through its build output. */
export const packageName = (dir: string): string => `package ${dir}`;

/** The `paths` of the tree's TypeScript settings, as functions from an import to the path that it stands for. */
function pathAliases(files: readonly string[]): ((name: string) => string | undefined)[] {
  return files
    .filter((file) => /^[jt]sconfig.*\.json$/.test(basename(file)))
    .flatMap((file) => {
      const text = readText(file);
      const base = resolve(dirname(file), /"baseUrl"\s*:\s*"([^"]*)"/.exec(text)?.[1] ?? '.');
      const paths = /"paths"\s*:\s*\{([^}]*)\}/.exec(text)?.[1] ?? '';
      return [...paths.matchAll(/"([^"]+)"\s*:\s*\[\s*"([^"]+)"/g)].map(
        ([, pattern = '', target = '']) =>
          (name: string) => {
            const [start = '', end] = pattern.split('*');
            const fits =
              end === undefined ? name === start : start.length > 2 && name.startsWith(start) && name.endsWith(end);
            return fits
              ? bare(
                  resolve(
                    base,
                    target.replace('*', () => name.slice(start.length, name.length - (end ?? '').length)),
                  ),
                )
              : undefined;
          },
      );
    });
}

export function javascriptImports(workspace: Workspace): Imports {
  const aliases = pathAliases(workspace.files);
  const aliased = new Map<string, string[]>();
  const homeOf = (file: string): string => workspace.packageOf(file)?.dir ?? '';
  return {
    isSource: (file) => languageOf(file) === 'JavaScript',
    askedFor(file, text) {
      const imported = [...text.matchAll(IMPORT)].map(([, name = '']) => name);
      // The folders that Vite's settings name are aliases and entry points, and no part of the settings.
      const named = /^vite(?:st)?\./.test(basename(file)) ? undefined : text.replace(IMPORT, '');
      const paths = [
        ...imported.filter((name) => name.startsWith('.')),
        ...[...(named?.matchAll(RELATIVE_PATH) ?? [])].map(([, path = '']) => path),
      ];
      return [
        ...paths.map((path) => bare(resolve(dirname(file), path))),
        ...imported.flatMap((name) => (/^\.|^node:/.test(name) ? [] : `import ${name}`)),
        ...[...(named?.matchAll(FILE_NAME) ?? [])].map(([, name]) => `name ${name}`),
        ...(named && USES_ANYTHING.test(text) ? [ANYTHING] : []),
      ];
    },
    resolve(name, file) {
      if (name.startsWith('name ')) return [name, `${name} in ${homeOf(file)}`];
      if (!name.startsWith('import ')) {
        const owner = name === ANYTHING ? undefined : workspace.packageOf(join(name, 'index'));
        const isEntry = owner && (owner.dir === name || owner.outputs.some((output) => isInside(output, name)));
        return isEntry ? [name, packageName(owner.dir)] : [name];
      }
      const specifier = name.slice('import '.length);
      const member = workspace.packageNamed(/^(?:@[^/]+\/)?[^/]+/.exec(specifier)?.[0] ?? '');
      if (!aliased.has(specifier))
        aliased.set(
          specifier,
          aliases.flatMap((alias) => alias(specifier) ?? []),
        );
      // Any other alias is matched by its last part, which may select a test too many but seldom one too few.
      const last = basename(bare(specifier)).replace(/^[#@~$]/, '');
      return [...(aliased.get(specifier) ?? []), member ? packageName(member.dir) : `alias ${last} in ${homeOf(file)}`];
    },
    answersTo(file) {
      const home = homeOf(file);
      const folder = basename(dirname(file));
      const mocked = folder === '__mocks__' ? [bare(join(file, '../..', basename(file)))] : [];
      const paths = [bare(file), ...(basename(bare(file)) === 'index' ? [dirname(file)] : []), ...mocked];
      const isCode = languageOf(file) === 'JavaScript';
      const isShipped =
        home &&
        (isCode || basename(file) === 'package.json') &&
        !looksLikeTest(relative(home, file)) &&
        !file.includes(`${sep}__mocks__${sep}`);
      return [
        ...paths,
        ...paths.map((path) => `alias ${basename(path)} in ${home}`),
        isCode ? `name ${basename(file)} in ${home}` : `name ${basename(file)}`,
        ...(isShipped ? [packageName(home)] : []),
      ];
    },
  };
}
