"""Run the real Gemini CLI once, unattended, against a scripted model on 127.0.0.1.

Hooks come from PROJECT/.gemini/settings.json or HOME/.gemini/settings.json.
The mock speaks streamGenerateContent. Every tool call is approved, so pass
only harmless commands.

Usage: gemini.py PROJECT HOME COMMAND EXECUTABLE
"""

import json
from collections.abc import Sequence
from pathlib import Path

from unattended import PROMPT, Json, Outcome, launch, main, mock_model

MODEL = "gemini-2.5-flash"  # A fixed model avoids the extra routing request.
UNATTENDED = ("--approval-mode=yolo",)
SETTINGS: dict[str, Json] = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"disableLoopDetection": True},  # Its check is an extra model request.
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "telemetry": {"enabled": False},
}


def shell_call(command: str) -> Json:
    return {"name": "run_shell_command", "args": {"command": command}}


def model_reply(turn: int, call: Json | None) -> str:
    part = {"functionCall": {**call, "id": f"call_{turn}"}} if call else {"text": "Done."}
    chunk = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
    }
    return f"data: {json.dumps(chunk)}\n\n"


def prepare(home: Path, url: str) -> dict[str, str]:
    """Merge SETTINGS into the user settings, keeping any hooks; return the environment."""
    path = home / ".gemini/settings.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    settings = json.loads(path.read_text()) if path.exists() else {}
    for section, values in SETTINGS.items():
        settings.setdefault(section, {}).update(values)
    path.write_text(json.dumps(settings, indent=2))
    return {
        "GEMINI_API_KEY": "made-up",
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",  # Hooks load only in a trusted folder.
    }


def run_calls(
    project: Path,
    home: Path,
    calls: Sequence[Json],
    executable: str,
    flags: Sequence[str] = UNATTENDED,
    timeout: float = 120,
    model: str = MODEL,
) -> Outcome:
    """Have the model make `calls`, one per request, and then finish."""
    with mock_model(calls, model_reply, ":streamGenerateContent") as (url, requests):
        command = [executable, "--model", model, *flags, "--prompt", PROMPT]
        return Outcome(requests, *launch(command, project, home, prepare(home, url), timeout))


def run(project: Path, home: Path, command: str, executable: str) -> Outcome:
    """Have the model ask for one shell command and then finish."""
    return run_calls(project, home, [shell_call(command)], executable)


if __name__ == "__main__":
    main(run)
