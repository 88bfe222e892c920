import type { Sandbox } from './sandbox.js';
import { KEYS, openTerminal } from './terminal.js';

/**
 * Opens bare `prebrief` in a terminal, with ways to answer its questions. A `patience` of 0 is
 * enough unless the same question is asked twice in a row.
 */
export function openWizard(sandbox: Sandbox, patience = 0.2) {
  const terminal = openTerminal(sandbox, sandbox.bin, [], { patience });
  const asks = (question: string) => terminal.until(new RegExp(`◆ {2}${question}[^◆◇■]*└$`));
  /** Moves to the row that starts with `label`, and takes it. */
  const pick = async (question: string, label: string) => {
    const screen = await asks(question);
    const rows = [...screen.slice(screen.lastIndexOf('◆')).matchAll(/^│ {2}[●○◼◻] (.*)/gm)];
    const index = rows.findIndex(([, row]) => row?.startsWith(label));
    if (index < 0) throw new Error(`No row starts with ${label}:\n${screen}`);
    await terminal.press(KEYS.down.repeat(index) + KEYS.enter);
    return screen;
  };
  const type = async (question: string, text: string) => {
    await asks(question);
    await terminal.submit(text);
  };
  return { ...terminal, asks, pick, type };
}
