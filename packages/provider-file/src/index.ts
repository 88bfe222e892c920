import { readFile, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { type CheckContext, defineProvider, type Finding } from '@prebrief/core';
import { isInside, realPath } from '@prebrief/kit/paths';
import { decodeText, encodingMistake, isFoundIn, patternMistake } from '@prebrief/kit/text';
import * as z from 'zod';

const options = z
  .strictObject({
    path: z
      .string()
      .min(1)
      .optional()
      .describe('A text file, relative to the project. `~/` is the home folder.'),
    text: z.string().min(1).optional().describe('A fixed text, in place of a file.'),
    pattern: z
      .string()
      .superRefine((source, context) => {
        const mistake = patternMistake(source);
        if (mistake) context.addIssue(`${mistake}.`);
      })
      .optional()
      .describe(
        'Send it only when the prompt or task matches this regular expression, ignoring case.',
      ),
  })
  .refine(({ path, text }) => (path === undefined) !== (text === undefined), {
    error: 'Give either "path" or "text".',
    params: { keys: ['path', 'text'] },
  });

const LARGEST_MB = 10;

/** The file's text, or what is wrong with it. */
async function read(
  path: string,
  { projectDir, env, scope }: CheckContext,
): Promise<{ file: string; text: string } | Finding> {
  const file = resolve(
    projectDir,
    path.replace(/^~(?=[/\\])/, () => env.HOME ?? homedir()),
  );
  const finding = (what: string, fix: string): Finding => ({
    code: 'file-unusable',
    message: `${file} ${what}.`,
    fix,
  });
  try {
    // A user's entry runs in every project, also in a clone whose link leads to the user's secrets.
    const leavesProject =
      isInside(projectDir, file) && !isInside(realPath(projectDir), realPath(file));
    if (scope === 'user' && leavesProject)
      return finding('is a link that leads out of the project', 'Set "path" to where it leads.');
    const stats = await stat(file);
    if (!stats.isFile()) return finding('is not a file', 'Set "path" to one text file.');
    if (stats.size > LARGEST_MB * 2 ** 20)
      return finding(`is over ${LARGEST_MB} MB`, 'Set "path" to a shorter file.');
    const bytes = await readFile(file);
    const mistake = encodingMistake(bytes);
    if (mistake) return finding(mistake, 'Save it as UTF-8, or set "path" to a text file.');
    const text = decodeText(bytes).replace(/\r\n?/g, '\n');
    return text.includes('\0')
      ? finding('is binary', 'Set "path" to a text file.')
      : { file, text };
  } catch (error) {
    const code = error instanceof Error && 'code' in error ? error.code : error;
    if (code === 'ENOENT') return finding('was not found', 'Create it, or correct "path".');
    return finding(`can't be read (${code})`, 'Check "path" and the permissions.');
  }
}

export default defineProvider({
  name: 'file',
  description: 'Gives the model a file or a fixed text.',
  events: [
    'SessionStart',
    'UserPromptSubmit',
    'SubagentStart',
    'PreToolUse',
    'PostToolUse',
    'PostToolUseFailure',
  ],
  options,
  guards: false,

  async provide(context) {
    const { event, options } = context;
    const { path, text = '', pattern } = options;
    if (pattern) {
      if (!('prompt' in event)) {
        const message = `${event.name} has no prompt for a file entry's "pattern".`;
        const fix = 'Remove it, or use onUserPromptSubmit.';
        return { problems: [{ code: 'file-no-prompt', message, fix, outcome: 'misconfigured' }] };
      }
      if (!event.prompt || !(await isFoundIn(new RegExp(pattern, 'i'), [event.prompt]))) return;
    }
    // With an id, a block is sent again only when it changes.
    if (!path) return [{ id: text, type: 'note', label: 'Note', content: text }];

    const found = await read(path, context);
    if ('fix' in found) return { problems: [{ ...found, outcome: 'misconfigured' }] };
    if (!found.text.trim()) return;
    return [
      { id: found.file, type: 'file', label: path, content: found.text, reference: found.file },
    ];
  },

  async check(context) {
    const found = context.options.path ? await read(context.options.path, context) : undefined;
    return found && 'fix' in found ? [found] : [];
  },
});
