import { createHash } from 'node:crypto';
import { redactor } from '@prebrief/runtime';

export { serve } from './daemon/serve.js';

/** Readies what every briefing needs, while the providers are still loading in their own process. */
export function warmUp(): void {
  createHash('sha256').update(redactor(process.env)('Some text')).digest();
}
