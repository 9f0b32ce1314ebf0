// Checked by tsc, never run: the adapter keeps the SDK's types.

import { createAgentUIStreamResponse, generateText, streamText, tool, ToolLoopAgent } from "ai";
import { Engine } from "tenterhook";
import { hooked, withHooks } from "tenterhook/ai-sdk";
import { z } from "zod";

const engine = await Engine.load({ tools: { run: "Bash", save: ["Write", { where: "file_path" }], weather: null } });
const tools = {
  run: tool({ inputSchema: z.object({ command: z.string() }), execute: ({ command }) => command.length }),
};
const agent = withHooks(new ToolLoopAgent({ model: "any", tools }), engine);

export const length: number | undefined = (await agent.generate({ prompt: "Go" })).staticToolResults[0]?.output;
export const response = createAgentUIStreamResponse({ agent, uiMessages: [] });
export const text: string = (await generateText(await hooked({ model: "any", tools, prompt: "Go" }, engine.session())))
  .text;
export const streamed: string = await streamText(await hooked({ model: "any", tools, prompt: "Go" }, engine.session()))
  .text;
// @ts-expect-error a run needs a prompt
await agent.generate({});
