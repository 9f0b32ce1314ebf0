// What a run's messages say: the person's new prompt, or their answers to approvals.

import type { AssistantModelMessage, ModelMessage, ToolCallPart, UserModelMessage } from "ai";

export interface Answer {
  approvalId: string;
  approved: boolean;
  reason: string | undefined;
  call: ToolCallPart;
}

export function messagesOf(call: { prompt?: string | ModelMessage[]; messages?: ModelMessage[] }): ModelMessage[] {
  if (typeof call.prompt === "string") return [{ role: "user", content: call.prompt }];
  return call.prompt ?? call.messages ?? [];
}

export function textOf(content: string | readonly { type: string }[]): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" && "text" in part ? [part.text] : [])).join("\n");
}

/** As in the SDK, the answers that count are those of the last message whose calls have no result yet. */
export function answersIn(messages: ModelMessage[]): Answer[] {
  const last = messages.at(-1);
  if (last?.role !== "tool") return [];
  const isAssistants = (message: ModelMessage): message is AssistantModelMessage => message.role === "assistant";
  const parts = messages.filter(isAssistants).flatMap(({ content }) => (typeof content === "string" ? [] : content));
  const requests = parts.filter((part) => part.type === "tool-approval-request");
  const calls = parts.filter((part) => part.type === "tool-call").reverse();
  const finished = last.content.filter((part) => part.type === "tool-result").map((part) => part.toolCallId);

  return last.content.flatMap((part) => {
    if (part.type !== "tool-approval-response") return [];
    const { approvalId, approved, reason } = part;
    const id = requests.find((request) => request.approvalId === approvalId)?.toolCallId;
    const call = calls.find((call) => call.toolCallId === id);
    return call && !finished.includes(call.toolCallId) ? [{ approvalId, approved, reason, call }] : [];
  });
}

/** Hooks' text for the model. The tag tells it that these are not the person's words. */
export function reminder(texts: string[]): UserModelMessage {
  return { role: "user", content: `<system-reminder>\n${texts.join("\n")}\n</system-reminder>` };
}
