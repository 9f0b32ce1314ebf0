"""Drives a run to its end, and calls the Python functions that its hooks ask for."""

import asyncio
import atexit
import contextvars
import inspect
import json
import logging
import threading
import traceback
import weakref
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from . import _native
from ._json import dumps
from ._verdict import Progress, read_progress

logger = logging.getLogger("tenterhook")

# Python handles a signal only between steps, so this is how long Ctrl-C may take.
_STEP_MS = 50

_runs: set["weakref.ref[_native.Run]"] = set()


@dataclass(frozen=True)
class Function:
    """A callback, model or client, with the way from the engine's JSON to its arguments, and back from its result."""

    call: Callable[..., Any]
    arguments: Callable[[Any, threading.Event], tuple[object, ...]]
    reply: Callable[[Any], object]


@dataclass
class Functions:
    """All that an engine may call in Python."""

    listed: list[Function] = field(default_factory=list)
    on_progress: Callable[[Progress], object] | None = None

    def add(self, function: Function) -> int:
        """Returns its place, by which the engine asks for it."""
        self.listed.append(function)
        return len(self.listed) - 1


class Run:
    """One event under way. Whatever ends the wait for it also ends its hooks."""

    def __init__(self, native: _native.Run, functions: Functions) -> None:
        self.native = native
        self._functions = functions
        self._context = contextvars.copy_context()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._calls: dict[int, _Call] = {}
        _runs.add(weakref.ref(native, _runs.discard))

    def wait(self) -> Any:
        try:
            while True:
                message = json.loads(self.native.step(_STEP_MS) or "null")
                self._tell_progress()
                match message:
                    case {"kind": "call", "id": id, "function": place, "argument": argument}:
                        self._calls[id] = _Call(self.native, id, self._functions.listed[place], self._loop)
                        self._context.copy().run(self._calls[id].start, argument)
                    case {"kind": "abandon", "id": id}:
                        self._calls.pop(id).abandon()
                    case {"kind": "done", "value": value}:
                        return value
                    case {"kind": "cancelled"}:
                        # Another thread has ended the run. This ends ours without a traceback.
                        raise SystemExit
        finally:
            self.native.cancel()
            for call in self._calls.values():
                call.abandon()
            self._tell_progress()

    def _tell_progress(self) -> None:
        if observer := self._functions.on_progress:
            for fields in json.loads(self.native.take_progress()):
                tell = partial(_observe, observer, read_progress(fields))
                if self._loop:
                    _soon(self._loop, tell)
                else:
                    tell()

    async def wait_async(self) -> Any:
        loop = self._loop = asyncio.get_running_loop()
        done: asyncio.Future[Any] = loop.create_future()

        def settle(setter: Callable[[Any], None], value: object) -> None:
            _soon(loop, lambda: None if done.done() else setter(value))

        def drive() -> None:
            try:
                settle(done.set_result, self.wait())
            except SystemExit:
                # The task was cancelled, or the interpreter is exiting. Either way nobody needs telling.
                pass
            except BaseException as error:
                settle(done.set_exception, error)

        try:
            in_thread(drive)
            return await done
        finally:
            self.native.cancel()


class _Call:
    """One call of a function. A plain one gets a thread, so that it holds up neither its timeout nor other hooks."""

    def __init__(self, run: _native.Run, id: int, function: Function, loop: asyncio.AbstractEventLoop | None) -> None:
        self._run, self._id, self._function, self._loop = run, id, function, loop
        self._signal = threading.Event()
        self._task: asyncio.Task[None] | None = None
        self._is_answered = False

    def start(self, argument: Any) -> None:
        try:
            in_thread(lambda: self._call(argument))
        except RuntimeError as error:
            self._fail(error)

    def abandon(self) -> None:
        if not self._is_answered:
            self._signal.set()
            if self._task:
                _soon(self._task.get_loop(), self._task.cancel)

    def _call(self, argument: Any) -> None:
        try:
            returned = self._function.call(*self._function.arguments(argument, self._signal))
            if not inspect.isawaitable(returned):
                self._succeed(returned)
            elif self._loop:
                asyncio.run_coroutine_threadsafe(self._finish(returned), self._loop)
            else:
                asyncio.run(self._finish(returned))
        except BaseException as error:
            self._fail(error)

    async def _finish(self, awaitable: Awaitable[object]) -> None:
        task = self._task = asyncio.current_task()
        if task and self._signal.is_set():
            task.cancel()
        try:
            self._succeed(await awaitable)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._fail(error)

    def _succeed(self, returned: object) -> None:
        reply = self._function.reply(returned)
        try:
            text = dumps(reply)
        except (TypeError, ValueError) as error:
            # Text is no valid reply, and shows in the hook's report.
            text = dumps(str(error))
        self._answer(text, is_error=False)

    def _fail(self, error: BaseException) -> None:
        self._answer(dumps("".join(traceback.format_exception_only(error)).strip()), is_error=True)

    def _answer(self, text: str, *, is_error: bool) -> None:
        self._is_answered = True
        self._run.answer(self._id, text, is_error=is_error)


def _observe(observer: Callable[[Progress], object], progress: Progress) -> None:
    # A spinner's fault must not cost a verdict.
    try:
        observer(progress)
    except Exception:
        logger.exception("`on_progress` raised an exception")


def in_thread(work: Callable[[], object]) -> None:
    """Starts a thread with the caller's context variables, which the interpreter does not wait for."""
    threading.Thread(target=contextvars.copy_context().run, args=[work], name="tenterhook", daemon=True).start()


def _soon(loop: asyncio.AbstractEventLoop, work: Callable[[], object]) -> None:
    # A loop that has closed waits for nothing.
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(work)


@atexit.register
def _end_all_hooks() -> None:
    for reference in _runs.copy():
        if run := reference():
            run.cancel()
    _native.shut_down()
