// A tool's result as plain JSON values. The tool has run by now, so nothing is refused.

import { isUtf8 } from "node:buffer";
import { inspect, types } from "node:util";

/** The engine reads JSON to a depth of 128, and a result lies within an event. */
const DEEPEST = 100;

export function converted(value: unknown, parents: readonly unknown[] = []): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (typeof value !== "object" || value === null) return value;
  if (parents.includes(value)) return "[circular]";
  if (parents.length >= DEEPEST) return inspect(value);
  try {
    return convert(value, (inner) => converted(inner, [...parents, value]));
  } catch {
    // A getter or a `toJSON` may throw.
    return inspect(value);
  }
}

function convert(value: object, each: (inner: unknown) => unknown): unknown {
  if (types.isAnyArrayBuffer(value)) return textOf(Buffer.from(value));
  if (types.isUint8Array(value)) return textOf(Buffer.from(value.buffer, value.byteOffset, value.byteLength));
  if ("toJSON" in value && typeof value.toJSON === "function") return each((value.toJSON as () => unknown)());
  if (types.isNativeError(value)) return String(value);
  // Not any iterable: reading a generator would take the result away from the agent.
  if (Array.isArray(value) || types.isSet(value) || types.isTypedArray(value)) {
    return Array.from(value as Iterable<unknown>, each);
  }
  const entries = types.isMap(value) ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([key, item]) => [String(key), each(item)]));
}

function textOf(bytes: Buffer): string {
  return bytes.toString(isUtf8(bytes) ? "utf8" : "base64");
}

/** The event, with its `tool_response` converted. */
export function withPlainResult(event: unknown): unknown {
  const hasResult = typeof event === "object" && event !== null && "tool_response" in event;
  return hasResult ? { ...event, tool_response: converted(event.tool_response) } : event;
}
