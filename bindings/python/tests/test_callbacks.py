import asyncio
import contextvars
import gc
import sys
import threading
import weakref
from types import SimpleNamespace

import pytest
from support import DENIAL, LS
from tenterhook import Engine, Event, HookMatcher


@pytest.fixture(params=["blocking", "asyncio"])
def run(request):
    def run(*hooks, event=LS, **group):
        engine = Engine(hooks={event.name: [HookMatcher(hooks=hooks, **group)]})
        return engine.run(event) if request.param == "blocking" else asyncio.run(engine.run_async(event))

    return run


@pytest.fixture(params=["plain", "async"])
def shape(request):
    def as_async(function):
        async def callback(*arguments):
            await asyncio.sleep(0)
            return function(*arguments)

        return callback

    return as_async if request.param == "async" else lambda function: function


def test_a_callback_sees_the_event_and_decides(run, shape, project):
    seen = []
    verdict = run(shape(lambda *arguments: seen.extend(arguments) or DENIAL), matcher="Bash")
    event, tool_use_id, context = seen
    assert (verdict.decision, verdict.for_model) == ("block", ["Not here."])
    assert (event["tool_input"], event["cwd"], tool_use_id) == ({"command": "ls"}, str(project), "toolu_1")
    assert not context["signal"].is_set()
    assert run(shape(lambda *_: DENIAL), matcher="Edit").hooks == []


def cancelled(*_):
    raise asyncio.CancelledError


@pytest.mark.parametrize(
    ("callback", "failure"),
    [
        (lambda *_: 1 / 0, "exit_code"),
        (lambda *_: sys.exit(2), "exit_code"),
        (cancelled, "exit_code"),
        (lambda: {}, "exit_code"),
        (lambda *_: None, "invalid_output"),
        (lambda *_: "deny", "invalid_output"),
        (lambda *_: object(), "invalid_output"),
        (lambda *_: {"reason": float("nan")}, "invalid_output"),
        (lambda *_: {"decision": "maybe"}, "invalid_output"),
    ],
)
def test_raising_and_nonsense_are_failures(run, shape, callback, failure):
    for on_failure, decision in [(None, "proceed"), ("block", "block")]:
        verdict = run(shape(callback), on_failure=on_failure)
        assert (verdict.decision, verdict.hooks[0].outcome, verdict.hooks[0].failure) == (decision, "failed", failure)


def test_an_exception_is_shown_to_the_user_and_kept_from_the_model(run):
    verdict = run(lambda *_: {}["password"], on_failure="block")
    assert "KeyError: 'password'" in verdict.for_user[0] and "password" not in verdict.for_model[0]


def test_a_plain_callback_that_times_out_blocks_and_is_told(run):
    told = threading.Event()

    def stuck(event, tool_use_id, context):
        context["signal"].wait()
        told.set()

    verdict = run(stuck, timeout=0.5)
    assert (verdict.decision, verdict.hooks[0].name, verdict.hooks[0].failure) == ("block", "stuck", "timeout")
    assert told.wait(60)


def test_an_async_callback_that_times_out_is_cancelled(run):
    ended = threading.Event()

    async def stuck(*_):
        try:
            await asyncio.sleep(300)
        finally:
            ended.set()

    assert run(stuck, timeout=2).hooks[0].failure == "timeout"
    assert ended.wait(60)


def test_callbacks_run_side_by_side(run):
    barrier = threading.Barrier(3, timeout=60)
    assert [hook.outcome for hook in run(*[lambda *_: [barrier.wait(), {}][1]] * 3).hooks] == ["passed"] * 3


def test_a_callback_has_the_callers_context_variables(run, shape):
    user = contextvars.ContextVar("user")
    user.set("someone")
    assert run(shape(lambda *_: {"systemMessage": user.get()})).for_user == ["someone"]


def test_an_async_callback_runs_on_the_callers_loop_and_may_run_events_itself():
    loops = []

    async def outer(*_):
        loops.append(asyncio.get_running_loop())
        return {"systemMessage": (await engine.run_async(Event("Stop"))).event}

    async def main():
        loops.append(asyncio.get_running_loop())
        return await engine.run_async(LS)

    engine = Engine(hooks={"PreToolUse": [HookMatcher(hooks=[outer])]})
    assert asyncio.run(main()).for_user == ["Stop"]
    assert loops[0] is loops[1]


def test_the_claude_agent_sdks_groups_and_spellings_work():
    group = SimpleNamespace(matcher=None, hooks=[lambda *_: {"continue_": False, "stopReason": "Done."}], timeout=None)
    assert Engine(hooks={"Stop": [group]}).run(Event("Stop")).halt


def test_a_misspelt_event_is_warned_of():
    assert "PreToolUse" in Engine(hooks={"PreTooluse": [HookMatcher(hooks=[print])]}).warnings[0].message


def test_an_agent_whose_method_is_a_hook_can_be_collected():
    class Agent:
        def guard(self, *_):
            return {}

    agent = Agent()
    agent.engine = Engine(hooks={"PreToolUse": [HookMatcher(hooks=[agent.guard])]})
    reference = weakref.ref(agent)
    del agent
    gc.collect()
    assert reference() is None
