// A model that gives scripted answers, whole or as a stream.

import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

export function call(toolCallId, toolName, input) {
  return { type: "tool-call", toolCallId, toolName, input: JSON.stringify(input) };
}

/** Each answer is a text, or a list of texts and calls. */
export function scripted(answers) {
  const prompts = [];

  function next({ prompt }) {
    const parts = [answers[prompts.push(prompt) - 1]].flat();
    const content = parts.map((part) => (typeof part === "string" ? { type: "text", text: part } : part));
    const unified = content.some((part) => part.type === "tool-call") ? "tool-calls" : "stop";
    return { content, finishReason: { unified, raw: unified }, usage, warnings: [] };
  }

  function chunks(part, index) {
    if (part.type !== "text") return [part];
    const id = String(index);
    return [
      { type: "text-start", id },
      { type: "text-delta", id, delta: part.text },
      { type: "text-end", id },
    ];
  }

  const model = new MockLanguageModelV4({
    doGenerate: async (options) => next(options),
    doStream: async (options) => {
      const { content, finishReason } = next(options);
      return {
        stream: convertArrayToReadableStream([...content.flatMap(chunks), { type: "finish", finishReason, usage }]),
      };
    },
  });
  return Object.assign(model, { prompts, sent: (index) => JSON.stringify(prompts[index]) });
}
