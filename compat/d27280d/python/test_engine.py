"""`Engine`, `Environment`, `Event` and the verdict."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

import pytest
import tenterhook
from hook_files import refusing, settings, write, write_plugin
from tenterhook import Decision, Engine, Environment, Event, FailureKind, HookReport, HookWarning, Outcome, Verdict
from typing_extensions import assert_type

LS = Event.pre_tool_use("Bash", {"command": "ls"}, tool_use_id="toolu_1")


def test_version() -> None:
    assert assert_type(tenterhook.__version__, str)[0].isdigit()


def test_events() -> None:
    assert assert_type(Event.pre_tool_use(tool_name="Bash", tool_input={}, cwd="/"), Event)["cwd"] == "/"
    event = assert_type(Event("Stop", name="field").with_fields(turn=1), Event)
    fields: Mapping[str, Any] = event
    assert dict(fields) == {"hook_event_name": "Stop", "name": "field", "turn": 1}
    assert (assert_type(event.name, str), len(event), event.get("turn")) == ("Stop", 3, 1)
    text = json.dumps(dict(event))
    assert assert_type(Event.from_json(payload=text), Event) == Event.from_json(text.encode()) == event
    assert assert_type(Event.from_dict(payload={"event_type": "Stop"}), Event).name == "Stop"
    with pytest.raises(ValueError):
        Event.from_dict({})


def test_environment(project: Path) -> None:
    home, variables = project.parent / "home", {"NAME": "value"}
    it = Environment(working_dir=".", project=project, home=home, managed_dir="etc", variables=variables, inherit=False)
    assert assert_type(it.working_dir, str | PathLike[str]) == "."
    folders = assert_type([it.project, it.home, it.managed_dir], list[str | PathLike[str] | None])
    assert folders == [project, home, "etc"]
    assert (assert_type(it.variables, Mapping[str, str]), assert_type(it.inherit, bool)) == (variables, False)
    assert Environment() == Environment(".")

    engine = Engine(replace(it, inherit=True), settings=refusing("$NAME"))
    assert (assert_type(engine.project, Path), engine.run(LS).reason) == (project, "value")


def test_sources(project: Path) -> None:
    write(".claude/settings.json", refusing("discovered"))
    for engine in (Engine.load(), Engine.load(Environment(project)), Engine.load(environment=None)):
        assert assert_type(engine, Engine).run(LS).for_model == ["discovered"]
    engine = Engine(
        environment=Environment(project),
        discover=True,
        configs=[write("named.json", refusing("named"))],
        settings=refusing("given"),
        plugins=iter([str(write_plugin(refusing("plugin")))]),
    )
    assert assert_type(engine.warnings, list[HookWarning]) == []
    assert set(engine.run(event=dict(LS)).for_model) == {"discovered", "named", "given", "plugin"}
    assert assert_type(asyncio.run(Engine(openhands=refusing("no")).run_async(event=LS)), Verdict).is_blocked


@pytest.mark.parametrize("on", [False, True])
def test_failures_block_on_request(on: bool) -> None:
    assert Engine(settings=settings("exit 1"), strict=on).run(LS).is_blocked == on
    request = LS.with_fields(hook_event_name="PermissionRequest")
    assert Engine(settings=settings("exit 1", request.name), desktop_defaults=on).run(request).is_blocked == on


def test_time_limit() -> None:
    assert Engine(settings=settings("sleep 60"), time_limit=0.2).run(LS).hooks[0].failure == "timeout"


def test_verdict() -> None:
    verdict = assert_type(Engine(settings=refusing("no")).run(LS), Verdict)
    [hook] = assert_type(verdict.hooks, list[HookReport])
    report = HookReport(
        name=assert_type(hook.name, str),
        source=assert_type(hook.source, str),
        outcome=assert_type(hook.outcome, Outcome),
        failure=assert_type(hook.failure, FailureKind | None),
        decision=assert_type(hook.decision, Decision | None),
        reason=assert_type(hook.reason, str | None),
        exit_code=assert_type(hook.exit_code, int | None),
        duration_ms=assert_type(hook.duration_ms, float),
        stdout=assert_type(hook.stdout, str),
        stderr=assert_type(hook.stderr, str),
    )
    copy = Verdict(
        event=assert_type(verdict.event, str),
        tool_use_id=assert_type(verdict.tool_use_id, str | None),
        decision=assert_type(verdict.decision, Literal["proceed", "allow", "ask", "defer", "block"]),
        reason=assert_type(verdict.reason, str | None),
        halt=assert_type(verdict.halt, bool),
        for_model=assert_type(verdict.for_model, list[str]),
        for_user=assert_type(verdict.for_user, list[str]),
        updated_input=assert_type(verdict.updated_input, Any),
        updated_output=assert_type(verdict.updated_output, Any),
        extras=assert_type(verdict.extras, dict[str, Any]),
        hooks=[report],
        warnings=assert_type(verdict.warnings, list[HookWarning]),
    )
    assert (report.outcome, report.decision, report.exit_code, report.stderr) == ("decided", "block", 2, "no")
    assert (copy.tool_use_id, copy.for_model, assert_type(copy.is_blocked, bool)) == ("toolu_1", ["no"], True)
    assert assert_type(copy.to_dict(), dict[str, Any])["decision"] == "block"


def test_warning() -> None:
    [warning] = Engine(settings=settings("exit 1")).run(LS).warnings
    copy = HookWarning(code=assert_type(warning.code, str), message=assert_type(warning.message, str))
    assert copy.code == "exit-1-does-not-block" and copy in {warning}


def test_words() -> None:
    outcomes: list[Outcome] = ["passed", "decided", "failed", "background", "skipped"]
    failures: list[FailureKind] = ["not_started", "exit_code", "signal", "timeout", "invalid_output", "transport"]
    assert set(get_args(Decision)) == {"proceed", "allow", "ask", "defer", "block"}
    assert set(outcomes) <= set(get_args(Outcome)) and set(failures) <= set(get_args(FailureKind))
