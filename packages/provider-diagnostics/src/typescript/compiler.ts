import { resolve } from 'node:path';
import type TypeScript from 'typescript';
import type { Diagnostic } from '../job.js';

/** Text that stands in for files on disk. `undefined` hides the file. */
export type Overlay = ReadonlyMap<string, string | undefined>;

/** A tsconfig, and the flags that the project's script adds to it. */
export interface Setup {
  config: string;
  flags: readonly string[];
}

/** What a tsconfig lists, as absolute paths. */
export interface Listing {
  files: readonly string[];
  references: readonly string[];
}

export interface Compiled {
  found: Diagnostic[];
  /** The files that were read, apart from installed packages. */
  loaded: string[];
}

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

  /** With `vue`, the listing is that of vue-tsc. */
  describe(setup: Setup, vue: boolean): Listing {
    const endings = vue ? [{ extension: 'vue', isMixedContent: true, scriptKind: this.#ts.ScriptKind.Deferred }] : [];
    const parsed = this.#parse(setup, this.#ts.sys, endings);
    return { files: parsed?.fileNames ?? [], references: parsed?.projectReferences?.map(({ path }) => path) ?? [] };
  }

  check(setup: Setup, overlay: Overlay): Compiled {
    const { config } = setup;
    const ts = this.#ts;
    const system = this.#systemWith(overlay);
    const parsed = this.#parse(setup, system);
    if (!parsed) return { found: [], loaded: [] };
    const { options } = parsed;
    const warm = this.#warmFor(JSON.stringify(setup), JSON.stringify(options));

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
      configFileParsingDiagnostics: ts.getConfigFileParsingDiagnostics(parsed),
    });
    // The builder keeps stale errors in files that reached a deleted one through a re-export.
    const lostFiles = [...warm.sources.keys()].some((key) => !sources.has(key));
    warm.builder = ts.createSemanticDiagnosticsBuilderProgram(program, host, lostFiles ? undefined : warm.builder);
    warm.sources = sources;

    const syntax = program.getSyntacticDiagnostics();
    const unparsed = new Set<unknown>(syntax.map(({ file }) => file));
    const declares = options.declaration || options.composite;
    const all = [
      ...program.getConfigFileParsingDiagnostics(),
      ...program.getOptionsDiagnostics(),
      ...program.getGlobalDiagnostics(),
      ...syntax,
      // What follows from a syntax error is noise.
      ...[...warm.builder.getSemanticDiagnostics(), ...(declares ? program.getDeclarationDiagnostics() : [])].filter(
        ({ file }) => !unparsed.has(file),
      ),
    ];
    const found = all
      .filter(({ category }) => category === ts.DiagnosticCategory.Error)
      .map(({ file, start = 0, code, messageText }): Diagnostic => {
        const { line = 0, character = 0 } = file?.getLineAndCharacterOfPosition(start) ?? {};
        const message = ts.flattenDiagnosticMessageText(messageText, '\n');
        return {
          file: resolve(file?.fileName ?? config),
          line: line + 1,
          column: character + 1,
          severity: 'error',
          rule: `TS${code}`,
          message,
          hides: file && unparsed.has(file) ? resolve(file.fileName) : undefined,
        };
      });
    const loaded = program.getSourceFiles().map(({ fileName }) => fileName);
    return { found, loaded: loaded.filter((file) => !file.includes('/node_modules/')).map((file) => resolve(file)) };
  }

  #warmFor(config: string, options: string): Warm {
    const last = this.#warm.get(config);
    const warm = last?.options === options ? last : { options, sources: new Map() };
    this.#warm.delete(config);
    this.#warm.set(config, warm);
    for (const stale of [...this.#warm.keys()].slice(0, -MOST_WARM_PROJECTS)) this.#warm.delete(stale);
    return warm;
  }

  #parse(
    { config, flags }: Setup,
    system: TypeScript.System,
    endings: TypeScript.FileExtensionInfo[] = [],
  ): TypeScript.ParsedCommandLine | undefined {
    const host = { ...system, onUnRecoverableConfigFileDiagnostic: () => {} };
    const { options } = this.#ts.parseCommandLine(flags);
    return this.#ts.getParsedCommandLineOfConfigFile(config, options, host, undefined, undefined, endings);
  }

  #systemWith(overlay: Overlay): TypeScript.System {
    const { sys } = this.#ts;
    const isHidden = (file: string): boolean => overlay.has(resolve(file)) && overlay.get(resolve(file)) === undefined;
    return {
      ...sys,
      readFile: (file) => (overlay.has(resolve(file)) ? overlay.get(resolve(file)) : sys.readFile(file)),
      fileExists: (file) => !isHidden(file) && sys.fileExists(file),
      readDirectory: (...where) => sys.readDirectory(...where).filter((file) => !isHidden(file)),
    };
  }
}
