// Which of an agent's tools are the SDK's own shell and file tools, and what its own approval makes of a call.

import { asSchema, type GenericToolApprovalFunction, type ToolApprovalStatus, type ToolSet } from "ai";

import type { ToolMapping, Tools } from "../index.js";

/** The providers' tools, by their ids. The engine knows their inputs. */
const PROVIDED: [RegExp, ToolMapping][] = [
  [/^anthropic\.bash_/, "anthropic.bash"],
  [/^anthropic\.text_editor_/, "anthropic.text_editor"],
  [/^openai\.shell$/, "openai.shell"],
  [/^openai\.local_shell$/, "openai.local_shell"],
  [/^openai\.apply_patch$/, "openai.apply_patch"],
];

/** The tools of Vercel's `bash-tool`, which have only their names and keys to go by. */
const NAMED = new Map<string, { keys: string[]; mapping: ToolMapping }>([
  ["bash", { keys: ["command"], mapping: "Bash" }],
  ["readFile", { keys: ["path"], mapping: ["Read", { path: "file_path" }] }],
  ["writeFile", { keys: ["path", "content"], mapping: ["Write", { path: "file_path" }] }],
]);

/** All the tools that hooks can see. What the provider runs by itself never comes to them. */
export async function described(tools: ToolSet): Promise<Tools> {
  const local = Object.entries(tools).filter(([, tool]) => !("isProviderExecuted" in tool && tool.isProviderExecuted));
  return Object.fromEntries(
    await Promise.all(local.map(async ([name, tool]) => [name, await mapping(name, tool)] as const)),
  );
}

async function mapping(name: string, tool: ToolSet[string]): Promise<ToolMapping> {
  if (tool.type === "provider") return PROVIDED.find(([id]) => id.test(tool.id))?.[1] ?? null;
  const known = NAMED.get(name);
  if (!known) return null;
  const { properties = {} } = await asSchema(tool.inputSchema).jsonSchema;
  return known.keys.every((key) => key in properties) ? known.mapping : null;
}

export type Approve = GenericToolApprovalFunction<ToolSet, never, never>;
export type ApprovalRequest = Parameters<Approve>[0];
export type Status = Exclude<ToolApprovalStatus, string | undefined>;
type ForOneTool = ToolApprovalStatus | ((input: unknown, options: object) => PromiseLike<ToolApprovalStatus>);
export type Approvals = Approve | Record<string, ForOneTool> | undefined;

/** What the SDK would decide without hooks. It looks no further once `toolApproval` is a function, as ours is. */
export async function ownStatus(approvals: Approvals, request: ApprovalRequest): Promise<Status> {
  const status = typeof approvals === "function" ? await approvals(request) : await byTool(approvals ?? {}, request);
  return typeof status === "object" ? status : { type: status ?? "not-applicable" };
}

async function byTool(approvals: Record<string, ForOneTool>, request: ApprovalRequest): Promise<ToolApprovalStatus> {
  const { toolCall, tools, messages, runtimeContext } = request;
  const { toolName, toolCallId } = toolCall;
  const input: unknown = toolCall.input;
  const context = (request.toolsContext as Record<string, unknown> | undefined)?.[toolName];
  const chosen = Object.hasOwn(approvals, toolName) ? approvals[toolName] : undefined;
  if (typeof chosen === "function")
    return chosen(input, { toolCallId, messages, toolContext: context, runtimeContext });
  if (chosen) return chosen;
  const { needsApproval } = (tools?.[toolName] ?? {}) as { needsApproval?: boolean | ((...all: unknown[]) => unknown) };
  const needs =
    typeof needsApproval === "function" ? await needsApproval(input, { toolCallId, messages, context }) : needsApproval;
  return needs ? "user-approval" : undefined;
}
