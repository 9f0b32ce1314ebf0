// Starts `tenterhook hook` for one event and gives its reply. This never throws: if there is no reply, a tool call is
// refused, and at any other event the user is told.
async function consult(event, payload) {
  const row = ENTRY.find((row) => row.event === event);
  try {
    const reply = JSON.parse(await start(row, { hook_event_name: event, ...payload }));
    if (!["proceed", "ask", "deny"].includes(reply.decision)) throw new Error("its reply has no decision");
    return reply;
  } catch (error) {
    if (row?.lastResort) return { decision: "deny", reason: `${row.lastResort} (${error.message})` };
    return { decision: "proceed", message: `tenterhook could not run the hooks for ${event}: ${error.message}` };
  }
}

async function start({ words, timeout }, payload) {
  // Imported here, since an agent may skip a module that fails while it loads.
  const { spawn } = await import("node:child_process");
  const input = JSON.stringify(payload);
  const child = spawn(words[0], words.slice(1), { cwd: payload.cwd, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
  let timer;
  return new Promise((resolve, reject) => {
    const chunks = [];
    timer = setTimeout(() => {
      reject(new Error(`no reply after ${timeout} s`));
      child.kill();
    }, timeout * 1000);
    child.on("error", reject);
    child.on("close", (code, signal) => {
      if (code === 0) resolve(Buffer.concat(chunks).toString());
      else reject(new Error(`it ended with ${signal ?? code}`));
    });
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    // If it stops reading, its ending says why.
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  }).finally(() => clearTimeout(timer));
}

// Agents keep their own reference to a call's input, so a rewrite must change that object.
function replaceFields(target, fields) {
  for (const key of Object.keys(target)) delete target[key];
  Object.assign(target, fields);
}

function textOf(parts) {
  return parts.filter((part) => part.type === "text").map((part) => part.text).join("");
}

// The parts of a result, or `output` in their place, and then `more`.
function amended(parts, output, more) {
  const kept = output === undefined ? parts : [{ type: "text", text: output }];
  return more ? [...kept, { type: "text", text: more }] : kept;
}
