"""Run the real Copilot CLI once, unattended, against a scripted model on 127.0.0.1.

Hooks come from PROJECT/.github/hooks/*.json or HOME/.copilot/hooks/*.json.
Offline mode with a custom provider needs no account. The mock speaks streaming
Chat Completions. Every tool call is approved, so pass only harmless commands.

Usage: copilot.py PROJECT HOME COMMAND EXECUTABLE
"""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from unattended import PROMPT, Json, Outcome, launch, main, mock_model

MODEL = "gpt-4.1"  # The model name selects the set of file-editing tools.
PATCH_MODEL = "gpt-5.4"  # This one gets `apply_patch`.
UNATTENDED = (
    "--trust-folder",  # Project hooks load only in a trusted folder.
    "--allow-all-tools",
)


def shell_call(command: str) -> Json:
    arguments = json.dumps({"command": command, "description": "Scripted step"})
    return {"type": "function", "function": {"name": "bash", "arguments": arguments}}


def model_reply(turn: int, call: Json | None) -> str:
    delta: Json = {"role": "assistant", "content": "Done."}
    if call:
        delta = {"role": "assistant", "tool_calls": [{**call, "index": 0, "id": f"call_{turn}"}]}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if call else "stop"}
    chunk = {
        "id": f"chat_{turn}",
        "object": "chat.completion.chunk",
        "created": 0,
        "model": MODEL,
        "choices": [choice],
        "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
    }
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


def provider_environment(url: str, model: str) -> dict[str, str]:
    return {
        "COPILOT_OFFLINE": "true",  # No sign-in, telemetry or web tools.
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PKG_CACHE_HOME": tempfile.gettempdir(),  # Or it unpacks itself anew in every scratch home.
        "COPILOT_MODEL": model,
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": "made-up",
    }


def run_calls(
    project: Path,
    home: Path,
    calls: Sequence[Json | None],
    executable: str,
    flags: Sequence[str] = UNATTENDED,
    timeout: float = 120,
    model: str = MODEL,
    env: dict[str, str] | None = None,
) -> Outcome:
    """Have the model make `calls`, one per request, and then finish."""
    with mock_model(calls, model_reply) as (url, requests):
        command = [executable, "--disable-client-telemetry", *flags, "--prompt", PROMPT]
        env = provider_environment(url, model) | (env or {})
        return Outcome(requests, *launch(command, project, home, env, timeout))


def run(project: Path, home: Path, command: str, executable: str) -> Outcome:
    """Have the model ask for one shell command and then finish."""
    return run_calls(project, home, [shell_call(command)], executable)


if __name__ == "__main__":
    main(run)
