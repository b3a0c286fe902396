// For a CLI that has plugins and no hooks: reports an event in Claude Code's format.
import { execFile } from "node:child_process";

// `refusal` is also set when the office gave no verdict, so that no tool runs without one.
function hook(event, payload) {
  return new Promise((resolve) => {
    const relay = execFile(process.env.HIVEFLOOR_RELAY, ["hook", event], (failure, printed) => {
      const reply = failure || !printed ? {} : JSON.parse(printed);
      const said = reply.hookSpecificOutput ?? {};
      const denial = said.permissionDecision === "deny" ? said.permissionDecisionReason : undefined;
      resolve({ context: said.additionalContext, isDropped: reply.decision === "block", refusal: failure?.message ?? denial });
    });
    relay.stdin.on("error", () => {});
    relay.stdin.end(JSON.stringify(payload));
  });
}
