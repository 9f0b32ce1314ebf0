"""The one call that puts a conversation on the engine."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from .._callbacks import Hooks
from .._engine import paths
from .._session import StrPath
from .._verdict import Verdict
from ._config import HookConfig

Conversation = TypeVar("Conversation")


@dataclass(frozen=True)
class Options:
    config: HookConfig | None
    discover: bool
    configs: list[StrPath]
    plugins: list[StrPath]
    hooks: Hooks | None
    strict: bool
    audit_log: bool | StrPath
    ask: Callable[[Verdict], bool] | None
    wait_at_stop: float


def attach(
    conversation: Conversation,
    config: HookConfig | None = None,
    *,
    discover: bool = False,
    configs: Iterable[StrPath] = (),
    plugins: Iterable[StrPath] = (),
    hooks: Hooks | None = None,
    strict: bool = False,
    audit_log: bool | StrPath = True,
    ask: Callable[[Verdict], bool] | None = None,
    wait_at_stop: float = 60,
) -> Conversation:
    """Has tenterhook run the hooks of a local `Conversation` of the OpenHands SDK, and returns that conversation.

    Call it before the first message. `discover`, `configs`, `plugins`, `hooks` and `strict` are `Engine`'s, and
    relative paths start at the workspace.

    Args:
        config: OpenHands' hooks. By default the conversation's `hook_config`, or else `.openhands/hooks.json`.
        audit_log: Whether to write the user's audit log, or a folder to write to in its place.
        ask: Puts a hook's `ask` to the person, and returns whether the call may run. Without it the call is refused,
            unless the conversation confirms every action anyway.
        wait_at_stop: Seconds that a stop waits for background hooks, if one of the hooks has `asyncRewake`.
    """
    from ._conversation import take_over

    options = Options(
        config=config,
        discover=discover,
        configs=paths(configs),
        plugins=paths(plugins),
        hooks=hooks,
        strict=strict,
        audit_log=audit_log,
        ask=ask,
        wait_at_stop=wait_at_stop,
    )
    take_over(conversation, options)
    return conversation
