"""Which hooks an attached conversation has, and in which dialect."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ._config import HookConfig, HookDefinition, as_written, find_file, groups_of


def own_hooks(given: BaseModel | None, workspace: str, discover: bool) -> tuple[HookConfig, list[Path]]:
    """The given hooks, or else OpenHands' file: as a config, or as a path for the engine to read."""
    if given is not None:
        return _completed(given, workspace, discover), []
    file = find_file(workspace)
    if discover or file is None:
        return HookConfig(), []
    # This raises for a file that the SDK would refuse.
    config = HookConfig.load(file)
    # The engine's warnings name line and column, but it knows a file's dialect by this folder.
    return (HookConfig(), [file]) if file.parent.name == ".openhands" else (config, [])


def _completed(given: BaseModel, workspace: str, discover: bool) -> HookConfig:
    """The given hooks, in the light of the file. With `discover` the engine reads that, so its hooks are left out."""
    config = HookConfig.from_dict(as_written(given))
    if isinstance(given, HookConfig) and not discover:
        return config
    try:
        file = HookConfig.load(working_dir=workspace)
    except (OSError, ValueError):
        # Then the given hooks did not come from it.
        return config
    in_file = {_key(field, group.matcher, hook): hook for field, group in groups_of(file) for hook in group.hooks}
    for field, group in groups_of(config):
        twins = [(hook, in_file.get(_key(field, group.matcher, hook))) for hook in group.hooks]
        # The SDK's loader drops `onFailure`, so the file's copy of a hook is the better one.
        group.hooks = [twin or hook for hook, twin in twins if not (twin and discover)]
    return config


def _key(field: str, matcher: str, hook: HookDefinition) -> tuple[str, str, str]:
    return field, matcher, hook.model_dump_json(exclude={"on_failure"})


def sort_plugins(loaded: list[Any], named: list[Path], their_hooks: BaseModel) -> tuple[list[Path], HookConfig]:
    """The folders of Claude Code's plugins, and the hooks of the others among those that the SDK has loaded."""
    folders = [folder.resolve() for folder in named]
    rest = list(groups_of(their_hooks))
    for plugin in loaded:
        folder, groups = Path(plugin.path).resolve(), list(groups_of(plugin.hooks)) if plugin.hooks else []
        if folder not in folders and _is_claude_codes(folder, groups):
            folders.append(folder)
        if folder in folders:
            for entry in groups:
                if entry in rest:
                    rest.remove(entry)
    config: dict[str, list[object]] = {}
    for field, group in rest:
        config.setdefault(field, []).append(as_written(group))
    return folders, HookConfig.from_dict(config)


def _is_claude_codes(folder: Path, groups: list[tuple[str, Any]]) -> bool:
    names_openhands_tools = any(tool in group.matcher for _, group in groups for tool in ("terminal", "file_editor"))
    return (folder / ".claude-plugin").is_dir() and not (folder / ".plugin").exists() and not names_openhands_tools
