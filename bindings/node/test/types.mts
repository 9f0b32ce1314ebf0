// Checked by tsc, never run. A line after @ts-expect-error must not compile.

import type * as sdk from "@anthropic-ai/claude-agent-sdk";
import { Engine, type EventName, type HookEvent, type HookFile, type InputOf, type Model } from "tenterhook";

// Whatever is typed for the Claude Agent SDK fits.
declare const callback: sdk.HookCallback;
declare const group: sdk.HookCallbackMatcher;
declare const input: sdk.HookInput;
declare const sdkHooks: NonNullable<sdk.Options["hooks"]>;
const engine = await Engine.load({ hooks: sdkHooks });
await Engine.load({ hooks: { PreToolUse: [group], Stop: [{ hooks: [callback] }] } });
await engine.run(input);

// No event and no field of the SDK's is missing.
type Missing = { [Name in sdk.HookEvent]: Exclude<keyof Extract<sdk.HookInput, { hook_event_name: Name }>, keyof InputOf<Name>> };
export const nothingMissing: [Missing[EventName]] extends [never] ? true : Missing[EventName] = true;

// A callback's input follows from its event.
await Engine.create({
  hooks: {
    UserPromptSubmit: [{ hooks: [({ prompt }) => ({ decision: "block", reason: prompt })] }],
    // @ts-expect-error Stop has no prompt
    Stop: [{ hooks: [({ prompt }) => ({ reason: prompt })] }],
    // @ts-expect-error the word is "deny"
    PreToolUse: [{ hooks: [() => ({ hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "block" } })] }],
    // @ts-expect-error a callback must reply
    SessionEnd: [{ hooks: [async () => {}] }],
  },
});

const openhands: HookEvent[] = [{ event_type: "Stop" }, { event_type: "PreToolUse", tool_use_id: "c1" }];
await Promise.all(openhands.map((event) => engine.run(event)));
await engine.run({ hook_event_name: "AnEventOfMyOwn", anything: 1 });
// @ts-expect-error a prompt is text
await engine.run({ hook_event_name: "UserPromptSubmit", prompt: 1 });

const verdict = await engine.run({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "ls" } });
export const reason: string | null = verdict.reason;
// @ts-expect-error the word is "block"
export const isDenied = verdict.decision === "deny";

export const file: HookFile = {
  hooks: {
    PreToolUse: [{ hooks: [{ type: "rule", commands: ["git push"], decision: "deny", reason: "No." }] }],
    // @ts-expect-error a command hook needs its command
    Stop: [{ hooks: [{ type: "command", timeout: 5 }] }],
  },
};

await Engine.create({
  // @ts-expect-error settings take no rules
  settings: { hooks: { PreToolUse: [{ hooks: [{ type: "rule", commands: ["git push"], decision: "deny" }] }] } },
});

export const model: Model = ({ messages }) => ({
  text: messages.map((message) => (message.role === "tool" ? message.id : message.text)).join(),
});
