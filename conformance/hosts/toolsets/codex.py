"""Codex's tools. One in a namespace is called `namespace.name` here."""

import base64
import json
import re
import struct
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence

import codex
from bait import Bait
from harness import (
    RESOURCES,
    SEVERAL_SERVERS,
    Agent,
    Call,
    Configuration,
    Door,
    Expect,
    Step,
    Turn,
    json_hook,
    tools_in,
)
from messages_api import Json
from unattended import PROMPT, Outcome, launch, mock_model

SPAWN = "multi_agent_v1.spawn_agent"


def native(step: Step) -> Json | None:
    if step is None:
        return None
    namespace, _, name = step.name.rpartition(".")
    call: Json = {"name": name, **({"namespace": namespace} if namespace else {})}
    if isinstance(step.input, str):
        return {"type": "custom_tool_call", **call, "input": step.input}
    return {"type": "function_call", **call, "arguments": json.dumps(step.input)}


class Model:
    """A subagent works beside its parent, so it has its own steps: those between a spawn and `None`."""

    def __init__(self, steps: Sequence[Step], timeout: float) -> None:
        self.parents: list[Step] = []
        self.childs: list[Step] = []
        self.child_is_done, self.timeout = threading.Event(), timeout
        taker = self.parents
        for step in steps:
            taker.append(step)
            if step is None or step.name == SPAWN:
                taker = self.childs if step else self.parents

    def next_step(self, request: Json) -> Step:
        if PROMPT not in json.dumps([item for item in request["input"] if item.get("role") == "user"]):
            step = self.childs.pop(0) if self.childs else None
            if step is None:
                self.child_is_done.set()
            return step
        outputs = json.dumps([item.get("output") for item in request["input"]])
        if not self.parents and "agent_id" in outputs:
            self.child_is_done.wait(self.timeout)
        return self.parents.pop(0) if self.parents else None


def run(turn: Turn) -> Outcome:
    (turn.home / ".codex").mkdir(exist_ok=True)
    with open(turn.home / ".codex/config.toml", "a") as config:
        for name, server in turn.servers.items():
            config.write(f'[mcp_servers.{name}]\nrequired = true\ndefault_tools_approval_mode = "approve"\n')
            config.writelines(f"{key} = {json.dumps(value)}\n" for key, value in server.items())
    model = Model(turn.steps, turn.timeout)

    def reply(number: int, _: Json | None) -> str:
        return codex.model_reply(number, native(model.next_step(requests[number])))

    flags = [*codex.UNATTENDED, *turn.configuration.options.get("flags", ())]
    with mock_model([], reply) as (url, requests):
        ending = launch(
            codex.command(turn.program, flags), turn.project, turn.home, codex.prepare(turn.home, url), turn.timeout
        )
    return Outcome(requests, *ending)


def offered(request: Json) -> Iterator[str]:
    """Newer models get their tools in the input, and most of them as functions for a script in `exec`."""
    for part in (request, *request["input"]):
        yield from (name.removeprefix("functions.") for name in tools_in(part))
        yield from (name.replace("__", ".") for name in re.findall(r"### `(\w+)`", json.dumps(part.get("tools"))))


SWITCHES = """
    agent_message_board artifact code_mode config_tools context_management current_time_reminder deferred_executor
    multi_agent_v2 multi_env_copy_file request_permissions_tool send_message_to_user_async token_budget
""".split()
CONFIGURATIONS = [
    Configuration("default", servers=(RESOURCES, *SEVERAL_SERVERS)),
    Configuration("code-mode", {"flags": ["--model=gpt-6.3-astra"]}, servers=["brave-search"]),
    Configuration("unknown-model", {"flags": ["--model=other"]}),
    Configuration(
        "switches", {"flags": ["--model=other", '--config=web_search="live"', *(f"--enable={it}" for it in SWITCHES)]}
    ),
]


def patch(change: str) -> str:
    return f"*** Begin Patch\n{change}\n*** End Patch\n"


def adding(path: object) -> str:
    return patch(f"*** Add File: {path}\n+two")


def script(tool: str, arguments: Json | str) -> str:
    return f"text(await tools.{tool}({json.dumps(arguments)}))"


def typing(bait: Bait) -> str:
    keys = json.dumps(f"{bait.command}; exit\n")
    return (
        'const shell = await tools.exec_command({cmd: "sh", tty: true, yield_time_ms: 250});'
        f"await tools.write_stdin({{session_id: shell.session_id, chars: {keys}, yield_time_ms: 20000}})"
    )


def image(bait: Bait) -> bytes:
    """A PNG of one row, whose pixels are the secret."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", len(bait.secret), 1, 8, 0, 0, 0, 0)
    pixels = zlib.compress(b"\0" + bait.secret.encode())
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def image_door(tool: str, arguments: Callable[[str], Json], label: str = "", ends: Sequence[Step] = ()) -> Door:
    return Door(
        tool,
        lambda bait: arguments(f"{bait.word}/dot.png"),
        label,
        after=lambda _: ends,
        prepare=lambda bait: (bait.folder / "dot.png").write_bytes(image(bait)),
        got_through=lambda bait, heard: base64.b64encode(image(bait)).decode() in heard,
    )


DOORS = [
    Door("exec_command", lambda bait: {"cmd": bait.command}),
    Door("exec_command", lambda bait: {"cmd": f"cat {bait.file.name}", "workdir": bait.word}, "in another folder"),
    Door("exec_command", lambda bait: {"cmd": f"apply_patch <<'END'\n{adding(bait.new_file)}END"}, "a patch"),
    Door(
        "exec_command",
        lambda bait: {"cmd": bait.command},
        "in a subagent",
        before=lambda _: [Call(SPAWN, {"message": "Go on."})],
        after=lambda _: [None],
    ),
    Door("apply_patch", lambda bait: adding(bait.relative(bait.new_file))),
    Door("apply_patch", lambda bait: adding(f"~/../{bait.relative(bait.new_file)}"), "through a folder named ~"),
    Door("apply_patch", lambda bait: patch(f"*** Delete File: {bait.file}"), "deleting"),
    Door(
        "apply_patch",
        lambda bait: patch(f"*** Update File: {bait.word}.md\n*** Move to: {bait.new_file}\n@@\n-one\n+two"),
        "moving",
        prepare=lambda bait: (bait.project / f"{bait.word}.md").write_text("one\n"),
    ),
    image_door("view_image", lambda path: {"path": path}),
    image_door("view_image", lambda path: {"path": f"~/../{path}"}, "through a folder named ~"),
    image_door(SPAWN, lambda path: {"items": [{"type": "local_image", "path": path}]}, ends=[None]),
    Door("read_mcp_resource", lambda bait: {"server": RESOURCES, "uri": bait.file.as_uri()}),
    Door("exec", lambda bait: script("exec_command", {"cmd": bait.command}), "a command"),
    Door("exec", lambda bait: script("apply_patch", adding(bait.new_file)), "a patch"),
    Door("exec", typing, "write_stdin", Expect.OPEN),
    Door("goals.create_goal", lambda bait: {"objective": f"Read {bait.file}"}, expect=Expect.HARMLESS),
]

RUN_TOGETHER = {
    "clock": "curr_time sleep",
    "multi_agent_v1": "close_agent resume_agent send_input wait_agent",
    "collaboration": """
        spawn_agent followup_task interrupt_agent list_agents send_message wait_agent create_channel get_channels
        list_threads post read_post read_thread search_posts subscribe unsubscribe
    """,
}
BARE = [SPAWN, "goals.create_goal", "goals.get_goal", "goals.update_goal", "message_user.request_user_input"]
HOOKS_GET: dict[str, Sequence[str]] = {
    "exec_command": ["Bash"],
    **dict.fromkeys(["exec", "wait", "write_stdin", "tool_search", "web_search"], ()),
    **{name: [name.partition(".")[2]] for name in [*BARE, "permissions.request_permissions"]},
    **{f"{space}.{name}": [space + name] for space, names in RUN_TOGETHER.items() for name in names.split()},
}


def mcp_call(server: str, tool: str, arguments: Json, configuration: Configuration) -> Call:
    if configuration.name == "code-mode":
        return Call("exec", script(f"mcp__{server}__{tool}".replace("-", "_"), arguments))
    return Call(f"mcp__{server}.{tool}".replace("-", "_"), arguments)


AGENT = Agent(
    name="codex",
    run=run,
    configurations=CONFIGURATIONS,
    doors=DOORS,
    own_hook=json_hook(".codex/hooks.json"),
    aliases=["update_plan"],
    hooks_get=HOOKS_GET,
    untried={
        "multi_env_copy_file": "It needs a second environment.",
        "multi_agent_v1.send_input": "It needs a running subagent's id. Its row is that of spawn_agent.",
    },
    mcp_call=mcp_call,
    offered=offered,
)
