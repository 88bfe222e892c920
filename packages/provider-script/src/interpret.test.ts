import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Flaws } from './flaws.js';
import { interpret } from './interpret.js';

function read(event, output, exitCode = 0, stderr = '') {
  const flaws = new Flaws();
  const stdout = typeof output === 'string' ? output : JSON.stringify(output);
  const { result, increments } = interpret(
    { script: './h.sh', stdout, stderr, exitCode },
    event,
    flaws,
  );
  const said = flaws
    .disclose('./h.sh', () => ({}))
    .map(({ message }) => message.replace(/^Hook \S+ |\. See .*$/g, ''));
  return { ...result, increments, said, failed: flaws.failed };
}
const specific = (fields) => ({ hookSpecificOutput: fields });
const json = JSON.stringify;
const contents = ({ blocks }) => blocks.map(({ content }) => content);
const DENY = specific({ permissionDecision: 'deny', permissionDecisionReason: 'No.' });
const ALLOW = specific({ permissionDecision: 'allow' });
const image = (data, media_type = 'image/png') => ({
  type: 'image',
  source: { type: 'base64', media_type, data },
});

// Event, whether plain text reaches the model, whether it can be blocked: as Claude Code 2.1.358 treats a plain hook.
const HOST = [
  ['SessionStart', true, false],
  ['UserPromptSubmit', true, true],
  ['PreToolUse', false, true],
  ['PostToolUse', false, true],
  ['PostToolUseFailure', false, true],
  ['SubagentStart', false, false],
  ['SubagentStop', false, true],
  ['Stop', false, true],
  ['SessionEnd', false, false],
];

describe.each(HOST)('a plain hook on %s', (event, textReaches, blocks) => {
  test('plain text', () => {
    const result = read(event, 'On call: team A\n');
    expect(contents(result)).toEqual(textReaches ? ['On call: team A'] : []);
    expect(result.said).toEqual([]);
  });

  test('exit code 2', () => {
    const result = read(event, 'progress', 2, 'Not today.\n');
    expect([result.decision, result.reason, result.userMessage]).toEqual(
      blocks ? ['deny', 'Not today.', undefined] : [undefined, undefined, 'Not today.'],
    );
    expect(result).toMatchObject({ blocks: [], said: [] });
  });

  test('the older block and approve', () => {
    const blocked = read(event, { decision: 'block', reason: 'No.' });
    expect([blocked.decision, blocked.said.length, blocked.failed]).toEqual([
      blocks ? 'deny' : undefined,
      blocks ? 0 : 1,
      false,
    ]);
    const approved = read(event, { decision: 'approve' });
    expect([approved.decision, approved.said]).toEqual([
      event === 'PreToolUse' ? 'allow' : undefined,
      [],
    ]);
  });

  test.each(['', ' \r\n', '{}', '{"decision": "continue"}', '{"continue": true, "reason": null}'])(
    '%j says nothing',
    (stdout) => {
      expect(JSON.parse(json(read(event, stdout)))).toEqual({
        blocks: [],
        attachments: [],
        increments: [],
        said: [],
        failed: false,
      });
    },
  );
});

describe('native fields', () => {
  test.each([
    [
      'Stop',
      { continue: false, stopReason: 'Enough', suppressOutput: true, terminalSequence: '\u0007' },
    ],
    [
      'SessionStart',
      specific({
        sessionTitle: 'T',
        watchPaths: ['/a'],
        reloadSkills: true,
        initialUserMessage: 'Go',
      }),
    ],
    ['UserPromptSubmit', specific({ sessionTitle: 'T', suppressOriginalPrompt: true })],
    ['PreToolUse', specific({ permissionDecision: 'defer' })],
    [
      'PostToolUse',
      specific({
        updatedToolOutput: { stdout: '' },
        updatedMCPToolOutput: [1],
        classifierContext: 'c',
      }),
    ],
  ])('pass through on %s', (event, output) => {
    const { hostOutput, said, decision } = read(event, output);
    expect([hostOutput, said, decision]).toEqual([output, [], undefined]);
  });

  test('one that the host would reject costs only itself', () => {
    const result = read(
      'SessionStart',
      specific({ sessionTitle: 'T', watchPaths: '/a', updatedToolOutput: 'x' }),
    );
    expect(result.hostOutput).toEqual(specific({ sessionTitle: 'T' }));
    expect(result.said).toEqual([
      'returned invalid output: hookSpecificOutput.watchPaths must be an array of strings.',
      'returned invalid output: updatedToolOutput has no effect on SessionStart.',
    ]);
  });

  test('JSON counts with exit code 2, and its reason comes before stderr', () => {
    expect(read('PreToolUse', DENY, 2, 'trace')).toMatchObject({
      decision: 'deny',
      reason: 'No.',
      said: [],
    });
    const overruled = read(
      'PreToolUse',
      specific({ permissionDecision: 'allow', additionalContext: 'c' }),
      2,
      'Stop.',
    );
    expect(overruled).toMatchObject({
      decision: 'deny',
      reason: 'Stop.',
      blocks: [{ content: 'c' }],
    });
  });

  test('a payload that is printed back is ignored, and what was added to it is not', () => {
    const payload = {
      session_id: 's',
      hook_event_name: 'PreToolUse',
      session_state: { a: 1 },
      tool_input: DENY,
    };
    expect(read('PreToolUse', payload)).toMatchObject({
      decision: undefined,
      stateUpdate: undefined,
      said: [],
    });
    expect(read('PreToolUse', { ...payload, ...DENY })).toMatchObject({
      decision: 'deny',
      said: [],
    });
  });

  test.each([
    '["a"]',
    '{name} is on call',
    '{"a": 1}\n{"b": 2}',
    'Settings:\n{"additionalContext": {"budget": 1}}',
    'Last review:\n{"decision": "use Postgres", "reason": "joins"}',
    '# Hooks\n```json\n{"decision": "block", "reason": "x"}\n```',
  ])('%j is text for the model', (stdout) => {
    const result = read('UserPromptSubmit', stdout);
    expect([contents(result), result.decision, result.said]).toEqual([[stdout], undefined, []]);
  });
});

describe('the reason of a deny', () => {
  test.each([
    [{ permissionDecisionReason: 'R' }, undefined, 'R', undefined],
    [{}, 'S', 'S', 'S'],
    [{ permissionDecisionReason: 'R' }, 'S', 'R', 'S'],
    [{ permissionDecisionReason: 'R' }, '', 'R', ''],
  ])('%j with systemMessage %j', (fields, systemMessage, reason, userMessage) => {
    const output = { systemMessage, ...specific({ permissionDecision: 'deny', ...fields }) };
    expect(read('PreToolUse', output)).toMatchObject({
      decision: 'deny',
      reason,
      userMessage,
      said: [],
    });
  });

  test('is taken from stdout when exit code 2 comes with no stderr', () => {
    expect(read('PreToolUse', 'Not on main.', 2)).toMatchObject({
      reason: 'Not on main.',
      said: ['returned incomplete output: missing a reason on stderr.'],
      failed: false,
    });
  });

  test.each([
    '{"decision": "block", "reason": "Remove "debugger" first"}',
    '{"reason": "Remove "debugger" first", "decision": "block"}',
    `{'decision': 'block', 'reason': 'Remove "debugger" first'}`,
    '{"decision": "block", "reason": "Remove \\"debugger\\" first",}',
  ])('is rescued from %s', (stdout) => {
    expect(read('Stop', stdout)).toMatchObject({
      decision: 'deny',
      reason: 'Remove "debugger" first',
      failed: true,
    });
  });
});

describe('repairs', () => {
  const STRUCTURE = 'returned incomplete output: missing hookSpecificOutput structure';
  test.each([
    [{ permissionDecision: 'deny', permissionDecisionReason: 'No.' }, STRUCTURE],
    [{ decision: 'deny', reason: 'No.' }, STRUCTURE],
    [`Welcome back!\n${json(DENY)}`, 'printed text around its JSON'],
    [`\u001b]0;title\u0007${json(DENY, null, 2)}\r\ndone`, 'printed text around its JSON'],
    [json(ALLOW) + json(DENY), 'more than one JSON document'],
    [`${json(DENY)}\n${json(ALLOW)}`, 'more than one JSON document'],
    [
      specific({ permisionDecision: 'deny', permissionDecisionReason: 'No.' }),
      'permisionDecision was read as permissionDecision',
    ],
    [
      { hook_specific_output: DENY.hookSpecificOutput },
      'hook_specific_output was read as hookSpecificOutput',
    ],
    [
      specific({ permissionDecision: ' DENY.', permissionDecisionReason: 'No.' }),
      'must be one of allow, deny, ask, defer',
    ],
    [
      specific({ permissionDecision: 'deny', systemMessage: 'No.' }),
      'systemMessage belongs beside hookSpecificOutput',
    ],
    [
      specific({ ...DENY.hookSpecificOutput, hookEventName: 'Stop' }),
      'hookEventName must be PreToolUse',
    ],
    [{ ...DENY, elapsed: 3 }, 'returned an unknown field: elapsed'],
  ])('%j is a deny with one warning', (output, warning) => {
    const said = [expect.stringContaining(warning)];
    expect(read('PreToolUse', output)).toMatchObject({
      decision: 'deny',
      reason: 'No.',
      said,
      failed: false,
    });
  });

  test.each([
    { hookSpecificOutput: json(DENY.hookSpecificOutput) },
    { hookSpecificOutput: [DENY.hookSpecificOutput] },
    { output: DENY },
    specific(DENY),
    { permission: 'deny', continue: true },
    { decision: { behavior: 'deny' } },
    json(json(DENY)),
    json(ALLOW).repeat(1000) + json(DENY),
    `{"decision": "block", "reason": ${'['.repeat(5000)}${']'.repeat(5000)}}`,
  ])('a deny survives in unreadable output %#', (output) => {
    expect(read('PreToolUse', output)).toMatchObject({ decision: 'deny', failed: true });
  });

  test.each([
    `Checking echo '${json(ALLOW)}'`,
    json(ALLOW) + json(ALLOW),
    { permissionDecision: 'allow' },
    { decision: 'allow' },
    specific({ permissionDecision: 'Allow' }),
    specific({ permisionDecision: 'allow' }),
    specific({ permissionDecision: 'allow', hookEventName: 'PostToolUse' }),
    specific({ permissionDecision: 'allow', updatedInput: 'ls' }),
  ])('%j is no allow', (output) => {
    expect(read('PreToolUse', output)).toMatchObject({ decision: undefined, failed: true });
  });

  test.each([
    { action: 'deny', continue: true },
    { ok: false },
    { blocked: true, systemMessage: 'x' },
    { decision: 'nope' },
  ])('%j may have been an objection, so the run fails', (output) =>
    expect(read('PreToolUse', output)).toMatchObject({ decision: undefined, failed: true }),
  );

  test('a field that only resembles one is named and not followed', () => {
    expect(read('PreToolUse', { continue: true, updated: { command: 'rm' } })).toMatchObject({
      updatedInput: undefined,
      said: ['returned an unknown field: updated (did you mean updatedInput?).'],
    });
  });

  test('a state value that looks like a deny is only state', () => {
    expect(
      read('PreToolUse', { update_session_state: { decision: 'block' }, suppressOutput: 1 })
        .decision,
    ).toBeUndefined();
  });

  test('two documents add up, and neither takes back a halt', () => {
    const one = {
      continue: false,
      update_session_state: { a: 1 },
      ...specific({ additionalContext: '1' }),
    };
    const two = {
      continue: true,
      update_session_state: { b: 2 },
      ...specific({ additionalContext: '2' }),
    };
    const result = read('PostToolUse', json(one) + json(two));
    expect([contents(result), result.stateUpdate, result.hostOutput]).toEqual([
      ['1', '2'],
      { a: 1, b: 2 },
      { continue: false },
    ]);
  });

  test('many mistakes give five messages, failures first', () => {
    const { said } = read('Stop', {
      extra: 1,
      ...specific({ additionalContext: Array(50).fill(7) }),
    });
    expect(said).toEqual(
      [0, 1, 2, 3, 4].map(
        (at) => `returned invalid output: additionalContext[${at}] must be an object.`,
      ),
    );
  });
});

describe('richer output', () => {
  const choices = [{ label: 'Abort', action: 'ABORT' }];
  test.each([
    { update_session_state: { a: 1 } },
    { increment_session_state: { a: 1 } },
    { feedback_content: [{ type: 'text', text: 't' }] },
    { userInteraction: { prompt: 'Sure?', choices } },
    specific({ additionalContext: 'c' }),
    specific({ updatedInput: { command: 'ls' } }),
  ])('%j is complete before a tool call', (output) => {
    const named = {
      ...output,
      ...specific({ hookEventName: 'PreToolUse', ...output.hookSpecificOutput }),
    };
    expect(read('PreToolUse', named)).toMatchObject({ decision: undefined, said: [] });
  });

  test('a bad block costs only itself', () => {
    const additionalContext = [
      { label: 'A', type: 't', content: { n: 1 }, id: 'x', priorty: 'high' },
      { label: 'B', type: 't' },
      { label: 'C', content: 'c', display: 'all' },
    ];
    const { blocks, said } = read('PostToolUse', specific({ additionalContext }));
    expect(blocks).toEqual([
      { label: 'A', type: 't', content: { n: 1 }, id: './h.sh:x', priority: 'high' },
      { label: 'C', type: 'hook_output', content: 'c' },
    ]);
    expect(said).toEqual([
      'returned incomplete output: missing additionalContext[1].content.',
      'returned invalid output: additionalContext[2].display must be one of model, user, both.',
      'returned a misspelt field: additionalContext[0].priorty was read as priority.',
      'returned incomplete output: missing additionalContext[2].type.',
    ]);
  });

  test('feedback_content is flattened in order', () => {
    const nested = {
      type: 'tool_result',
      tool_use_id: 't',
      content: [{ type: 'text', text: '2' }, image('AA\nAA\n')],
    };
    const feedback_content = [
      { type: 'text', text: '1' },
      nested,
      { type: 'tool_result', content: '3' },
    ];
    expect(read('PostToolUse', { feedback_content }).attachments).toEqual([
      { type: 'text', text: '1' },
      { type: 'text', text: '2' },
      { type: 'image', mediaType: 'image/png', data: 'AAAA' },
      { type: 'text', text: '3' },
    ]);
  });

  test.each([
    ['unknown block type "video"', { type: 'video' }],
    ['missing feedback_content[0].type', 'text'],
    ['missing feedback_content[0].text', { type: 'text' }],
    ['PNG, JPEG, GIF or WebP', image('AAAA', 'image/svg+xml')],
    ['must be base64', image('data:image/png;base64,AAAA')],
    ['over 5 MB', image('A'.repeat(7_000_000))],
  ])('feedback_content reports %s and keeps the rest', (message, item) => {
    const kept = { type: 'text', text: 'kept' };
    expect(read('PostToolUse', { feedback_content: [item, kept] })).toMatchObject({
      attachments: [kept],
      said: [expect.stringContaining(message)],
    });
  });

  test.each([
    [{ choices }, 'missing userInteraction.prompt'],
    [{ prompt: 'P' }, 'missing userInteraction.choices'],
    [{ prompt: 'P', choices: [] }, 'one or more objects'],
    [
      { prompt: 'P', choices: [{ label: 'L', action: 'STOP' }] },
      'action must be one of PREPEND_CONTEXT, CONTINUE, ABORT',
    ],
    [
      { prompt: 'P', choices: [{ label: 'L', action: 'PREPEND_CONTEXT' }] },
      'missing userInteraction.choices[0].context',
    ],
    [{ prompt: 'P', choices: [...choices, ...choices] }, 'the same label'],
    [
      {
        prompt: 'P',
        choices: ['A', 'B'].map((label) => ({ label, action: 'ABORT', default: true })),
      },
      'only one',
    ],
  ])('the question %j is not asked', (userInteraction, message) => {
    const said = [expect.stringContaining(message)];
    expect(read('PreToolUse', { userInteraction })).toMatchObject({
      userInteraction: undefined,
      said,
      failed: true,
    });
  });

  test.each([
    [
      'Stop',
      { userInteraction: { prompt: 'P', choices } },
      'userInteraction has no effect on Stop',
    ],
    ['Stop', { decision: 'ask' }, 'ask has no effect on Stop'],
    ['PreToolUse', { decision: 'continue_with_feedback' }, 'was read as continue'],
    ['PostToolUse', { decision: 'continue_with_feedback' }, 'missing additionalContext'],
    ['PostToolUse', { async: true }, 'asked to run in the background'],
  ])('on %s, %j is pointed out', (event, output, message) => {
    expect(read(event, output).said).toContainEqual(expect.stringContaining(message));
  });
});

describe('properties', () => {
  const runs = { seed: 20_260_101, numRuns: 500 };
  const word = fc.constantFrom(
    'allow',
    'approve',
    'Allow',
    'ask',
    'defer',
    'continue',
    'continue_with_feedback',
    'text',
    'image',
  );
  const key = fc.oneof(
    fc.string(),
    fc.constantFrom(
      ...`decision reason permissionDecision permission_decision hookSpecificOutput hookEventName additionalContext
      updatedInput userInteraction prompt choices feedback_content update_session_state increment_session_state type
      content source systemMessage continue __proto__ constructor toString`.split(/\s+/),
    ),
  );
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      word,
      fc.jsonValue({ maxDepth: 1 }),
      tie('object'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
    object: fc.dictionary(key, tie('value'), { maxKeys: 4 }),
  }));
  const document = fc.oneof(
    object,
    fc.tuple(object, object).map(([outer, inner]) => ({ ...outer, ...specific(inner) })),
  );
  const noise = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom('{', '}', '"', '\\', '[', ']', ':', ',', '\n', 'a', '{"') }),
    document.map((each) => json(each)),
    fc.tuple(document, fc.nat(60)).map(([each, length]) => json(each).slice(0, length)),
  );
  const output = fc.array(noise, { maxLength: 3 }).map((parts) => parts.join('\n'));
  const exitCode = fc.constantFrom(0, 0, 0, 1, 2, 127);

  test('any output gives a result', () => {
    fc.assert(
      fc.property(fc.constantFrom(...HOST), output, exitCode, ([event], stdout, code) => {
        const { said, failed } = read(event, stdout, code);
        expect(said.length).toBeGreaterThanOrEqual(failed ? 1 : 0);
      }),
      runs,
    );
  });

  test('a deny survives whatever is printed around it, and any exit code', () => {
    const deny = fc.constantFrom(
      DENY,
      { decision: 'block' },
      { permission_decision: 'Deny' },
      specific({ decision: 'deny' }),
    );
    const event = fc.constantFrom('PreToolUse', 'PostToolUse', 'Stop');
    fc.assert(
      fc.property(
        event,
        output,
        deny,
        fc.nat(2),
        output,
        exitCode,
        (name, before, denial, indent, after, code) => {
          expect(read(name, `${before}${json(denial, null, indent)}${after}`, code).decision).toBe(
            'deny',
          );
        },
      ),
      runs,
    );
  });

  test('a deny survives whatever fields stand beside it', () => {
    fc.assert(
      fc.property(object, object, (outer, inner) => {
        const { decision, reason } = read('PreToolUse', {
          ...outer,
          ...specific({ ...inner, permissionDecision: 'deny' }),
        });
        expect([decision, reason]).toEqual(['deny', expect.stringMatching(/\S/)]);
      }),
      runs,
    );
  });

  test('an allow comes only from one whole document that says so exactly', () => {
    const around = fc.oneof(fc.constant(''), noise);
    const nearly = fc.tuple(object, key, word, fc.boolean()).map(([rest, name, value, inside]) => ({
      ...rest,
      ...(inside ? specific({ [name]: value }) : { [name]: value }),
    }));
    let allowed = 0;
    fc.assert(
      fc.property(
        around,
        fc.oneof(nearly, fc.constant(ALLOW)),
        around,
        exitCode,
        (before, middle, after, code) => {
          const stdout = before + json(middle) + after;
          if (read('PreToolUse', stdout, code).decision !== 'allow') return;
          allowed += 1;
          const { decision, hookSpecificOutput } = JSON.parse(stdout.trim());
          expect([
            code,
            decision === 'approve' || hookSpecificOutput.permissionDecision === 'allow',
          ]).toEqual([0, true]);
        },
      ),
      runs,
    );
    expect(allowed).toBeGreaterThan(15);
  });
});
