"""The engine: load once, then run events."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from typing_extensions import TypedDict, Unpack

from . import _approvals, _callbacks, _mcp, _model, _native
from ._event import Event
from ._json import dumps
from ._run import Functions, Run
from ._session import AsyncSession, Session, StrPath
from ._tools import Tools
from ._verdict import HookWarning, Progress, Verdict, read_verdict, read_warnings


@dataclass(frozen=True)
class Environment:
    """The folders and variables that hooks are loaded from and run with. An engine reads them once, when it is made."""

    working_dir: StrPath = "."
    """The folder of events that name none."""
    project: StrPath | None = field(default=None, kw_only=True)
    """By default the nearest folder with hook files, or else the git root."""
    home: StrPath | None = field(default=None, kw_only=True)
    managed_dir: StrPath | None = field(default=None, kw_only=True)
    """The folder of an administrator's `managed-settings.json`."""
    variables: Mapping[str, str] = field(default_factory=dict, kw_only=True, repr=False)
    inherit: bool = field(default=True, kw_only=True)
    """Start from this process's home, variables and managed settings. Otherwise there is only what is named here."""

    def _read(self) -> _native.Environment:
        working_dir, home = os.path.abspath(self.working_dir), self.home and os.path.abspath(self.home)
        project = self.project and os.path.normpath(os.path.join(working_dir, self.project))
        variables = list(self.variables.items())
        return _native.Environment(working_dir, project, home, self.managed_dir, variables, self.inherit)


class LoadOptions(TypedDict, total=False):
    """`Engine`'s arguments, but for `discover`."""

    configs: Iterable[StrPath]
    settings: Mapping[str, Any] | None
    openhands: Mapping[str, Any] | None
    plugins: Iterable[StrPath]
    hooks: _callbacks.Hooks | None
    tools: Tools | None
    model: _model.Model | None
    mcp_client: _mcp.McpClient | None
    on_progress: Callable[[Progress], object] | None
    strict: bool
    reload: bool
    approved_only: bool
    desktop_defaults: bool
    time_limit: float | None


class Engine:
    """A loaded set of hooks. It runs any number of events at once, from any thread.

    A flawed config is no error: it shows in `warnings` and in every verdict. Hooks are code, so load a project's only
    if the user trusts it, or with `approved_only`.

    Args:
        environment: By default this process's, with the project around its working directory.
        discover: Load every source that applies in the project: Claude Code's, OpenHands' and tenterhook's own.
        configs: Files to load: settings, a `hooks.json`, a skill or a subagent.
        settings: Hooks in the form of Claude Code's settings, `{"hooks": {...}}`.
        openhands: Hooks in the form of OpenHands' `hooks.json`.
        plugins: Folders of Claude Code plugins.
        hooks: Callbacks, by the name of their event.
        tools: The agent's own tools in Claude Code's terms: `{"run": "Bash", "save": ("Write", {"to": "file_path"})}`.
        model: Answers prompt and agent hooks.
        mcp_client: Carries out `mcp_tool` hooks. No server of `.mcp.json` is started then.
        on_progress: Hears when each hook starts and ends, in the thread or on the loop that waits for the verdict.
        strict: A failure, a denial that the agent would lose, and a flawed config all block a tool call.
        reload: Read the sources again before each event, so that a change to a hook file counts at once.
        approved_only: Start the hooks that `discover` finds in the project only if approved. See `unapproved`.
        desktop_defaults: A shell-form `PermissionRequest` hook without `onFailure` denies when it fails.
        time_limit: Seconds that one event may take. Hooks that are still running then have timed out.
    """

    def __init__(
        self,
        environment: Environment | None = None,
        *,
        discover: bool = False,
        configs: Iterable[StrPath] = (),
        settings: Mapping[str, Any] | None = None,
        openhands: Mapping[str, Any] | None = None,
        plugins: Iterable[StrPath] = (),
        hooks: _callbacks.Hooks | None = None,
        tools: Tools | None = None,
        model: _model.Model | None = None,
        mcp_client: _mcp.McpClient | None = None,
        on_progress: Callable[[Progress], object] | None = None,
        strict: bool = False,
        reload: bool = False,
        approved_only: bool = False,
        desktop_defaults: bool = False,
        time_limit: float | None = None,
    ) -> None:
        self._environment = (environment or Environment())._read()
        if on_progress is not None and (not callable(on_progress) or inspect.iscoroutinefunction(on_progress)):
            raise TypeError(f"`on_progress` must be a function, and not an async one: {on_progress!r}")
        self._functions = Functions(on_progress=on_progress)
        groups = [(event, group) for event, groups in (hooks or {}).items() for group in groups]
        options = {
            "discover": discover,
            "settings": settings,
            "openhands": openhands,
            "callbacks": [_callbacks.register(event, group, self._functions) for event, group in groups],
            "model": None if model is None else self._functions.add(_model.function(model)),
            "mcp_client": None if mcp_client is None else self._functions.add(_mcp.function(mcp_client)),
            "on_progress": on_progress is not None,
            "tools": tools or {},
            "strict": strict,
            "reload": reload,
            "approved_only": approved_only,
            "desktop_defaults": desktop_defaults,
            "time_limit": time_limit,
        }
        self._build = partial(_native.Engine, self._environment, paths(configs), paths(plugins), dumps(options))
        self._built = os.getpid(), self._build()

    @classmethod
    def load(cls, environment: Environment | None = None, **options: Unpack[LoadOptions]) -> "Engine":
        """Loads every source that applies in the project, and then those of `options`, which are `Engine`'s."""
        return cls(environment, discover=True, **options)

    @property
    def project(self) -> Path:
        return self._environment.project()

    @property
    def warnings(self) -> list[HookWarning]:
        """What is wrong with the sources now, each with file, line and column; and which hooks are for no tool."""
        return read_warnings(self._native.warnings())

    def unapproved(self) -> list[_approvals.Unapproved]:
        """Under `approved_only`, the files whose hooks wait. Show each to the user, then `approve` or `ignore` it."""
        return _approvals.read(self._native.unapproved())

    def approve(self, file: _approvals.Unapproved) -> None:
        """Approves the texts in `file`, whatever is on the disk by now. Its hooks run from the next event."""
        self._native.approve(_approvals.write(file))

    def ignore(self, file: _approvals.Unapproved) -> None:
        """Leaves the file out, so that its guards no longer block calls for want of approval."""
        self._native.ignore(_approvals.write(file))

    def run(self, event: Mapping[str, Any]) -> Verdict:
        """Runs the hooks that match an `Event` or a payload. Ctrl-C ends their process trees.

        A hook's failure is an outcome in the verdict, never an exception.
        """
        return read_verdict(self._start(event).wait())

    async def run_async(self, event: Mapping[str, Any]) -> Verdict:
        """`run` for asyncio. Cancelling the task ends the hooks' process trees."""
        return read_verdict(await self._start(event).wait_async())

    def session(self, id: str | None = None) -> Session:
        """Starts a conversation, whose hooks see `id`, or one that is made up, as `session_id`."""
        return Session(self._native.session(id), self._functions)

    def async_session(self, id: str | None = None) -> AsyncSession:
        """`session` for asyncio."""
        return AsyncSession(self._native.session(id), self._functions)

    def resume(self, saved: str) -> Session:
        """Takes up what `Session.save` gave, in this process or another. Anything else raises `ValueError`.

        Call `log_to`, `set_tools` and `wait_at_stop` again, as on a new session.
        """
        return Session(self._native.resume(saved), self._functions)

    def async_resume(self, saved: str) -> AsyncSession:
        """`resume` for asyncio."""
        return AsyncSession(self._native.resume(saved), self._functions)

    def _start(self, event: Mapping[str, Any]) -> Run:
        return Run(self._native.run(Event.from_dict(event)._native), self._functions)

    @property
    def _native(self) -> _native.Engine:
        # The child of a fork must not share its parent's connections and servers.
        if self._built[0] != os.getpid():
            self._built = os.getpid(), self._build()
        return self._built[1]


def paths(given: Iterable[StrPath]) -> list[StrPath]:
    """One path is taken for a list of one, and never for a list of its letters."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)
