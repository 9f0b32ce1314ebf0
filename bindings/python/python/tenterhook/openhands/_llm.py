"""Lends the SDK's `LLM` to prompt and agent hooks."""

import json
import math
import threading
from dataclasses import dataclass
from typing import Any

from openhands.sdk.llm import Message, MessageToolCall, TextContent

from .._model import ModelAnswer, ModelMessage, ModelRequest, ModelTool

# Hooks ask side by side.
_accounts = threading.Lock()


def answer(request: ModelRequest, llm: Any, usage_id: str, call_context: Any, stats: Any) -> ModelAnswer:
    """Asks a copy of `llm`, so that the cost stands in `stats` under `usage_id` and not as the agent's own."""
    llm = llm.model_copy(update={"usage_id": usage_id, "stream": False, "timeout": math.ceil(request["timeout"])})
    llm.reset_metrics()
    messages = [Message(role="system", content=[TextContent(text=request["system"])])]
    messages += [_message(message, request) for message in request["messages"]]
    tools = [_Tool(tool) for tool in request["tools"]]
    try:
        said = llm.generate(messages=messages, tools=tools or None, store=False, call_context=call_context).message
    finally:
        if stats is not None:
            with _accounts:
                account = stats.usage_to_metrics.setdefault(usage_id, llm.metrics)
                if account is not llm.metrics:
                    account.merge(llm.metrics)
    return {
        "text": "\n".join(part.text for part in said.content if isinstance(part, TextContent)),
        "tool_uses": [
            {"id": it.id, "name": it.name, "input": json.loads(it.arguments)} for it in said.tool_calls or []
        ],
    }


def _message(message: ModelMessage, request: ModelRequest) -> Any:
    content = [TextContent(text=message["text"])]
    if message["role"] == "user":
        return Message(role="user", content=content)
    if message["role"] == "tool":
        uses = (use for it in request["messages"] if it["role"] == "assistant" for use in it["tool_uses"])
        name = next(use["name"] for use in uses if use["id"] == message["id"])
        return Message(role="tool", content=content, tool_call_id=message["id"], name=name)
    calls = [
        MessageToolCall(id=use["id"], name=use["name"], arguments=json.dumps(use["input"]), origin="completion")
        for use in message["tool_uses"]
    ]
    return Message(role="assistant", content=content if message["text"] else [], tool_calls=calls or None)


@dataclass
class _Tool:
    """As much of a `ToolDefinition` as an `LLM` uses. A real one would claim its name for the whole process."""

    tool: ModelTool

    def to_openai_tool(self, **_: object) -> dict[str, Any]:
        return {"type": "function", "function": self._function()}

    def to_responses_tool(self, **_: object) -> dict[str, Any]:
        return {"type": "function", "strict": False, **self._function()}

    def _function(self) -> dict[str, Any]:
        tool = self.tool
        return {"name": tool["name"], "description": tool["description"], "parameters": tool["input_schema"]}
