"""Drives the real Claude Code through several turns, over the protocol that its SDK uses. Run it under `isolate`."""

import json
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from claude_code import STREAM, variables
from messages_api import Json, Script, serve

Person = Callable[[Json], Json]
"""From a question of the agent's, such as a permission prompt, to the answer."""


class Talk:
    """A running agent. `heard` has all that it has printed, `requests` all that it has sent to the model, and `turns`
    the same for each prompt."""

    def __init__(self, process: "subprocess.Popen[str]", requests: list[Json], person: Person) -> None:
        assert process.stdin and process.stdout
        self.requests = requests
        self.heard: list[Json] = []
        self.turns: list[list[Json]] = []
        self._stdin, self._stdout, self._person = process.stdin, process.stdout, person

    def say(self, prompt: str) -> None:
        """Takes one turn."""
        earlier = len(self.requests)
        self._send({"type": "user", "message": {"role": "user", "content": prompt}})
        self._listen(until="result")
        self.turns.append(self.requests[earlier:])

    def wait_for_a_turn(self) -> None:
        """One that the agent takes without a prompt."""
        self._listen(until="result")

    def control(self, subtype: str, **fields: object) -> None:
        self._send({"type": "control_request", "request_id": subtype, "request": {"subtype": subtype, **fields}})
        self._listen(until="control_response")

    def hang_up(self) -> None:
        self._stdin.close()
        self._listen(until=None)

    def _send(self, message: Json) -> None:
        print(json.dumps(message), file=self._stdin, flush=True)

    def _listen(self, until: str | None) -> None:
        for line in self._stdout:
            message = json.loads(line)
            self.heard.append(message)
            if message["type"] == "control_request" and not self._stdin.closed:
                answer = {"request_id": message["request_id"], "response": self._person(message["request"])}
                self._send({"type": "control_response", "response": {"subtype": "success", **answer}})
            if message["type"] == until:
                return
        if until:
            raise EOFError(f"the agent ended before its {until}")


@contextmanager
def started(
    project: Path,
    home: Path,
    script: Script,
    person: Person,
    executable: str,
    flags: Sequence[str] = (),
    env: dict[str, str] | None = None,
    timeout: float = 90,
) -> Iterator[Talk]:
    command = [executable, "-p", "--input-format", "stream-json", *STREAM, "--permission-prompt-tool", "stdio", *flags]
    with (
        serve(script) as (url, requests),
        (home / "stderr").open("w") as stderr,
        subprocess.Popen(
            command,
            cwd=project,
            env=variables(home, url) | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        watchdog = threading.Timer(timeout, process.kill)
        watchdog.start()
        try:
            talk = Talk(process, requests, person)
            talk.control("initialize")
            yield talk
            talk.hang_up()
        finally:
            watchdog.cancel()
            process.kill()
