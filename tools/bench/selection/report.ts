// Prints hit rate / precision / silence of the built provider, for the named roles or for all.
import * as z from 'zod';
import { ROLES } from './corpora.js';
import { measureSelection } from './measure.js';
import { percentages } from './quality.js';

const roles = z.array(z.enum(ROLES)).parse(process.argv.slice(2));
for (const result of await measureSelection(roles.length > 0 ? roles : ROLES)) {
  console.log(
    `${result.role}, ${result.hasLines ? 'with' : 'without'} lines, ${result.corpus}: ${percentages(result)}`,
  );
}
