import { dirname, resolve } from 'node:path';
import { ancestors, isInside } from '@prebrief/kit/paths';
import type TypeScript from 'typescript';
import type { Diagnostic } from './job.js';
import type { Project } from './projects.js';

/** Text that stands in for files on disk. `undefined` hides the file. */
export type Overlay = ReadonlyMap<string, string | undefined>;

interface Warm {
  options: string;
  sources: Map<string, TypeScript.SourceFile>;
  builder?: TypeScript.SemanticDiagnosticsBuilderProgram;
}

/** Each takes about as much memory as an editor does for that project. */
const MOST_WARM_PROJECTS = 8;

/** Type-checks with the project's own TypeScript, and checks again only what a change can affect. */
export class Compiler {
  readonly #ts: typeof TypeScript;
  readonly #warm = new Map<string, Warm>();

  constructor(ts: typeof TypeScript) {
    this.#ts = ts;
  }

  describe(config: string): Project {
    const parsed = this.#parse(config, this.#ts.sys);
    return { files: parsed?.fileNames ?? [], references: parsed?.projectReferences?.map(({ path }) => path) ?? [] };
  }

  check(config: string, overlay: Overlay): Diagnostic[] {
    const ts = this.#ts;
    const system = this.#systemWith(overlay);
    const parsed = this.#parse(config, system);
    if (!parsed) return [];
    const options = { ...parsed.options, noEmit: true };
    const warm = this.#warmFor(config, JSON.stringify(options));

    const host = ts.createIncrementalCompilerHost(options, system);
    const parseSource = host.getSourceFile;
    const sources = new Map<string, TypeScript.SourceFile>();
    host.getSourceFile = (name, how, ...rest) => {
      const key = `${typeof how === 'object' && how.impliedNodeFormat} ${name}`;
      const known = warm.sources.get(key);
      const source = known && known.text === system.readFile(name) ? known : parseSource(name, how, ...rest);
      if (source) sources.set(key, source);
      return source;
    };
    // As in an editor, referenced projects count by their source, so nothing has to be built first.
    Object.assign(host, { useSourceOfProjectReferenceRedirect: () => true });
    // No old program is passed: it would keep its module resolutions though files have come or gone.
    const program = ts.createProgram({
      rootNames: parsed.fileNames,
      options,
      host,
      projectReferences: parsed.projectReferences,
    });
    // The builder keeps stale errors in files that reached a deleted one through a re-export.
    const lostFiles = [...warm.sources.keys()].some((key) => !sources.has(key));
    warm.builder = ts.createSemanticDiagnosticsBuilderProgram(program, host, lostFiles ? undefined : warm.builder);
    warm.sources = sources;

    const all = [
      ...ts.getConfigFileParsingDiagnostics(parsed),
      ...program.getSyntacticDiagnostics(),
      ...warm.builder.getSemanticDiagnostics(),
    ];
    return all
      .filter(({ category }) => category === ts.DiagnosticCategory.Error)
      .map(({ file, start = 0, code, messageText }) => {
        const { line = 0, character = 0 } = file?.getLineAndCharacterOfPosition(start) ?? {};
        const message = ts.flattenDiagnosticMessageText(messageText, '\n');
        return {
          file: resolve(file?.fileName ?? config),
          line: line + 1,
          column: character + 1,
          severity: 'error',
          rule: `TS${code}`,
          message,
        };
      });
  }

  #warmFor(config: string, options: string): Warm {
    const last = this.#warm.get(config);
    const warm = last?.options === options ? last : { options, sources: new Map() };
    this.#warm.delete(config);
    this.#warm.set(config, warm);
    for (const stale of [...this.#warm.keys()].slice(0, -MOST_WARM_PROJECTS)) this.#warm.delete(stale);
    return warm;
  }

  #parse(config: string, system: TypeScript.System): TypeScript.ParsedCommandLine | undefined {
    return this.#ts.getParsedCommandLineOfConfigFile(
      config,
      {},
      { ...system, onUnRecoverableConfigFileDiagnostic: () => {} },
    );
  }

  #systemWith(overlay: Overlay): TypeScript.System {
    const { sys } = this.#ts;
    const present = [...overlay.keys()].filter((file) => overlay.get(file) !== undefined);
    const deleted = present.filter((file) => !sys.fileExists(file));
    const folders = new Set(deleted.flatMap((file) => ancestors(dirname(file))));
    const isHidden = (file: string): boolean => overlay.has(resolve(file)) && overlay.get(resolve(file)) === undefined;
    return {
      ...sys,
      readFile: (file) => (overlay.has(resolve(file)) ? overlay.get(resolve(file)) : sys.readFile(file)),
      fileExists: (file) => (overlay.has(resolve(file)) ? !isHidden(file) : sys.fileExists(file)),
      directoryExists: (dir) => folders.has(resolve(dir)) || sys.directoryExists(dir),
      readDirectory: (dir, extensions, ...rest) => [
        ...sys.readDirectory(dir, extensions, ...rest).filter((file) => !isHidden(file)),
        ...deleted.filter(
          (file) =>
            isInside(dir, file) && !file.endsWith('.json') && extensions?.some((ending) => file.endsWith(ending)),
        ),
      ],
    };
  }
}
