"use strict";

const byId = (id) => document.getElementById(id);
const { records, left_out: leftOut, written } = JSON.parse(byId("data").textContent);
const controls = Object.fromEntries(["session", "project", "who", "status", "period", "filter"].map((id) => [id, byId(id)]));
const STATUSES = ["succeeded", "failed", "finished", "blocked", "unfinished", "unknown"];
const DAY_MS = 24 * 3600 * 1000;
/** Periods end when the page was written, so it shows the same whenever it is opened. */
const PERIODS = [["last 24 hours", 1], ["last 7 days", 7], ["last 30 days", 30]];
const THIS_WEEKS_BLOCKS = { status: "blocked", period: "7" };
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
    ["Project", [record.project, record.repository].filter(Boolean).join("\n")],
    ["User", whoOf(record)],
    ["Session", [record.host, record.session_id].filter(Boolean).join(" ")],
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
    record.status === "unknown" && "a hook that the agent runs by itself may have blocked it",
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
const isSwitch = (record) => ["Pause", "Ignore", "Forget"].includes(record.events[0]);
const nameOf = (record) => (record.kind === "call" ? (record.tool_name ?? "") : record.events[0]);

const lastName = (path) => path.split(/[/\\]/).findLast(Boolean) ?? path;
/** The lines of earlier releases have only the working directory. */
const projectOf = (record) => lastName(String(record.repository ?? record.project ?? record.data.cwd ?? "no project"));
const whoOf = (record) => [record.user, record.machine].filter(Boolean).join("@");
const sessionKey = (record) => JSON.stringify([record.machine, record.user, record.host, record.session_id]);
const counted = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;

function track(record, start, length) {
  const bar = element("span", "bar");
  bar.style.left = `${(100 * start) / length}%`;
  if (record.duration_ms !== null) bar.style.width = `${(100 * record.duration_ms) / length}%`;
  return element("span", "track", bar);
}

/** Says whose a record is, and leads to its session. */
function whereabouts(record) {
  const rest = [whoOf(record), record.host].filter(Boolean).join(" · ");
  const button = element("button", "where", element("b", "", projectOf(record)), rest);
  const session = sessionNumbers.get(sessionKey(record));
  button.disabled = session === undefined;
  button.title = "Show this session";
  button.addEventListener("click", (event) => {
    event.stopPropagation();
    choose({ session });
  });
  return button;
}

function row(record, timeFormat, lastCell) {
  const status = record.status ?? (isPause(record) ? "pause" : "");
  const what = element("span", "what", element("b", "", nameOf(record)), element("span", "subject", record.subject));
  what.append(...notes(record).map((note) => element("span", "note", note)));
  const summary = element(
    "summary",
    "row",
    element("span", "time", timeFormat.format(new Date(record.time))),
    element("span", "status", status),
    what,
    element("span", "took", duration(record.duration_ms)),
    lastCell,
  );
  const details = element("details", status, summary);
  const pairs = () => facts(record).flatMap(([label, text]) => [element("dt", "", label), element("dd", "", text)]);
  summary.addEventListener("click", () => details.append(element("dl", "", ...pairs())), { once: true });
  return details;
}

/** The sessions, newest first. A pause, or another use of a switch, belongs to none, and is shown in each that it bears on. */
function findSessions() {
  const [pauses, others] = [true, false].map((wanted) => records.filter((it) => (isSwitch(it) && !it.session_id) === wanted));
  const groups = [...Map.groupBy(others, sessionKey).values()];
  const withPauses = (own) => {
    const ends = (pause) => Date.parse(pause.time) + 60000 * (Number(pause.data.minutes) || 0);
    const theirs = pauses.filter((pause) => whoOf(pause) === whoOf(own[0]));
    const during = theirs.filter((pause) => ends(pause) >= Date.parse(own[0].time) && pause.time <= own.at(-1).time);
    return { first: own[0], records: [...during, ...own].sort((one, other) => Date.parse(one.time) - Date.parse(other.time)) };
  };
  return groups.sort((one, other) => Date.parse(other.at(-1).time) - Date.parse(one.at(-1).time)).map(withPauses);
}

const sessions = findSessions();
const sessionNumbers = new Map(sessions.map(({ first }, at) => [sessionKey(first), at]));
const TIME = new Intl.DateTimeFormat([], { timeStyle: "medium", hourCycle: "h23" });
const DAY_AND_TIME = new Intl.DateTimeFormat([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

/** `chosen` has a value for some of the controls. */
function matcher(chosen) {
  const words = (chosen.filter ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const searchText = (record) => [nameOf(record), record.status, ...notes(record), ...facts(record).map(([, text]) => text)];
  return (record) =>
    (!chosen.status || record.status === chosen.status) &&
    (!chosen.project || projectOf(record) === chosen.project) &&
    (!chosen.who || whoOf(record) === chosen.who) &&
    (!chosen.period || Date.parse(written) - Date.parse(record.time) <= chosen.period * DAY_MS) &&
    words.every((word) => (record.searchText ??= searchText(record).join("\n").toLowerCase()).includes(word));
}

function summarize(all, shown) {
  const calls = all.filter((record) => record.kind === "call");
  const counts = STATUSES.map((status) => [calls.filter((call) => call.status === status).length, status]);
  const each = counts.filter(([count]) => count).map((pair) => pair.join(" ")).join(", ");
  return [
    calls.length ? `${counted(calls.length, "call")}: ${each}.` : "No calls.",
    shown < all.length ? `The filter leaves ${shown} of ${all.length} rows.` : "",
    leftOut ? `Older records that are not on this page: ${leftOut}.` : "",
  ].join(" ").trim();
}

/** One session is a timeline. All together are a list, with the newest first. */
function show() {
  const chosen = Object.fromEntries(Object.entries(controls).map(([id, control]) => [id, control.value]));
  const [session, matches] = [sessions[chosen.session], matcher(chosen)];
  const rows = document.createDocumentFragment();
  if (session) {
    const { starts, length } = timeline(session.records);
    session.records.forEach((record, at) => matches(record) && rows.append(row(record, TIME, track(record, starts[at], length))));
  } else {
    records.filter(matches).reverse().forEach((record) => rows.append(row(record, DAY_AND_TIME, whereabouts(record))));
  }
  document.body.classList.toggle("together", !session);
  byId("last-column").textContent = session ? "Timeline, idle time shortened" : "Project, user and agent";
  byId("summary").textContent = summarize(session?.records ?? records, rows.childElementCount);
  byId("records").replaceChildren(rows);
}

/** Sets these controls, and clears the others. */
function choose(chosen) {
  for (const [id, control] of Object.entries(controls)) control.value = chosen[id] ?? "";
  show();
}

function offer(control, any, values) {
  control.append(option(any, ""), ...values.map((value) => option(value, value)));
}

controls.session.append(option(`all ${counted(sessions.length, "session")}`, ""));
sessions.forEach(({ first, records: own }, at) => {
  const blocks = counted(own.filter((record) => record.status === "blocked").length, "block");
  const parts = [projectOf(first), blocks, first.host, whoOf(first), DAY_AND_TIME.format(new Date(first.time)), (first.session_id ?? "no id").slice(-8)];
  controls.session.append(option(parts.filter(Boolean).join(" · "), at));
});
offer(controls.project, "any", [...new Set(records.map(projectOf))].sort());
offer(controls.who, "any", [...new Set(records.map(whoOf))].filter(Boolean).sort());
offer(controls.status, "any", STATUSES);
controls.period.append(option("any", ""), ...PERIODS.map(([label, days]) => option(label, days)));
for (const control of Object.values(controls)) control.addEventListener("input", show);
byId("blocks").textContent = `This week's blocks: ${records.filter(matcher(THIS_WEEKS_BLOCKS)).length}`;
byId("blocks").addEventListener("click", () => choose(THIS_WEEKS_BLOCKS));
byId("reset").addEventListener("click", () => choose({}));
choose(sessions.length === 1 ? { session: 0 } : {});
