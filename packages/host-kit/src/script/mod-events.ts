const CARRIED =
  /^(SessionStart|SessionEnd|UserPromptSubmit|(Subagent)?Stop|PreToolUse|PostTool(Use|UseFailure|Batch))$/;

/**
 * Whether the mod carries an event. All others take the command hook, also in a session that the mod has claimed: a
 * host unloads the whole mod for one event name that it doesn't know, and only passes over such a hook.
 */
export const modCarries = (event: string): boolean => CARRIED.test(event);
