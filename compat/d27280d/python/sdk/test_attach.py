"""`attach`, which needs the OpenHands SDK. No model is asked."""

from contextlib import closing
from pathlib import Path
from typing import Any

from hook_files import settings, write, write_plugin
from openhands.sdk import LLM, Agent, Conversation
from tenterhook import HookContext, HookMatcher, Verdict
from tenterhook.openhands import HookConfig, attach
from typing_extensions import assert_type


def begin(project: Path) -> Any:
    llm = LLM(model="anthropic/claude-sonnet-4-5", api_key="made-up")
    return Conversation(Agent(llm=llm, tools=[]), workspace=str(project), visualizer=None)


def touching(name: str) -> dict[str, Any]:
    return settings(f"touch {name}.ran", "UserPromptSubmit")


def callback(event: dict[str, Any], tool_use_id: str | None, context: HookContext) -> dict[str, Any]:
    Path("callback.ran").touch()
    return {}


def ask(verdict: Verdict) -> bool:
    return verdict.decision == "ask"


def attach_keeps_the_type(conversation: Path) -> None:
    assert_type(attach(conversation), Path)


def test_attach_with_its_defaults(project: Path) -> None:
    write(".openhands/hooks.json", touching("own"))
    with closing(begin(project)) as conversation:
        attach(conversation).send_message("go")
    assert Path("own.ran").exists()


def test_attach_with_every_option(project: Path) -> None:
    write(".claude/settings.json", touching("discovered"))
    with closing(begin(project)) as conversation:
        attached = attach(
            conversation=conversation,
            config=HookConfig.from_dict(touching("given")),
            discover=True,
            configs=[write("named.json", touching("named"))],
            plugins=[write_plugin(touching("plugin"))],
            hooks={"UserPromptSubmit": [HookMatcher(hooks=[callback])]},
            strict=True,
            audit_log="log",
            ask=ask,
        )
        assert attached is conversation
        conversation.send_message("go")
    assert {file.stem for file in project.glob("*.ran")} == {"given", "discovered", "named", "plugin", "callback"}
    assert list(project.glob("log/*.jsonl"))
