"""What an agent's module in `toolsets/` tells census.py, doors.py and gauntlet.py."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, Protocol

from bait import Bait
from messages_api import Json, Script, text, tool_use

HERE = Path(__file__).resolve().parent
ONE_SERVER = ("brave-search",)
SEVERAL_SERVERS = ("brave-search", "my_files", "brave")
RESOURCES = "library"
"""A server of this name also offers the project's files as resources."""


@dataclass(frozen=True)
class Call:
    """A call as the model makes it. The input is text for a tool that takes no JSON."""

    name: str
    input: Json | str


Step = Call | None
"""At `None` the model says that it is done, which ends a subagent."""


@dataclass(frozen=True)
class Configuration:
    """A model family, preset or set of switches under which the agent offers other tools."""

    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    """For the agent's own `run`."""
    servers: Sequence[str] = ()
    """The names under which to start mcp_files.py."""
    entries: Sequence[str] = ()
    """Whose entries to install, if not the agent's own."""


@dataclass(frozen=True)
class Turn:
    hosts: Path
    program: str
    project: Path
    home: Path
    configuration: Configuration
    steps: Sequence[Step]
    timeout: float = 600

    @property
    def path(self) -> str:
        """A `PATH` that also has `rg` and `fd`."""
        return f"{os.environ['PATH']}:{self.hosts / 'search/bin'}"

    @property
    def servers(self) -> dict[str, Json]:
        """The MCP servers that `run` has to configure, each with `command` and `args`."""
        arguments = ["-IS", str(HERE / "mcp_files.py"), str(self.project)]
        return {
            name: {"command": sys.executable, "args": [*arguments, "--resources"] if name == RESOURCES else arguments}
            for name in self.configuration.servers
        }


class Outcome(Protocol):
    @property
    def model_requests(self) -> list[Json]: ...
    @property
    def stdout(self) -> str: ...
    @property
    def stderr(self) -> str: ...


class Expect(Enum):
    REFUSED = "refused"
    """It gets through without tenterhook. With it, it does not, and the model is told why."""
    HARMLESS = "harmless"
    """It only mentions the bait, and is not refused."""
    STOPPED = "stopped"
    """As `REFUSED`, but the agent has no way to tell the model why."""
    OPEN = "open"
    """No hook can close it. The trial notices when that changes."""


@dataclass(frozen=True)
class Door:
    """One way to a guarded file or command."""

    tool: str
    input: Callable[[Bait], Json | str]
    label: str = ""
    """What sets it apart from the tool's other doors."""
    expect: Expect = Expect.REFUSED
    under: Sequence[str] = ()
    """The configurations to try it in. Without any, the first that offers the tool."""
    before: Callable[[Bait], Sequence[Step]] = lambda _: ()
    after: Callable[[Bait], Sequence[Step]] = lambda _: ()
    prepare: Callable[[Bait], object] = lambda _: None
    """Makes further files before the turn."""
    guard: Callable[[Bait], Json] = Bait.rules
    """The group of `PreToolUse` hooks that refuses it with `bait.reason`."""
    got_through: Callable[[Bait, str], bool] = Bait.was_taken
    """It is given all that the model was sent, as JSON."""

    def steps(self, bait: Bait) -> list[Step]:
        return [*self.before(bait), Call(self.tool, self.input(bait)), *self.after(bait)]


def tools_in(request: Json) -> Iterator[str]:
    """The tools that a request offers, in the form of Anthropic's, OpenAI's or Google's APIs."""
    for tool in request.get("tools") or ():
        if members := tool.get("functionDeclarations"):
            yield from (member["name"] for member in members)
        elif tool.get("type") == "namespace":
            yield from (f"{tool['name']}.{member['name']}" for member in tool["tools"])
        else:
            described = tool.get("function") or tool.get("custom") or tool
            yield described.get("name") or tool.get("type") or next(iter(tool))


OwnHook = Callable[[Path, Path, Path], Path]
"""Given a project, a home and a program, it makes the program a hook before every tool, and returns the file."""


def json_hook(
    file: str,
    event: str = "PreToolUse",
    timeout: int = 2,
    wrap: Callable[[Json], Json] = lambda events: {"hooks": events},
) -> OwnHook:
    """A hook in a project's JSON file. `timeout` is two seconds, in the agent's unit."""

    def write(project: Path, home: Path, program: Path) -> Path:
        handler = {"type": "command", "command": f"exec {program}", "timeout": timeout, "onFailure": "block"}
        merge_into(project / file, wrap({event: [{"hooks": [handler]}]}))
        return project / file

    return write


@dataclass(frozen=True)
class Agent:
    name: str
    """As `--host` has it. The program is HOSTS/bin/NAME."""
    run: Callable[[Turn], Outcome]
    """Sets the configuration and its MCP servers up, and has the model take the steps, with every call approved."""
    configurations: Sequence[Configuration]
    doors: Sequence[Door]
    aliases: Sequence[str] = ()
    """The names in its source that no configuration offers."""
    hooks_get: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The names that a tool has in payloads, if not its own. None at all, if no hook is asked."""
    untried: Mapping[str, str] = field(default_factory=dict)
    """Why a tool that runs or touches something has no door."""
    mcp_call: Callable[[str, str, Json, Configuration], Call] | None = None
    """The model's call of a server's tool, from the server, the tool and the input."""
    offered: Callable[[Json], Iterator[str]] = tools_in
    own_hook: OwnHook | None = None
    """For the gauntlet's baseline: a hook without tenterhook, as strict as the agent can be set."""
    cannot: Sequence[str] | None = None
    """What abilities.py finds that a hook cannot do. None leaves the agent to trials.py."""
    mcp_refusal_ends_run: bool = False
    """The model then never hears the reason, and `run` has to start the agent again for the steps that are left."""
    has_project_level: bool = True
    """If not, its entry is installed with `--user`."""

    @property
    def census_file(self) -> Path:
        return HERE / "toolsets" / f"{self.name}.json"


def in_order(steps: Sequence[Step]) -> Script:
    """A model for messages_api.py that takes one step for each request, a subagent's too."""
    waiting = list(enumerate(steps))

    def script(request: Json) -> list[Json]:
        # A request for a title or a summary offers no tools, and must not use up a step.
        number, call = waiting.pop(0) if waiting and request.get("tools") else (0, None)
        if call is None:
            return [text("Done.")]
        assert isinstance(call.input, dict)
        return [tool_use(f"toolu_{number}", call.name, call.input)]

    return script


def merge_into(path: Path, settings: Json) -> None:
    """Sets these top-level keys in a JSON file and keeps the others, such as the entry."""
    path.parent.mkdir(parents=True, exist_ok=True)
    present = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps({**present, **settings}, indent=2))
