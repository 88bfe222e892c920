// This file and inside/ become the generated mod. It runs inside the host, with no Node. The first
// host with mods must know every event named here, since one that it doesn't unloads the whole mod.
import { consult, passOn } from './inside/consult.js';
import { drawBand, drawPane, openPane } from './inside/draw.js';
import { onInstructions } from './inside/held.js';
import type { Fields, Host, Next, On } from './inside/host.js';
import { agent, listen, onTurnComplete, onTurnStart } from './inside/news.js';
import { onConfigChange, onVariableSet } from './inside/request.js';
import { afterTool, aroundTool, beforeTool, onSubagentStart } from './inside/tools.js';
import type { ModReply } from './protocol.js';

/** The reply to `prompt.submit`, kept for the UserPromptSubmit hook of the same prompt. */
let earlyReply: ModReply | undefined;

async function onEvent($: Host, event: Fields, next: Next): Promise<Fields> {
  const reply = await consult($, String(event.hook_event_name), event, next.signal);
  return passOn($, event, next, reply);
}

async function onPrompt($: Host, event: Fields, next: Next): Promise<Fields> {
  agent.prompts++;
  try {
    const reply = await consult($, 'prompt.submit', event, next.signal);
    if (reply.drop !== undefined) return { drop: reply.drop };
    earlyReply = reply;
    const entered = await next({ ...event, text: reply.text ?? event.text });
    if (entered.drop !== undefined && reply.result)
      await consult($, 'undelivered', {}, next.signal);
    return entered;
  } finally {
    agent.prompts--;
  }
}

export function register(on: On): void {
  on('classic.SessionStart', onEvent);
  on('classic.Stop', onEvent);
  on('classic.SubagentStop', onEvent);
  on('classic.SessionEnd', onEvent);
  on('prompt.submit', onPrompt);
  on('classic.UserPromptSubmit', async ($, event, next) => {
    const reply = earlyReply;
    earlyReply = undefined;
    return reply ? passOn($, event, next, reply) : onEvent($, event, next);
  });

  on('classic.SubagentStart', onSubagentStart);
  on('tool.call', aroundTool);
  on('classic.PreToolUse', beforeTool);
  on('classic.PostToolUse', afterTool);
  on('classic.PostToolUseFailure', afterTool);
  on('classic.PostToolBatch', afterTool);

  // AGENTS.md comes with a tool's result, and the host's own kinds of file come by themselves.
  on('prompt.attachment', { origin: { event: 'tool.call' } }, onInstructions);
  on('prompt.attachment', { type: 'nested_memory' }, onInstructions);

  on('env.set', onVariableSet);
  on('classic.ConfigChange', onConfigChange);

  on('session.start', async ($, event, next) => {
    void listen($, event.isInteractive === true);
    const description = 'Show what Prebrief told the model, and pause providers';
    await $.command.register({ name: 'prebrief', description, immediate: true });
    return next(event);
  });
  on('turn.start', onTurnStart);
  on('turn.complete', onTurnComplete);
  on('ui.render', { component: 'AbovePrompt' }, drawBand);
  on('ui.render', { component: 'Pane', requestId: 'prebrief' }, drawPane);
  on('command.run', { command: 'prebrief' }, openPane);
  on('command.run', { command: 'context' }, async ($, event, next) => {
    if (String(event.args).trim() !== 'providers') return next(event);
    const { result } = await consult($, 'command', event, next.signal);
    // A second Escape interrupts the command itself, before its closing text has come.
    if (next.signal?.aborted) return { text: 'Closed.', isTextDisplayOnly: true };
    return (
      result ?? { text: 'Prebrief is not running. Run: prebrief doctor', isTextDisplayOnly: true }
    );
  });
}
