"""Records a case that names a `scene`: several turns of the real Claude Code, in which the event under test fires."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from stage import Json, Stage, staged

import claude_code_sdk
from messages_api import BadRequest, Script, text, tool_use
from scenes import PERSONS_ANSWER, SCENES, Scene, Take, is_subagents

PROBE = {"type": "command", "command": 'cat >> "$HOME/events"'}
PREAPPROVED = "Agent,Bash(cd *),Bash(pwd),Skill,EnterWorktree,ExitWorktree,mcp__forms__ask"


def person(question: Json) -> Json:
    if question["subtype"] == "elicitation":
        return PERSONS_ANSWER
    return {"behavior": "deny", "message": "No.", "interrupt": True}


def model(case: Json, scene: Scene, stage: Stage) -> Script:
    calls = enumerate(stage.fill(scene.calls), 1)

    def script(request: Json) -> list[Json]:
        if scene.model_fails and "One more turn." not in json.dumps(request["messages"]):
            raise BadRequest("Scripted.")
        if not request.get("tools"):
            return [text(case.get("model_reply", "done"))]
        if not is_subagents(request):
            for number, (name, arguments) in calls:
                return [tool_use(f"toolu_{number}", name, arguments)]
        return [text("done")]

    return script


@contextmanager
def played(case: Json, executable: str) -> Iterator[Take]:
    scene = SCENES[case["scene"]]
    hooks = dict(scene.hooks)
    if scene.has_probe:
        # The matchers on `FileChanged` say which files to watch.
        probe = {"matcher": "watched.txt" if case["on"] == "FileChanged" else "", "hooks": [PROBE]}
        hooks[case["on"]] = [*hooks.get(case["on"], []), probe]
    flags = ["--settings", json.dumps({"hooks": hooks}), "--allowedTools", PREAPPROVED, *scene.flags]
    env = {"ENABLE_TOOL_SEARCH": "false", **scene.env, **case.get("env", {})}
    with staged({**case, "files": scene.files | case["files"]}) as stage:
        script = model(case, scene, stage)
        with claude_code_sdk.started(stage.project, stage.home, script, person, executable, flags, env) as talk:
            take = Take(case, stage, talk)
            scene.play(take)
            # What hooks leave for the model may wait for the next turn.
            talk.say("One more turn.")
        yield take


def observe(case: Json, executable: str) -> tuple[Json, Json]:
    """The event, and what came of it."""
    with played(case, executable) as take:
        event = take.stage.unfill(take.events()[0])
        expect = SCENES[case["scene"]].read(take) | {"ran": take.stage.ran()}
        if not expect.get("halt"):
            expect["for_model"] = take.told_the_model()
        if not take.talk.turns[-1]:
            raise ValueError("the last turn did not reach the model")
        return event, expect
