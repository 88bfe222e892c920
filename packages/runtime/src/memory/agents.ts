import { keepRecent } from '../keep-recent.js';
import type { Trigger } from '../pipeline/types.js';
import { lengthOf } from '../text.js';
import { Feedback } from './feedback.js';
import { Ledger } from './ledger.js';
import type { Marks } from './marks.js';

export interface Agent {
  ledger: Ledger;
  feedback: Feedback;
}

const MAX_SUBAGENTS = 200;

function newAgent(marks?: Marks): Agent {
  const ledger = new Ledger();
  return { ledger, feedback: new Feedback(ledger, marks) };
}

/** What the main conversation and each subagent have been told. */
export class Agents {
  readonly main: Agent;
  readonly #subagents = new Map<string, Agent>();

  constructor(marks?: Marks) {
    this.main = newAgent(marks);
  }

  /**
   * The agent that this event's blocks go to. Its ledger is brought in line with its conversation.
   */
  audienceOf({ event, held, sizeOf = lengthOf }: Trigger): Agent {
    // A new subagent has been told nothing, and nor has the model that sums up for a compaction.
    if (event.name === 'SubagentStart' || event.name === 'PreCompact') return newAgent();
    const agent = event.agent ? this.#subagent(event.agent.id) : this.main;
    if (held) agent.ledger.follow(held, sizeOf);
    if (event.name === 'SessionStart' && ['compact', 'clear'].includes(event.source))
      agent.ledger.clear();
    return agent;
  }

  dropFeedback(entryKey: string): void {
    for (const { feedback } of [this.main, ...this.#subagents.values()])
      feedback.replace(entryKey, []);
  }

  #subagent(id: string): Agent {
    const agent = this.#subagents.get(id) ?? newAgent();
    keepRecent(this.#subagents, id, agent, MAX_SUBAGENTS);
    return agent;
  }
}
