"""The `async` hooks that an executor has left running."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

from .._run import Run, in_thread

# Seconds that a process has to end by itself, once it is told to.
_GRACE = 1


class AsyncProcessManager:
    """Holds the `async` hooks that are still running. Each ends at its timeout, or with `cleanup_all`."""

    def __init__(self) -> None:
        self._runs: set[Run] = set()
        self._deadlines: dict[subprocess.Popen[Any], float] = {}

    def add_process(self, process: "subprocess.Popen[Any]", timeout: int) -> None:
        """Holds a process that the caller has started, too. If it leads a process group, that ends with it."""
        self._deadlines[process] = time.monotonic() + timeout

    def cleanup_expired(self) -> None:
        """Ends the added processes that are past their timeout."""
        for process, deadline in self._deadlines.copy().items():
            if process.poll() is not None or time.monotonic() > deadline:
                self._end(process)

    def cleanup_all(self) -> None:
        """Ends the hooks' process trees, and the added processes."""
        for run in self._runs.copy():
            run.native.cancel()
        for process in self._deadlines.copy():
            self._end(process)

    def _adopt(self, run: Run) -> None:
        def finish() -> None:
            with suppress(SystemExit):
                run.wait()
            self._runs.discard(run)

        self._runs.add(run)
        in_thread(finish)

    def _end(self, process: "subprocess.Popen[Any]") -> None:
        self._deadlines.pop(process, None)
        for by_force in (False, True):
            if process.poll() is None:
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    _tell_to_end(process, by_force)
                    process.wait(_GRACE)


def _tell_to_end(process: "subprocess.Popen[Any]", by_force: bool) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        # Any other group is also somebody else's, and may be this program's own.
        send = os.killpg if os.getpgid(process.pid) == process.pid else os.kill
        send(process.pid, signal.SIGKILL if by_force else signal.SIGTERM)
