// This package is private, so all that its modules export is open to the hosts and the CLI.

export * from './command-rules.js';
export * from './dialect/decode.js';
export * from './dialect/host.js';
export * from './dialect/matchers.js';
export * from './dialect/sample.js';
export * from './dialect/tools.js';
export * from './dialect/values.js';
export * from './files.js';
export * from './host-process.js';
export * from './once.js';
export * from './project.js';
export * from './script/hook-script.js';
export * from './script/lines.js';
export * from './script/mod-events.js';
export * from './script/usable-node.js';
export * from './settings/places.js';
export * from './translated/calls.js';
export type * from './translated/dialect.js';
export * from './translated/host.js';
export * from './translated/locator.js';
export * from './translated/wiring.js';
export * from './wiring/check.js';
export * from './wiring/generated.js';
export * from './wiring/hook-file.js';
export * from './wiring/reach.js';
