// A native job as a promise.

import { inspect } from "node:util";

import type { Progress } from "./generated/results.js";
import type { Job, Listener } from "./native.js";

export interface RunOptions {
  /** Ends the hooks and their processes. The promise then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** The embedding program's functions, which a job calls by their index. */
export interface Functions {
  callable: ((argument: never, signal: AbortSignal) => unknown)[];
  onProgress?: ((progress: Progress) => unknown) | undefined;
}

type Message =
  | { kind: "call"; id: number; index: number; argument: never }
  | { kind: "cancel"; id: number }
  | { kind: "progress"; progress: Progress }
  | { kind: "done"; value: unknown }
  | { kind: "failed"; cause: string }
  | { kind: "aborted" };

export async function perform<T>(
  start: (listener: Listener) => Job,
  functions: Functions,
  { signal }: RunOptions = {},
): Promise<T> {
  signal?.throwIfAborted();
  const calls = new Map<number, AbortController>();
  let job: Job | undefined;
  const abort = (): void => job?.abort();

  async function call(id: number, index: number, argument: never): Promise<void> {
    const controller = new AbortController();
    calls.set(id, controller);
    try {
      job?.resolve(id, toJson(await functions.callable[index]?.(argument, controller.signal)));
    } catch (error) {
      job?.reject(id, error instanceof Error ? `${error.name}: ${error.message}` : inspect(error));
    } finally {
      calls.delete(id);
    }
  }

  async function tell(progress: Progress): Promise<void> {
    try {
      await functions.onProgress?.(progress);
    } catch (error) {
      // A spinner's fault must not cost a verdict.
      process.emitWarning(`tenterhook's onProgress threw ${inspect(error)}`);
    }
  }

  signal?.addEventListener("abort", abort);
  const last = await new Promise<Message>((resolve) => {
    job = start((text) => {
      const message = JSON.parse(text) as Message;
      if (message.kind === "call") void call(message.id, message.index, message.argument);
      else if (message.kind === "cancel") calls.get(message.id)?.abort(signal?.reason);
      else if (message.kind === "progress") void tell(message.progress);
      else resolve(message);
    });
  }).finally(() => signal?.removeEventListener("abort", abort));

  // A verdict that beat the abort is kept: the session has acted on it.
  if (last.kind === "done") return last.value as T;
  throw last.kind === "failed" ? new TypeError(last.cause) : signal?.reason;
}

/** Makes a call that returns at once. What the native side refuses is a `TypeError`, as in a job. */
export function checked<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    throw new TypeError((error as Error).message, { cause: error });
  }
}

/** What JSON cannot hold at all, such as `undefined`, is null. */
export function toJson(value: unknown): string {
  return JSON.stringify([value]).slice(1, -1);
}
