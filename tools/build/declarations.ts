import { writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { root, type WorkspacePackage } from './workspace.js';

/** A provider's options are checked when it runs, so its published type is the contract and nothing of its own. */
const PROVIDER = `import type { Provider } from '@prebrief/core';

declare const provider: Provider;
export default provider;
`;

export async function writeDeclarations({ dir, folder }: WorkspacePackage): Promise<void> {
  if (folder === 'cli') return;
  if (folder.startsWith('provider-')) return writeFileSync(join(dir, 'dist/index.d.ts'), PROVIDER);

  const { default: ts } = await import('typescript');
  const { config } = ts.readConfigFile(join(root, 'tsconfig.base.json'), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, root);
  const emitting = { ...options, noEmit: false, declaration: true, emitDeclarationOnly: true, noCheck: true };
  const program = ts.createProgram([join(dir, 'src/index.ts')], emitting);
  for (const source of program.getSourceFiles()) {
    if (join(dirname(source.fileName)) !== join(dir, 'src')) continue;
    program.emit(source, (file, text) => writeFileSync(join(dir, 'dist', basename(file)), text));
  }
}
