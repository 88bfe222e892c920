import { pathToFileURL } from 'node:url';

const fileUrl = (): string => pathToFileURL(__filename).href;

/** Stands for `import.meta.url` in a CommonJS bundle. */
export const __fileUrl = /* @__PURE__ */ fileUrl();
