export const Tenterhook = async ({ directory, client }) => {
  const parents = new Map(); // Of each session that began here. Only a subagent's has one.
  const started = new Set();
  const running = new Set(); // The calls that were let through and have no result yet.
  const unsaid = new Map(); // Each session's text for the model that has had no way to it yet.
  let notices = Promise.resolve();
  let isEnding = false;

  async function fire(event, session, fields) {
    let root = session;
    while (parents.get(root)) root = parents.get(root);
    const agent_id = root === session ? undefined : session;
    const reply = await consult(event, { session_id: root, agent_id, cwd: directory, ...fields });
    if (reply.message) tell(reply.message);
    if (reply.context) keep(session, reply.context);
    return reply;
  }

  async function tell(message) {
    if (!process.stderr.isTTY || process.argv.includes("run")) console.error(message);
    try {
      await client.tui.showToast({ body: { title: "tenterhook", message, variant: "warning" } });
    } catch {}
  }

  function keep(session, text) {
    unsaid.set(session, [...(unsaid.get(session) ?? []), text]);
  }

  function takeUnsaid(session) {
    const text = unsaid.get(session)?.join("\n");
    unsaid.delete(session);
    return text;
  }

  async function afterCall(session, tool_use_id, fields) {
    if (!running.delete(`${session} ${tool_use_id}`)) return {};
    const reply = await fire("error" in fields ? "PostToolUseFailure" : "PostToolUse", session, { tool_use_id, ...fields });
    if (reply.decision === "deny") keep(session, reply.reason);
    return reply;
  }

  async function afterTurn(session) {
    if (!started.has(session)) return;
    if (parents.get(session)) return fire("SubagentStop", session);
    const reply = await fire("Stop", session);
    if (reply.decision !== "deny") return;
    if (isEnding) return tell(`A hook blocked this stop, but the run is over: ${reply.reason}`);
    await client.session.promptAsync({ path: { id: session }, body: { parts: [{ type: "text", text: reply.reason }] } });
  }

  // The agent does not wait for its notices, so they are queued, and its end waits for the queue.
  function later(work) {
    notices = notices.then(work).catch((error) => tell(`tenterhook: ${error.message}`));
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const isNew = !started.has(sessionID);
      started.add(sessionID);
      if (parents.get(sessionID)) {
        await fire("SubagentStart", sessionID, { agent_type: message.agent });
      } else {
        if (isNew) await fire("SessionStart", sessionID, { source: parents.has(sessionID) ? "startup" : "resume" });
        const words = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
        const reply = await fire("UserPromptSubmit", sessionID, { prompt: words.join("\n") });
        if (reply.decision === "deny") {
          // Of the error, the user sees only that there was one.
          await tell(reply.reason);
          throw new Error(reply.reason);
        }
      }
      const text = takeUnsaid(sessionID);
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}t`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const reply = await fire("PreToolUse", sessionID, { tool_name: tool, tool_input: args, tool_use_id: callID });
      if (reply.decision !== "proceed") throw new Error(reply.reason);
      if (reply.input) replaceFields(args, reply.input);
      running.add(`${sessionID} ${callID}`);
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      // An MCP tool's result is a list of parts.
      const isList = Array.isArray(result?.content);
      const text = isList ? textOf(result.content) : (result?.output ?? "");
      const code = result?.metadata?.exit;
      const ending = code ? { error: `Exit code ${code}\n${text}` } : result?.isError ? { error: text } : { tool_output: text };
      const { output } = await afterCall(sessionID, callID, { tool_name: tool, tool_input: args, ...ending });
      if (!result) return;
      const more = takeUnsaid(sessionID);
      if (isList) result.content = amended(result.content, output, more);
      else result.output = (output ?? text) + (more ? `\n\n${more}` : "");
    },

    event: async ({ event: { type, properties } }) => {
      const part = properties?.part;
      if (type === "session.created") parents.set(properties.info.id, properties.info.parentID);
      if (type === "session.idle") later(() => afterTurn(properties.sessionID));
      if (type === "message.part.updated" && part.type === "tool" && part.state.status === "error") {
        const { input, error } = part.state;
        later(() => afterCall(part.sessionID, part.callID, { tool_name: part.tool, tool_input: input, error }));
      }
    },

    dispose: async () => {
      isEnding = true;
      for (const session of started) if (!parents.get(session)) later(() => fire("SessionEnd", session, { reason: "other" }));
      await notices;
    },
  };
};
