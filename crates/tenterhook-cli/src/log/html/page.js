"use strict";

const { records, left_out: leftOut } = JSON.parse(document.getElementById("data").textContent);
const [sessionPicker, statusPicker, filterBox] = ["session", "status", "filter"].map((id) => document.getElementById(id));
const STATUSES = ["succeeded", "failed", "finished", "blocked", "unfinished"];
const LONGEST_GAP_MS = 2000;

/** Text from the log reaches the page here alone, as text nodes, with its control characters shown. */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  const shown = (letter) => `\\u{${letter.codePointAt(0).toString(16)}}`;
  const visible = (text) => text.replaceAll("\r\n", "\n").replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, shown);
  node.className = className;
  node.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return node;
}

function option(label, value) {
  return Object.assign(element("option", "", label), { value });
}

function duration(ms) {
  if (ms === null) return "";
  if (ms < 999.5) return `${ms.toFixed(ms < 9.95 ? 1 : 0)} ms`;
  return ms < 99950 ? `${(ms / 1000).toFixed(1)} s` : `${(ms / 60000).toFixed(0)} min`;
}

/** An object as a line for each field, so that commands and outputs read as they were written. */
function fields(value) {
  const plain = (inner) => (typeof inner === "string" ? inner : JSON.stringify(inner));
  if (value === null) return "";
  if (typeof value !== "object" || Array.isArray(value)) return plain(value);
  return Object.entries(value).map(([key, inner]) => `${key}: ${plain(inner).trimEnd().replaceAll("\n", "\n  ")}`).join("\n");
}

function hookLine(hook) {
  const ending = hook.outcome === "decided" ? hook.decision : hook.outcome;
  const outcome = hook.warned ? "warn" : ending;
  const exit = hook.exit_code === null ? hook.failure : `exit ${hook.exit_code}`;
  const facts = [hook.event, hook.source, exit, duration(hook.duration_ms)].filter(Boolean).join(", ");
  return [`${hook.name}: ${outcome} (${facts})`, hook.reason, hook.matched].filter(Boolean).join("\n  ");
}

function facts(record) {
  return [
    ["Input", fields(record.tool_input)],
    ["Rewritten", fields(record.updated_input)],
    ["Decision", record.decision + (record.halt ? ", and the turn ends" : "")],
    ["Reason", record.reason],
    ["Hooks", record.hooks.map(hookLine).join("\n") || "No hook ran."],
    ["Result", fields(record.result)],
    ["Error", fields(record.error)],
    ["Replaced", fields(record.updated_output)],
    ["Warnings", record.warnings.map((warning) => `${warning.code}: ${warning.message}`).join("\n")],
    ["Id", record.tool_use_id && record.tool_use_id + (record.id_made_up ? " (made up: the agent sends none)" : "")],
    ["Inside", record.parent_tool_use_id],
    ["Subagent", record.agent_id],
    ["Time", record.time],
    ["Events", record.events.join(", ")],
    ["Other fields", fields(record.data)],
  ].filter(([, text]) => text);
}

function notes(record) {
  const by = record.blocked_by.length > 0 && `by ${record.blocked_by.join(", ")}`;
  return [
    record.status === "blocked" && [by, record.reason].filter(Boolean).join(": "),
    ...record.hooks.filter((hook) => hook.outcome === "failed").map((hook) => `the hook ${hook.name} failed`),
    ...record.hooks.filter((hook) => hook.warned).map((hook) => `warned by ${hook.name}`),
    record.updated_input !== null && "rewritten by a hook",
    record.paused && "hooks were paused",
    record.pairing_guessed && "the pairing is a guess",
  ].filter(Boolean);
}

/** Where each record's bar starts, on a clock that skips most of the time in which nothing runs. */
function timeline(shown) {
  let [skipped, end] = [0, 0];
  const origin = Date.parse(shown[0]?.time);
  const starts = shown.map((record) => {
    skipped += Math.max(0, Date.parse(record.time) - origin - skipped - end - LONGEST_GAP_MS);
    const start = Math.max(0, Date.parse(record.time) - origin - skipped);
    end = Math.max(end, start + (record.duration_ms ?? 0));
    return start;
  });
  return { starts, length: end || 1 };
}

const isPause = (record) => record.events[0] === "Pause";
const nameOf = (record) => (record.kind === "call" ? (record.tool_name ?? "") : record.events[0]);

function row(record, start, length) {
  const status = record.status ?? (isPause(record) ? "pause" : "");
  const bar = element("span", "bar");
  bar.style.left = `${(100 * start) / length}%`;
  if (record.duration_ms !== null) bar.style.width = `${(100 * record.duration_ms) / length}%`;
  const what = element("span", "what", element("b", "", nameOf(record)), element("span", "subject", record.subject));
  what.append(...notes(record).map((note) => element("span", "note", note)));
  const summary = element(
    "summary",
    "row",
    element("span", "time", new Date(record.time).toLocaleTimeString([], { hourCycle: "h23" })),
    element("span", "status", status),
    what,
    element("span", "took", duration(record.duration_ms)),
    element("span", "track", bar),
  );
  const details = element("details", status, summary);
  const pairs = () => facts(record).flatMap(([label, text]) => [element("dt", "", label), element("dd", "", text)]);
  summary.addEventListener("click", () => details.append(element("dl", "", ...pairs())), { once: true });
  return details;
}

/** The sessions, newest first. A pause belongs to none, and is shown in each that it bears on. */
function findSessions() {
  const [pauses, others] = [true, false].map((wanted) => records.filter((it) => (isPause(it) && !it.session_id) === wanted));
  const groups = [...Map.groupBy(others, (it) => JSON.stringify([it.host, it.session_id])).values()];
  const withPauses = (own) => {
    const ends = (pause) => Date.parse(pause.time) + 60000 * (Number(pause.data.minutes) || 0);
    const during = pauses.filter((pause) => ends(pause) >= Date.parse(own[0].time) && pause.time <= own.at(-1).time);
    return { first: own[0], records: [...during, ...own].sort((one, other) => Date.parse(one.time) - Date.parse(other.time)) };
  };
  return groups.sort((one, other) => Date.parse(other.at(-1).time) - Date.parse(one.at(-1).time)).map(withPauses);
}

const sessions = findSessions();

function show() {
  const all = sessions[sessionPicker.value]?.records ?? [];
  const words = filterBox.value.toLowerCase().split(/\s+/).filter(Boolean);
  const searchText = (record) => [nameOf(record), record.status, ...notes(record), ...facts(record).map(([, text]) => text)];
  const matches = (record) =>
    (!statusPicker.value || record.status === statusPicker.value) &&
    words.every((word) => (record.searchText ??= searchText(record).join("\n").toLowerCase()).includes(word));
  const { starts, length } = timeline(all);
  const rows = document.createDocumentFragment();
  all.forEach((record, at) => matches(record) && rows.append(row(record, starts[at], length)));

  const calls = all.filter((record) => record.kind === "call");
  const counts = STATUSES.map((status) => [calls.filter((call) => call.status === status).length, status]);
  const each = counts.filter(([count]) => count).map((pair) => pair.join(" ")).join(", ");
  document.getElementById("summary").textContent = [
    calls.length ? `${calls.length} ${calls.length === 1 ? "call" : "calls"}: ${each}.` : "No calls.",
    rows.childElementCount < all.length ? `The filter leaves ${rows.childElementCount} of ${all.length} rows.` : "",
    leftOut ? `Older records that are not on this page: ${leftOut}.` : "",
  ].join(" ").trim();
  document.getElementById("records").replaceChildren(rows);
}

sessions.forEach(({ first }, at) => {
  const when = new Date(first.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  sessionPicker.append(option(`${first.host} · ${when} · ${(first.session_id ?? "no id").slice(-8)}`, at));
});
statusPicker.append(option("any", ""), ...STATUSES.map((status) => option(status, status)));
[sessionPicker, statusPicker, filterBox].forEach((control) => control.addEventListener("input", show));
show();
