"""An agent in each framework, behind one interface, with a model that follows a script.

A step of a script is the model's text, or a list of calls. The calls' ids count up from `call_1`.
"""

import asyncio
import itertools
import json
from dataclasses import dataclass, field

import agents
import pydantic_ai
from agents import testing
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from openai.types.responses import Response, ResponseCompletedEvent
from pydantic_ai.models.function import DeltaToolCall, FunctionModel
from tenterhook import langchain as our_langchain
from tenterhook import openai_agents as our_openai_agents
from tenterhook import pydantic_ai as our_pydantic_ai

agents.set_tracing_disabled(True)
pydantic_ai.models.ALLOW_MODEL_REQUESTS = False

TOOLS = {"run": ("Bash", {"line": "command"}), "save": ("Write", {"where": "file_path", "text": "content"})}


@dataclass
class Outcome:
    output: str | None = None
    halted: str | None = None
    questions: list = field(default_factory=list)


class Scripted:
    def __init__(self, engine, script, way="async", **options):
        self.script, self.way = iter(script), way
        self.ran, self.requests, self.messages, self.events = [], [], [], []
        self._numbers = itertools.count(1)
        self.connect(engine, **options)

    def connect(self, engine, **options):
        """Called again with another engine, it is as if another process went on with the conversation."""
        self.hooks = self.adapter(engine, on_message=self.messages.append, **options)

    def next_step(self, request):
        self.requests.append(str(request))
        step = next(self.script)
        return step if isinstance(step, str) else [(f"call_{next(self._numbers)}", *call) for call in step]

    @property
    def told(self):
        return self.requests[-1]

    def functions(self):
        def run(line: str, quiet: bool = False) -> str:
            """Pretends to run a command."""
            self.ran.append(line)
            if line == "crash":
                raise OSError("It crashed.")
            return f"output of {line}"

        def save(where: str, text: str) -> str:
            """Pretends to write a file."""
            self.ran.append(f"{where}: {text}")
            return "saved"

        return [run, save]


class PydanticAI(Scripted):
    host, adapter, history = "pydantic-ai", our_pydantic_ai.Hooks, None

    def model(self):
        def respond(messages, _):
            step = self.next_step(messages)
            if isinstance(step, str):
                return pydantic_ai.ModelResponse([pydantic_ai.TextPart(step)])
            return pydantic_ai.ModelResponse([pydantic_ai.ToolCallPart(name, input, id) for id, name, input in step])

        async def stream(messages, _):
            step = self.next_step(messages)
            if isinstance(step, str):
                yield step
            else:
                yield {id: DeltaToolCall(name, json.dumps(input), tool_call_id=id) for id, name, input in step}

        return FunctionModel(respond, stream_function=stream)

    def agent(self, capabilities=(), **options):
        options = {"tools": self.functions(), "output_type": [str, pydantic_ai.DeferredToolRequests], **options}
        return pydantic_ai.Agent(self.model(), capabilities=[self.hooks, *capabilities], **options)

    def say(self, prompt="go", agent=None, **options):
        agent, options = agent or self.agent(), {"message_history": self.history, **options}

        async def stream():
            async with agent.run_stream_events(prompt, **options) as events:
                self.events += [event async for event in events]
            return self.events[-1].result

        try:
            if self.way == "sync":
                result = agent.run_sync(prompt, **options)
            else:
                result = asyncio.run(stream() if self.way == "stream" else agent.run(prompt, **options))
        except our_pydantic_ai.Halted as halted:
            self.history = halted.all_messages()
            return Outcome(halted=halted.message)
        self.history, self.paused = result.all_messages(), result.output
        if isinstance(result.output, pydantic_ai.DeferredToolRequests):
            return Outcome(questions=[it["reason"] for it in result.output.metadata.values()])
        return Outcome(result.output)

    def answer(self, *approvals):
        ids = [call.tool_call_id for call in self.paused.approvals]
        results = pydantic_ai.DeferredToolResults(approvals=dict(zip(ids, approvals, strict=True)))
        return self.say(None, deferred_tool_results=results)


class ChatModel(BaseChatModel):
    next_step: object
    _llm_type = "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        step = self.next_step(messages)
        if isinstance(step, str):
            message = AIMessage(step)
        else:
            message = AIMessage("", tool_calls=[{"id": id, "name": name, "args": input} for id, name, input in step])
        return ChatResult(generations=[ChatGeneration(message=message)])


class LangChain(Scripted):
    host, adapter, saver = "langchain", our_langchain.Hooks, None

    def agent(self, middleware=(), **options):
        self.saver = self.saver or InMemorySaver()
        options = {"tools": self.functions(), "checkpointer": self.saver, **options}
        return create_agent(ChatModel(next_step=self.next_step), middleware=[self.hooks, *middleware], **options)

    def say(self, prompt="go", agent=None):
        agent, config = agent or self.agent(), {"configurable": {"thread_id": "thread"}}
        input = prompt if isinstance(prompt, Command) else {"messages": [{"role": "user", "content": prompt}]}

        async def stream():
            self.events += [event async for event in agent.astream(input, config, stream_mode=["messages", "updates"])]

        if self.way == "sync":
            agent.invoke(input, config)
        else:
            asyncio.run(stream() if self.way == "stream" else agent.ainvoke(input, config))
        state = agent.get_state(config)
        self.paused, last = state.interrupts, state.values["messages"][-1]
        if self.paused:
            return Outcome(questions=[it.value["action_requests"][0]["description"] for it in self.paused])
        return Outcome(halted=last.text) if last.additional_kwargs.get("tenterhook") else Outcome(last.text)

    def answer(self, *approvals):
        decisions = [{"decisions": [{"type": "approve" if it else "reject"}]} for it in approvals]
        return self.say(Command(resume=dict(zip([it.id for it in self.paused], decisions, strict=True))))


class OpenAIAgents(Scripted):
    host, adapter, session = "openai-agents", our_openai_agents.Runner, None

    def model(self):
        def respond(request):
            step = self.next_step(request.input)
            if isinstance(step, str):
                return [testing.assistant_message(step, item_id=f"message_{len(self.requests)}")]
            # A call of a tool that is no function is given as its item, without the ids.
            items = [
                testing.function_call(name, input, call_id=id)
                if isinstance(name, str)
                else name(id=id, call_id=id, **input)
                for id, name, input in step
            ]
            if self.way != "stream" or all(item.type == "function_call" for item in items):
                return items
            # The SDK's scripted model makes up no events for those.
            response = Response.model_construct(id="response", output=items, usage=None, status="completed")
            done = ResponseCompletedEvent.model_construct(type="response.completed", response=response)
            return testing.ModelStep.stream([done], output=items)

        return testing.ScriptedModel([testing.ModelStep.respond(respond)] * 40)

    def agent(self, **options):
        options = {"name": "agent", "tools": [agents.function_tool(it) for it in self.functions()], **options}
        return agents.Agent(model=self.model(), **options)

    def say(self, prompt="go", agent=None, **options):
        self.session = self.session or agents.SQLiteSession("thread")
        self.started, options = agent or self.agent(), {"session": self.session, **options}

        async def stream():
            result = self.hooks.run_streamed(self.started, prompt, **options)
            self.events += [event async for event in result.stream_events()]
            return result

        try:
            if self.way == "sync":
                result = self.hooks.run_sync(self.started, prompt, **options)
            else:
                result = asyncio.run(
                    stream() if self.way == "stream" else self.hooks.run(self.started, prompt, **options)
                )
        except our_openai_agents.Halted as halted:
            return Outcome(halted=str(halted))
        self.result = result
        return Outcome(result.final_output, questions=[self.hooks.question(it) for it in result.interruptions])

    def answer(self, *approvals, **options):
        state = asyncio.run(agents.RunState.from_string(self.started, self.result.to_state().to_string()))
        for interruption, approval in zip(state.get_interruptions(), approvals, strict=True):
            (state.approve if approval else state.reject)(interruption)
        return self.say(state, self.started, **options)
