"""How to make Claude Code fire each event, and how to tell from outside what it made of the hooks' answers."""

import json
import re
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from stage import Json, Stage, marks

import claude_code_sdk

SUBTASK = "A subtask."
PERSONS_ANSWER = {"action": "accept", "content": {"name": "the person's"}}


@dataclass
class Take:
    """One run of a scene."""

    case: Json
    stage: Stage
    talk: claude_code_sdk.Talk

    def saved(self, name: str) -> list[Json]:
        """The payloads that a hook has appended to this file in the home."""
        log = self.stage.home / name
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def events(self) -> list[Json]:
        """The payloads of the event under test."""
        return [event for event in self.saved("events") if self.case.get("where", {}).items() <= event.items()]

    def go(self) -> None:
        self.talk.say(self.case.get("prompt", "go"))

    def wait_for_hooks(self) -> None:
        """The agent does not wait for some events' hooks, and does not tell when they have ended."""
        deadline = time.monotonic() + 20
        while not self.events() and time.monotonic() < deadline:
            time.sleep(0.1)
        time.sleep(1)

    def tool_result(self, number: int) -> Json | None:
        """The result of the scene's call of this number, as the agent printed it."""
        contents = (message["message"]["content"] for message in self.talk.heard if message["type"] == "user")
        blocks = (block for content in contents if isinstance(content, list) for block in content)
        return next((block for block in blocks if block.get("tool_use_id") == f"toolu_{number}"), None)

    def told_the_model(self) -> list[str]:
        """What a slash command shows the user stays in the conversation, but was not meant for the model."""
        sent = json.dumps([[request["messages"], request.get("system")] for request in self.talk.requests])
        return marks(re.sub(r"<local-command-(\w+)>.*?</local-command-\1>", "", sent))


def blocked(is_blocked: bool) -> Json:
    return {"decision": "block" if is_blocked else "proceed"}


@dataclass
class Scene:
    play: Callable[[Take], None] = Take.go
    read: Callable[[Take], Json] = lambda _: blocked(False)
    """The keys of `expect` that only this scene can tell."""
    calls: Sequence[tuple[str, Json]] = ()
    """What the model calls, one to a request. The first is `toolu_1`."""
    files: dict[str, str] = field(default_factory=dict)
    flags: Sequence[str] = ()
    env: dict[str, str] = field(default_factory=dict)
    hooks: Json = field(default_factory=dict)
    """Hooks on other events, without which this one does not fire."""
    has_probe: bool = True
    """Where one more hook would change the outcome, the case's own hook appends its input to ~/events."""
    model_fails: bool = False


def halted(take: Take, call: int) -> Json:
    """Whether the first turn ended before the model saw this call's result."""
    return {"halt": not any(f'"tool_use_id": "toolu_{call}"' in json.dumps(sent) for sent in take.talk.turns[0])}


def goes_on(take: Take) -> Json:
    return blocked(False) | halted(take, 1)


def go_and_wait(take: Take) -> None:
    take.go()
    take.wait_for_hooks()


def is_subagents(request: Json) -> bool:
    """A prompt hook's request quotes the subagent's conversation, but has no tools."""
    return bool(request.get("tools")) and SUBTASK in json.dumps(request["messages"][0])


def read_subagent(take: Take) -> Json:
    return blocked(sum(map(is_subagents, take.talk.requests)) != 1)


def read_idle(take: Take) -> Json:
    return blocked(len(take.talk.turns[0]) > 1)


def task_status(take: Take) -> str | None:
    files = take.stage.home.glob(".claude/tasks/*/1.json")
    return next((json.loads(file.read_text())["status"] for file in files), None)


def read_skill(take: Take) -> Json:
    return blocked(not any(take.stage.project.glob("canary*"))) | halted(take, 1)


def read_expansion(take: Take) -> Json:
    return blocked(not any(request.get("tools") for request in take.talk.turns[0]))


def compact(take: Take) -> None:
    take.go()
    take.talk.say("/compact")


def clear(take: Take) -> None:
    take.go()
    take.talk.say("/clear")


def read_compaction(take: Take) -> Json:
    if not any(message.get("subtype") == "compact_boundary" for message in take.talk.heard):
        return blocked(True)
    if take.case["on"] != "PreCompact":
        return blocked(False)
    asked = take.talk.turns[1][0]["messages"][-1]["content"]
    words = asked if isinstance(asked, str) else "".join(block.get("text", "") for block in asked)
    found = re.search(r"Additional Instructions:\n(.*?)\n\nREMINDER", words, re.DOTALL)
    # The instructions are for the summary alone, so its requests do not count as telling the model.
    del take.talk.requests[len(take.talk.turns[0]) : -1]
    return blocked(False) | {"extras": {"customInstructions": found[1]} if found else {}}


def switch_model(take: Take) -> None:
    take.talk.control("set_model", model=take.case.get("model", "claude-sonnet-5-6"))
    if take.case["on"] == "PostModelSwitch":
        take.wait_for_hooks()


def read_switch(take: Take) -> Json:
    return blocked(take.talk.requests[-1]["model"] == take.events()[0]["from_model"])


def edit(name: str, content: str) -> Callable[[Take], None]:
    def play(take: Take) -> None:
        take.go()
        # The agent starts to watch files a moment after it has started.
        time.sleep(1.5)
        (take.stage.project / name).write_text(content)
        take.wait_for_hooks()

    return play


def read_config(take: Take) -> Json:
    return blocked(not (take.stage.home / "applied").exists())


def read_elicitation(take: Take) -> Json:
    answer = json.loads((take.stage.home / "answer").read_text())
    extras = {} if answer == PERSONS_ANSWER else {key: value for key, value in answer.items() if value}
    return blocked(answer["action"] == "decline") | {"extras": extras} | halted(take, 1)


def read_new_worktree(take: Take) -> Json:
    made, where = take.tool_result(1), take.tool_result(2)
    if not made or not where or made.get("is_error"):
        return blocked(True) | {"extras": {}} | halted(take, 1)
    return blocked(False) | {"extras": {"worktreePath": take.stage.unfill(where["content"])}} | halted(take, 1)


def read_removal(take: Take) -> Json:
    return blocked("Exited and removed" not in json.dumps(take.tool_result(2))) | halted(take, 2)


def add_directory(take: Take) -> None:
    take.talk.control("register_repo_root", directory=str(take.stage.project / "sub"))
    take.wait_for_hooks()


def read_display(take: Take) -> Json:
    shown = next(message for message in take.talk.heard if message["type"] == "assistant")["message"]["content"]
    return blocked(False) | {"extras": {} if shown[0]["text"] == "done" else {"displayContent": shown[0]["text"]}}


def read_title(take: Take) -> Json:
    title = take.saved("prompts")[-1].get("session_title")
    return blocked(False) | {"extras": {"sessionTitle": title} if title else {}}


def read_refused_prompt(take: Take) -> Json:
    result = next(message for message in take.talk.heard if message["type"] == "result")
    is_shown = take.case["prompt"] in result["result"]
    return read_expansion(take) | {"extras": {} if is_shown else {"suppressOriginalPrompt": True}}


def read_first_message(take: Take) -> Json:
    words = re.findall(r"FIRST_\w+", json.dumps(take.talk.requests[0]["messages"]))
    return blocked(False) | {"extras": {"initialUserMessage": words[0]} if words else {}}


def read_new_skill(take: Take) -> Json:
    is_offered = "brand-new" in json.dumps(take.talk.turns[0])
    return blocked(False) | {"extras": {"reloadSkills": True} if is_offered else {}}


def watching(scene: Scene) -> Scene:
    """The same scene, and then a change to a file that is watched only if a hook has asked for it."""

    def play(take: Take) -> None:
        scene.play(take)
        time.sleep(1.5)
        (take.stage.project / "extra.txt").write_text("two")
        time.sleep(2)

    def read(take: Take) -> Json:
        paths = {change["file_path"] for change in take.saved("changes") if change["file_path"].endswith("extra.txt")}
        return blocked(False) | {"extras": {"watchPaths": take.stage.unfill(sorted(paths))} if paths else {}}

    files, hooks = scene.files | {"extra.txt": "one"}, {"FileChanged": hook("cat >> ~/changes")}
    return replace(scene, play=play, read=read, files=files, hooks=hooks)


def hook(command: str) -> list[Json]:
    return [{"hooks": [{"type": "command", "command": command}]}]


FORMS = {"command": sys.executable, "args": [str(Path(claude_code_sdk.__file__).with_name("mcp_asks.py"))]}
ASK = [("mcp__forms__ask", dict[str, object]())]
WITH_FORMS = ["--mcp-config", json.dumps({"mcpServers": {"forms": FORMS}})]
TASKS = {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}
NEW_TASK = ("TaskCreate", {"subject": "Tidy up", "description": "All of it."})
NEW_WORKTREE = ("EnterWorktree", {"name": "feature"})
LOCAL_SETTINGS = ".claude/settings.local.json"

SCENES = {
    "turn": Scene(),
    "subagent": Scene(
        read=read_subagent, calls=[("Agent", {"description": "Help", "prompt": SUBTASK, "run_in_background": False})]
    ),
    "teammate": Scene(
        read=read_idle,
        flags=["--agent-id", "mate@crew", "--agent-name", "mate", "--team-name", "crew"],
        env={"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"},
    ),
    "new-task": Scene(
        read=lambda take: blocked(task_status(take) is None) | halted(take, 1), calls=[NEW_TASK], env=TASKS
    ),
    "finished-task": Scene(
        read=lambda take: blocked(task_status(take) != "completed") | halted(take, 2),
        calls=[NEW_TASK, ("TaskUpdate", {"taskId": "1", "status": "completed"})],
        env=TASKS,
    ),
    "skill": Scene(
        read=read_skill,
        calls=[("Skill", {"skill": "tidy"})],
        files={
            ".claude/skills/tidy/SKILL.md": "---\ndescription: Tidies.\nallowed-tools: Bash\n---\n!`touch canary`\n"
        },
    ),
    "slash-command": Scene(
        lambda take: take.talk.say("/greet world"), read_expansion, files={".claude/commands/greet.md": "Say hello."}
    ),
    "refused-prompt": Scene(read=read_refused_prompt, files={".claude/commands/greet.md": "Say hello."}),
    "title": Scene(read=read_title, hooks={"UserPromptSubmit": hook("cat >> ~/prompts")}),
    "first-message": Scene(lambda take: take.talk.wait_for_a_turn(), read_first_message),
    "new-skill": Scene(read=read_new_skill),
    "init": Scene(flags=["--init"]),
    "maintenance": Scene(flags=["--maintenance"]),
    "compact": Scene(compact, read_compaction),
    "clear": Scene(clear),
    "model-switch": Scene(switch_model, read_switch),
    "settings-edit": Scene(
        edit(LOCAL_SETTINGS, json.dumps({"hooks": {"UserPromptSubmit": hook("touch ~/applied")}})),
        read_config,
        files={LOCAL_SETTINGS: "{}"},
    ),
    "file-edit": Scene(edit("watched.txt", "two"), files={"watched.txt": "one"}),
    "cd": Scene(go_and_wait, goes_on, calls=[("Bash", {"command": "cd sub"})], files={"sub/file": ""}),
    "new-directory": Scene(add_directory, files={"sub/file": ""}),
    "instructions": Scene(go_and_wait, files={"CLAUDE.md": "Be brief."}),
    "elicitation": Scene(read=read_elicitation, calls=ASK, flags=WITH_FORMS),
    "notification": Scene(go_and_wait, goes_on, calls=ASK, flags=WITH_FORMS),
    "new-worktree": Scene(read=read_new_worktree, calls=[NEW_WORKTREE, ("Bash", {"command": "pwd"})], has_probe=False),
    "removed-worktree": Scene(
        read=read_removal,
        calls=[NEW_WORKTREE, ("ExitWorktree", {"action": "remove", "discard_changes": True})],
        hooks={"WorktreeCreate": hook("mkdir ~/worktree && echo ~/worktree")},
        has_probe=False,
    ),
    "message": Scene(read=read_display),
    "api-error": Scene(go_and_wait, model_fails=True),
    # The person refuses the call, and stops the turn.
    "interrupt": Scene(go_and_wait, calls=[("Write", {"file_path": "@PROJECT@/canary", "content": ""})]),
    # Auto mode refuses what its classifier cannot judge, and the scripted model has none.
    "auto-mode": Scene(
        read=goes_on,
        calls=[("Bash", {"command": "python3 -c pass"})],
        flags=["--permission-mode", "auto"],
        env={"CLAUDE_CODE_ENABLE_AUTO_MODE": "1"},
    ),
}
SCENES |= {f"{name}-and-watch": watching(SCENES[name]) for name in ("turn", "cd", "file-edit")}
