"""OpenHands' `hooks.json` as objects. The engine says what is valid and what matches."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, GetJsonSchemaHandler, model_validator

from .. import _native
from .._engine import Environment
from ._types import HookEventType, HookType

_FIELDS = {event.value: event.name.lower() for event in HookEventType}
HOOK_EVENT_FIELDS = frozenset(_FIELDS.values())


class HookDefinition(BaseModel):
    """One hook's handler."""

    model_config = ConfigDict(populate_by_name=True)

    type: HookType = HookType.COMMAND
    name: str | None = None
    command: str = ""
    prompt: str | None = None
    system_prompt: str | None = None
    tools: list[str] = []
    timeout: int = 60
    max_iterations: int = 3
    async_: bool = Field(default=False, alias="async")
    on_failure: Literal["block", "continue"] | None = Field(default=None, alias="onFailure")
    """With `block`, a crash, a timeout or an unusable answer blocks too. The SDK itself has no such field."""

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        """The SDK publishes `command` as required, though a hook that asks a model leaves it empty."""
        schema = handler.resolve_ref_schema(handler(core_schema))
        del schema["properties"]["command"]["default"]
        schema["required"] = ["command"]
        return schema

    @model_validator(mode="after")
    def _check(self) -> "HookDefinition":
        if refusal := _native.openhands_refusal(json.dumps(as_written(self))):
            raise ValueError(refusal)
        return self

    @property
    def display_command(self) -> str:
        """A label for logs: the command, or else the kind of hook with its name or the start of its prompt."""
        question = self.prompt if self.type == HookType.PROMPT else self.system_prompt
        label = (question or str(self.type))[:20] if self.name is None else self.name
        return self.command or f"{self.type}-hook:{label}"


class HookMatcher(BaseModel):
    """Hooks for the tools that `matcher` names: all for `*`, else one name or a regular expression for the whole."""

    matcher: str = "*"
    hooks: list[HookDefinition] = []

    def matches(self, tool_name: str | None) -> bool:
        return _native.openhands_matches(self.matcher, tool_name)


class HookConfig(BaseModel):
    """The groups of hooks for each event. A key may be in PascalCase, and the whole may be wrapped in `hooks`."""

    model_config = ConfigDict(extra="forbid")

    pre_tool_use: list[HookMatcher] = []
    post_tool_use: list[HookMatcher] = []
    user_prompt_submit: list[HookMatcher] = []
    session_start: list[HookMatcher] = []
    session_end: list[HookMatcher] = []
    stop: list[HookMatcher] = []

    @model_validator(mode="before")
    @classmethod
    def _name_fields(cls, data: Any) -> Any:
        events = data.get("hooks", data) if isinstance(data, dict) else data
        if not isinstance(events, dict):
            return events
        fields = {}
        for key, groups in events.items():
            if (event := _native.openhands_event_name(key)) is None:
                raise ValueError(f"Unknown event type `{key}`: OpenHands has {', '.join(_FIELDS)}")
            if _FIELDS[event] in fields:
                raise ValueError(f"Duplicate hook event: {event} is there under two spellings")
            fields[_FIELDS[event]] = groups
        return fields

    @classmethod
    def load(cls, path: str | Path | None = None, working_dir: str | Path | None = None) -> "HookConfig":
        """Reads `path`, or else `.openhands/hooks.json` in `working_dir` or at home. No file means no hooks."""
        path = path or find_file(working_dir or ".")
        if path is None or not Path(path).exists():
            return cls()
        return cls.model_validate(json.loads(Path(path).read_bytes()))

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "HookConfig":
        return cls.model_validate(data)

    @classmethod
    def merge(cls, configs: list["HookConfig"]) -> "HookConfig | None":
        """All their groups, in order, or `None` if there is none."""
        merged = cls()
        for config in configs:
            for field, group in groups_of(config):
                getattr(merged, field).append(group)
        return None if merged.is_empty() else merged

    def save(self, path: str | Path) -> None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(json.dumps(as_written(self), indent=2))

    def is_empty(self) -> bool:
        return not any(groups_of(self))

    def has_hooks_for_event(self, event_type: HookEventType) -> bool:
        return bool(self._groups(event_type))

    def get_hooks_for_event(self, event_type: HookEventType, tool_name: str | None = None) -> list[HookDefinition]:
        """The hooks that run on this event, in order."""
        return [hook for group in self._groups(event_type) if group.matches(tool_name) for hook in group.hooks]

    def _groups(self, event_type: HookEventType) -> list[HookMatcher]:
        return list(getattr(self, _FIELDS[HookEventType(event_type).value]))


def find_file(working_dir: str | Path) -> Path | None:
    return _native.openhands_file(Environment(working_dir, project=".")._read())


def groups_of(config: BaseModel) -> Iterator[tuple[str, HookMatcher]]:
    """Each group of our config or the SDK's, with the name of its field."""
    return ((field, group) for field in _FIELDS.values() for group in getattr(config, field))


def as_written(model: BaseModel) -> dict[str, Any]:
    """Our object or the SDK's, as it stands in `hooks.json`."""
    return model.model_dump(mode="json", by_alias=True, exclude_defaults=True)
