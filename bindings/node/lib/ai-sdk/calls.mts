// The tool calls of one run: judged at the SDK's approval, and reported around its `execute`.

import type { ToolExecutionOptions, ToolSet } from "ai";

import { type Session, ToolCall, type Verdict } from "../index.js";
import { converted } from "../result.js";
import type { Answer } from "./messages.mjs";
import { type ApprovalRequest, type Approvals, ownStatus, type Status } from "./tools.mjs";

type Options = ToolExecutionOptions<unknown>;
type Execute = (input: unknown, options: Options) => unknown;

interface Judged {
  call: ToolCall;
  /** The SDK's own value, which may hold more than JSON does, unless a hook has rewritten it. */
  input: unknown;
}

export class Calls {
  /** The calls that may run. */
  readonly #cleared = new Map<string, Judged>();
  readonly #approved = new Set<string>();

  constructor(
    private readonly session: Session,
    private readonly signal: AbortSignal | undefined,
    /** Hears each verdict. Its `for_model` is passed on, unless `isWithheld`. */
    private readonly hear: (verdict: Verdict, isWithheld?: boolean) => void,
  ) {}

  /** Takes note of what the person has answered since the last run. */
  async note({ approved, reason, call: { toolName, input, toolCallId } }: Answer): Promise<void> {
    if (approved) {
      this.#approved.add(keyOf(toolCallId, toolName, input));
    } else {
      await this.#refuse(newCall(toolCallId, toolName, input), reason ?? "The user refused the call.");
    }
  }

  async approve(request: ApprovalRequest, approvals: Approvals): Promise<Status> {
    const { toolCall, tools } = request;
    if (toolCall.providerExecuted) return ownStatus(approvals, request);
    const key = keyOf(toolCall.toolCallId, toolCall.toolName, toolCall.input);
    const judged = {
      call: newCall(toolCall.toolCallId, toolCall.toolName, toolCall.input),
      input: toolCall.input as unknown,
    };
    const own = () => ownStatus(approvals, { ...request, toolCall: { ...toolCall, input: judged.input } });
    const status = await this.#judge(judged, own, this.#approved.delete(key));
    if (status.type === "denied" || status.type === "user-approval") return status;
    if (judged.input !== toolCall.input && !tools?.[toolCall.toolName]?.execute) {
      return this.#refuse(judged.call, "A hook rewrote this call, but the tool runs elsewhere with the model's input.");
    }
    this.#cleared.set(key, judged);
    return status;
  }

  async #judge(judged: Judged, own: () => Promise<Status>, isApproved: boolean): Promise<Status> {
    const { session, signal } = this;
    const before = await session.preToolUse(judged.call, { signal });
    if (before.decision === "block") return this.#blocked(before);
    if (before.updated_input !== null) judged.input = before.updated_input;
    const status = await own();
    const hookAsks = before.decision === "ask" || before.decision === "defer";
    const asks =
      status.type !== "denied" && (hookAsks || (status.type === "user-approval" && before.decision !== "allow"));
    if (asks && !isApproved) {
      const request = await session.permissionRequest(judged.call, { signal });
      if (request.decision !== "allow" && request.decision !== "block") {
        // The same verdict comes again once the person has approved, and its context goes with the call's result.
        this.hear(before, true);
        this.hear(request);
        const reason = (hookAsks ? before.reason : status.reason) ?? undefined;
        return { type: "user-approval", ...(reason !== undefined && { reason }) };
      }
      this.hear(before);
      if (request.decision === "block") return this.#blocked(request);
      this.hear(request);
      if (request.updated_input !== null) judged.input = request.updated_input;
      return { type: "approved" };
    }
    this.hear(isApproved ? { ...before, for_user: [] } : before);
    if (status.type === "denied")
      await this.#refuse(judged.call, status.reason ?? "The agent's policy refused the call.");
    return status.type === "user-approval" ? { type: "approved" } : status;
  }

  #blocked(verdict: Verdict): Status {
    this.hear(verdict, true);
    return { type: "denied", reason: verdict.for_model.join("\n") };
  }

  async #refuse(call: ToolCall, reason: string): Promise<Status> {
    this.hear(await this.session.permissionDenied(call, reason, { signal: this.signal }));
    return { type: "denied", reason };
  }

  wrap(tools: ToolSet): ToolSet {
    const wrapped = Object.entries(tools).map(([name, tool]) => {
      const execute = tool.execute?.bind(tool) as Execute | undefined;
      if (!execute) return [name, tool];
      return [
        name,
        { ...tool, execute: (input: unknown, options: Options) => this.#execute(name, execute, input, options) },
      ];
    });
    return Object.fromEntries(wrapped) as ToolSet;
  }

  /** Not async: the SDK tells a tool that streams by what it returns. */
  #execute(name: string, execute: Execute, input: unknown, options: Options): unknown {
    const key = keyOf(options.toolCallId, name, input);
    const judged = this.#cleared.get(key);
    if (!judged) return this.#executeUnjudged(name, execute, input, options);
    this.#cleared.delete(key);
    let result: unknown;
    try {
      result = execute(judged.input, options);
    } catch (error) {
      return this.#fail(judged.call, error);
    }
    return isStream(result) ? this.#stream(judged.call, result) : this.#report(judged.call, result);
  }

  /** A call that another tool makes has passed no approval, and nobody can be asked about it. */
  async #executeUnjudged(name: string, execute: Execute, input: unknown, options: Options): Promise<unknown> {
    const judged = { call: newCall(options.toolCallId, name, input), input };
    let status = await this.#judge(judged, () => Promise.resolve({ type: "not-applicable" }), false);
    if (status.type === "user-approval")
      status = await this.#refuse(judged.call, "This call needs the user's approval.");
    if (status.type === "denied") throw new Error(status.reason);
    this.#cleared.set(keyOf(options.toolCallId, name, input), judged);
    const result = this.#execute(name, execute, input, options);
    if (!isStream(result)) return result;
    let last: unknown;
    for await (const output of result) last = output;
    return last;
  }

  async *#stream(call: ToolCall, outputs: AsyncIterable<unknown>): AsyncGenerator {
    let last: unknown;
    try {
      for await (const output of outputs) yield (last = output);
    } catch (error) {
      await this.#fail(call, error);
    }
    const output = await this.#report(call, last);
    if (output !== last) yield output;
  }

  async #report(call: ToolCall, result: unknown): Promise<unknown> {
    const output: unknown = await Promise.resolve(result).catch((error: unknown) => this.#fail(call, error));
    const verdict = await this.session.postToolUse(call, output, { signal: this.signal });
    this.hear(verdict);
    return verdict.updated_output ?? output;
  }

  async #fail(call: ToolCall, error: unknown): Promise<never> {
    this.hear(await this.session.postToolUseFailure(call, error instanceof Error ? error.message : String(error)));
    throw error;
  }
}

function newCall(id: string, name: string, input: unknown): ToolCall {
  return new ToolCall(name, converted(input) ?? {}, { id });
}

/** A model may give two calls one id, and neither must run on the other's verdict. */
function keyOf(id: string, name: string, input: unknown): string {
  return JSON.stringify([id, name, converted(input)]);
}

function isStream(result: unknown): result is AsyncIterable<unknown> {
  return typeof result === "object" && result !== null && Symbol.asyncIterator in result;
}
