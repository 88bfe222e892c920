import type { Json } from './json.js';

export type Priority = 'low' | 'normal' | 'high';
export type Display = 'model' | 'user' | 'both';

/** One fact for the model, the user or both. */
export interface ContextBlock {
  /** A short title, such as `Git branch`. The model gets it as the block's heading. */
  label: string;
  /**
   * What kind of fact this is, such as `git_branch`. It is for programs, and the model doesn't get
   * it.
   */
  type: string;
  /** Text, which stays text, or JSON. */
  content: Json;
  /** Who made it. Default: the provider's name. */
  source?: string;
  /** What survives the budget. Default: `normal`. */
  priority?: Priority;
  /** Who gets it. Default: `model`. */
  display?: Display;
  /**
   * One line: what the user sees, and what the model gets when the content doesn't fit. Default:
   * none.
   */
  summary?: string;
  /**
   * Marks a fact that is sent again only when its content changes. To withdraw the fact, give a
   * block with the same `id` that says so. Default: it is sent every time.
   */
  id?: string;
  /**
   * In a result with `continue_with_feedback`: this block is a plain fact, and nothing to mend.
   * Default: `false`. Since 1.2.
   */
  aside?: boolean;
  /** The content is third-party text. Default: `false`. */
  untrusted?: boolean;
  /** The path or URL of the whole content, named when the block is cut. Default: none. */
  reference?: string;
}

/** A block with its defaults filled in. */
export type StampedBlock = ContextBlock &
  Required<Pick<ContextBlock, 'source' | 'priority' | 'display'>>;
