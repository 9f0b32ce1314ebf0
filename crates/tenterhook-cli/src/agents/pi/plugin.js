export default function (pi) {
  let unsaid = []; // Text for the model that has had no way to it yet.
  let lastMessage;

  async function fire(event, context, fields) {
    const reply = await consult(event, { session_id: context.sessionManager.getSessionId(), cwd: context.cwd, ...fields });
    if (reply.message) tell(context, reply.message);
    if (reply.context) unsaid.push(reply.context);
    return reply;
  }

  function tell(context, message) {
    if (context.hasUI) context.ui.notify(message, "warning");
    else console.error(message);
  }

  function takeUnsaid() {
    const text = unsaid.join("\n");
    unsaid = [];
    return text;
  }

  const callOf = ({ toolName, input, toolCallId }) => ({ tool_name: toolName, tool_input: input, tool_use_id: toolCallId });

  pi.on("session_start", async ({ reason }, context) => {
    if (reason !== "reload") await fire("SessionStart", context, { source: { startup: "startup", new: "clear" }[reason] ?? "resume" });
  });

  pi.on("input", async ({ text }, context) => {
    const reply = await fire("UserPromptSubmit", context, { prompt: text });
    if (reply.decision !== "deny") return { action: "continue" };
    tell(context, reply.reason);
    return { action: "handled" };
  });

  pi.on("before_agent_start", () => {
    const content = takeUnsaid();
    if (content) return { message: { customType: "tenterhook", content, display: false } };
  });

  pi.on("tool_call", async (call, context) => {
    const { decision, reason, input } = await fire("PreToolUse", context, callOf(call));
    if (decision === "deny") return { block: true, reason };
    if (decision === "ask") {
      const question = `${reason ?? ""}\n${JSON.stringify(input ?? call.input)}`;
      const isApproved = context.hasUI && (await context.ui.confirm(`Allow this call of ${call.toolName}?`, question));
      if (!isApproved) return { block: true, reason: `This call needs the user's approval, and did not get it. ${reason ?? ""}` };
    }
    if (input) replaceFields(call.input, input);
  });

  pi.on("tool_result", async (result, context) => {
    const [text, code] = [textOf(result.content), result.structuredContent?.exit_code];
    const reply = result.isError
      ? await fire("PostToolUseFailure", context, { ...callOf(result), error: code ? `Exit code ${code}\n${text}` : text })
      : await fire("PostToolUse", context, { ...callOf(result), tool_output: text });
    if (reply.decision === "deny") unsaid.push(reply.reason);
    const more = takeUnsaid();
    if (more || reply.output !== undefined) return { content: amended(result.content, reply.output, more) };
  });

  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") lastMessage = textOf(message.content);
  });

  pi.on("agent_before_settle", async ({ outcome, entries }, context) => {
    if (outcome !== "completed") return;
    const { decision, reason } = await fire("Stop", context, { last_assistant_message: lastMessage });
    if (decision !== "deny") return;
    const entry = { type: "custom_message", customType: "tenterhook", content: reason, display: true };
    return { entries: [...entries, entry], continue: true };
  });

  pi.on("session_before_compact", async ({ reason, customInstructions }, context) => {
    const trigger = reason === "manual" ? "manual" : "auto";
    const reply = await fire("PreCompact", context, { trigger, custom_instructions: customInstructions ?? null });
    if (reply.decision !== "deny") return;
    tell(context, reply.reason);
    return { cancel: true };
  });

  pi.on("session_shutdown", async ({ reason }, context) => {
    if (reason !== "reload") await fire("SessionEnd", context, { reason: { new: "clear", resume: "resume" }[reason] ?? "other" });
  });
}
