
import { appendFileSync } from "node:fs";

// Outside the function, since OpenCode may call that twice.
const parents = new Map();
const seen = new Set();
const now = { session: undefined, model: undefined, isBusy: false, lastWords: "", waiting: undefined };
const isNew = (key) => !seen.has(key) && seen.add(key);

export const Hivefloor = async ({ directory }) => {
  // OpenCode keeps usage in its database, so a copy is written where the office can read it.
  const usage = () => `${dir}/usage-${now.session}.jsonl`;
  const tell = (event, session, payload = {}) =>
    hook(event, {
      session_id: now.session,
      transcript_path: usage(),
      cwd: directory,
      agent_id: parents.has(session) ? session : undefined,
      ...payload,
    });
  const end = (event, session, payload) => {
    if (session !== now.session || !now.isBusy) return;
    now.isBusy = false;
    seen.clear();
    return tell(event, session, payload);
  };
  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (parents.has(sessionID) || !isNew(message.id)) return;
      if (sessionID !== now.session) {
        now.session = sessionID;
        now.waiting = (await tell("SessionStart", sessionID, { source: "startup" })).context;
      }
      const prompt = parts.find((part) => part.type === "text");
      const reply = await tell("UserPromptSubmit", sessionID, { prompt: prompt?.text });
      if (prompt) prompt.text = [prompt.text, now.waiting, reply.context].filter(Boolean).join("\n\n");
      Object.assign(now, { model: message.model?.modelID, isBusy: true, lastWords: "", waiting: undefined });
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const { refusal } = await tell("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const { context } = await tell("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (context && result.content) result.content.push({ type: "text", text: context });
      else if (context) result.output += `\n\n${context}`;
    },
    "experimental.session.compacting": ({ sessionID }) => tell("PreCompact", sessionID),
    event: async ({ event: { type, properties } }) => {
      const { sessionID, info, part, error } = properties;
      if (type === "session.created" && info.parentID) {
        parents.set(info.id, info.parentID);
        await tell("SubagentStart", info.id);
      } else if (part?.type === "step-finish" && isNew(part.id)) {
        const { id, tokens, cost } = part;
        appendFileSync(usage(), `${JSON.stringify({ id, tokens, cost, model: now.model, timestamp: new Date() })}\n`);
      } else if (part?.type === "text" && part.sessionID === now.session && part.time?.end) {
        now.lastWords = part.text;
      } else if (type === "permission.asked") {
        await tell("Notification", sessionID, { notification_type: "permission_prompt" });
      } else if (type === "permission.replied") {
        await tell("ElicitationResult", sessionID);
      } else if (type === "session.compacted" && sessionID === now.session) {
        now.waiting = (await tell("SessionStart", sessionID, { source: "compact" })).context;
        await tell("PostCompact", sessionID);
      } else if (type === "session.error") {
        const failure = { error: "server_error", last_assistant_message: error?.data?.message };
        await end(error?.name === "MessageAbortedError" ? "Interrupt" : "StopFailure", sessionID, failure);
      } else if (type === "session.idle") {
        await (parents.has(sessionID) ? tell("SubagentStop", sessionID) : end("Stop", sessionID, { last_assistant_message: now.lastWords }));
      }
    },
  };
};
