import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { WorkspacePackage } from './workspace.js';

/** A provider's options are checked when it runs, so its published type is the contract and nothing of its own. */
const PROVIDER = `import type { Provider } from '@prebrief/core';

declare const provider: Provider;
export default provider;
`;

/** File by file and without type-checking, because an install from a git URL waits for it. */
export function writeDeclarations({ dir, folder }: WorkspacePackage): void {
  if (folder === 'cli') return;
  if (folder.startsWith('provider-')) {
    writeFileSync(join(dir, 'dist/index.d.ts'), PROVIDER);
    return;
  }
  // `import` would first scan all of TypeScript for its export names.
  const ts: typeof import('typescript') = createRequire(import.meta.url)('typescript');
  for (const name of readdirSync(join(dir, 'src')).filter((each) => /(?<!\.test)\.ts$/.test(each))) {
    const fileName = join(dir, 'src', name);
    const source = readFileSync(fileName, 'utf8');
    const { outputText, diagnostics = [] } = ts.transpileDeclaration(source, { fileName, reportDiagnostics: true });
    if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({})));
    writeFileSync(join(dir, 'dist', name.replace(/ts$/, 'd.ts')), outputText);
  }
}
