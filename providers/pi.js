
export default function (pi) {
  // What the office has said, for the next prompt to carry.
  let waiting = [];
  let lastWords = "";
  const tell = (event, ctx, payload = {}) =>
    hook(event, {
      session_id: ctx.sessionManager.getSessionId(),
      transcript_path: ctx.sessionManager.getSessionFile(),
      cwd: ctx.cwd,
      context_window: { used_percentage: ctx.getContextUsage()?.percent },
      ...payload,
    });
  const note = (content) => ({ customType: "hive", content, display: false });
  const begin = async (ctx, source) => (waiting = [(await tell("SessionStart", ctx, { source })).context]);
  const call = (event) => ({ tool_name: event.toolName, tool_input: event.input });

  pi.registerMcpServer("hive", { command: process.env.HIVEFLOOR_RELAY, args: ["mcp"], env: variables, exposure: "direct" });
  pi.on("session_start", (event, ctx) => begin(ctx, { new: "clear" }[event.reason] ?? event.reason).then(() => {}));
  pi.on("input", async (event, ctx) => {
    const reply = await tell("UserPromptSubmit", ctx, { prompt: event.text });
    waiting.push(reply.context);
    return { action: reply.isDropped ? "handled" : "continue" };
  });
  pi.on("before_agent_start", () => {
    const content = waiting.splice(0).filter(Boolean).join("\n\n");
    return content ? { message: note(content) } : undefined;
  });
  pi.on("tool_call", async (event, ctx) => {
    const { refusal } = await tell("PreToolUse", ctx, call(event));
    return refusal ? { block: true, reason: refusal } : undefined;
  });
  pi.on("tool_result", async (event, ctx) => {
    const { context } = await tell("PostToolUse", ctx, call(event));
    return context ? { content: [...event.content, { type: "text", text: context }] } : undefined;
  });
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") {
      lastWords = message.errorMessage ?? message.content.map((part) => part.text ?? "").join("");
    }
  });
  pi.on("agent_before_settle", async (event, ctx) => {
    const ending = { completed: "Stop", aborted: "Interrupt" }[event.outcome] ?? "StopFailure";
    const { context } = await tell(ending, ctx, { last_assistant_message: lastWords, error: "server_error" });
    return context ? { entries: [...event.entries, { type: "custom_message", ...note(context) }], continue: true } : undefined;
  });
  pi.on("session_before_compact", (_, ctx) => tell("PreCompact", ctx).then(() => {}));
  pi.on("session_compact_failed", (_, ctx) => tell("PostCompact", ctx));
  pi.on("session_compact", (_, ctx) => begin(ctx, "compact").then(() => tell("PostCompact", ctx)));
}
