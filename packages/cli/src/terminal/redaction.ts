import { type Environment, envFilesIn, type Redact, redactor } from '@prebrief/runtime';
import { Project } from '../settings/project.js';

let redact: Redact | undefined;

function declaredEnv(): Environment[] {
  try {
    const project = new Project();
    return [project.onDisk().env, ...envFilesIn(project.dir)];
  } catch {
    // The error that is about to be printed may be this very one.
    return [];
  }
}

/** All that a command prints passes through here. The settings' own variables and the project's `.env` files count too. */
export function redacted(text: string): string {
  redact ??= redactor(process.env, ...declaredEnv());
  return redact(text);
}
