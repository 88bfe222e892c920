export { within } from './deadline.js';
export { cliCommand, installCommand, localCopyOf } from './discovery/install-command.js';
export { manifestOf } from './discovery/manifest.js';
export { isPath, packagesFor, providerNameOf } from './discovery/names.js';
export { folderNames, type Installation, installedProviders } from './discovery/places.js';
export { codeOf, Fault, messageOf } from './fault.js';
export type { OpenProvider, ProviderSource, Traits } from './isolation/contract.js';
export { hostProvider } from './isolation/host.js';
export { providerMistakes } from './isolation/load.js';
export { ProviderPool } from './isolation/pool.js';
export { canonical, isJsonList, isJsonObject } from './json.js';
export { keepHeapLean } from './lean-heap.js';
export { isGuard, mergeHostOutput, strictest } from './pipeline/decide.js';
export { matcherNames, matcherPattern, matches } from './pipeline/matcher.js';
export { faultProblem, type Prepared, prepare } from './pipeline/prepare.js';
export { listChoices } from './pipeline/questions.js';
export { receiptOf } from './pipeline/receipt.js';
export { redactor } from './pipeline/redact.js';
export { renderBlock } from './pipeline/render-model.js';
export { oneLine, plain } from './pipeline/render-user.js';
export { type Subscription, select, subscriptionsOf } from './pipeline/select.js';
export { Session } from './pipeline/session.js';
export type { Answer, Briefing, Image, Omission, RunReport, Trigger } from './pipeline/types.js';
export { type Declaration, readDeclarations, type SettingsFile } from './settings/declarations.js';
export { parseSettings } from './settings/file.js';
export { mergeSettings, type Settings } from './settings/merge.js';
export {
  budgetSchema,
  DEFAULT_TIMEOUT_MS,
  ENTRY_KEYS,
  type Entry,
  EVENT_NAMES,
  entrySchema,
  eventKey,
  MAX_TIMEOUT_MS,
  SCOPES,
  type Scope,
  SETTINGS_KEY,
} from './settings/schema.js';
export { type Environment, type SettingsPlace, SettingsStore } from './settings/store.js';
export { stampOf } from './stamp.js';
