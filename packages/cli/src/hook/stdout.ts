import { writeSync } from 'node:fs';

/** What a command hook prints for an output. */
export function printedForm(output: object): string {
  if ('stdout' in output) return String(output.stdout);
  const text = JSON.stringify(output);
  return text === '{}' ? '' : `${text}\n`;
}

/** Ends the client at once, since its stdin may never close, but not before all of the text is written. */
export function printAndExit(text: string): void {
  const bytes = Buffer.from(text);
  let written = 0;
  try {
    while (written < bytes.length) written += writeSync(1, bytes, written);
  } catch {
    // The pipe is full, or its reader has gone.
    process.stdout.on('error', () => {}).write(bytes.subarray(written), () => process.exit(0));
    return;
  }
  process.exit(0);
}
