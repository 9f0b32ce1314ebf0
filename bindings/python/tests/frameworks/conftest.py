import sys
from pathlib import Path

import pytest
from tenterhook import _adapter

# The drivers of the real agents have a module with the name of the OpenAI SDK's.
sys.path[:] = [folder for folder in sys.path if Path(folder).name != "hosts"]


@pytest.fixture(autouse=True)
def quiet_frameworks(project, monkeypatch):
    """No tracing, no telemetry, and no conversation left over for the next test."""
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("PYDANTIC_AI_NO_BANNER", "1")
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    yield
    _adapter._end_all()
