import { isInteractive, say, withoutSpinner } from './output.js';

/** The flags that decide whether a command asks. */
export interface Consent {
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

/**
 * A dry run never agrees, and `--yes` always does. There is no answer where nobody can be asked.
 */
export async function userAgrees(
  question: string,
  { yes, dryRun, json }: Consent,
): Promise<boolean | undefined> {
  if (dryRun || yes) return !dryRun;
  if (json || !isInteractive()) return undefined;
  const { confirm } = await import('@clack/prompts');
  return (await withoutSpinner(() => confirm({ message: question }))) === true;
}

/** Whether to go on and write. Without a terminal to ask in, it throws unless there is `--yes`. */
export async function mayWrite(question: string, consent: Consent): Promise<boolean> {
  const answer = await userAgrees(question, consent);
  if (answer === undefined)
    throw new Error('Nothing was written: there is no terminal to ask in. Add --yes to go ahead.');
  if (!answer) say('Nothing was written.');
  return answer;
}
