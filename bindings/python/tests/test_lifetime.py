"""What becomes of hooks when their caller is interrupted, exits or forks."""

import asyncio
import signal
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import pytest
from support import LS, SLEEPER, assert_ends, eventually, is_running, settings, sleeper
from tenterhook import Engine, HookMatcher

PRELUDE = f"""
import asyncio, os, signal, sys, threading, time
sys.path.insert(0, {str(Path(__file__).parent)!r})
from support import *
from tenterhook import *
signal.signal(signal.SIGINT, signal.default_int_handler)
"""


def python(code):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", PRELUDE + textwrap.dedent(code)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def finish(process):
    return (*process.communicate(timeout=120), process.returncode)


def test_other_threads_run_while_a_hook_does():
    helper = threading.Thread(target=lambda: (eventually(Path("started").exists), Path("go").touch()))
    helper.start()
    engine = Engine(settings=settings("touch started; until [ -e go ]; do sleep 0.01; done", timeout=60))
    assert engine.run(LS).hooks[0].outcome == "passed"


@pytest.mark.parametrize("call", ["engine.run(LS)", "engine.session().run(LS)", "asyncio.run(engine.run_async(LS))"])
def test_ctrl_c_ends_the_hooks_and_the_engine_goes_on(call):
    process = python(f"""
        engine = Engine(settings=settings(SLEEPER))
        try:
            {call}
        except KeyboardInterrupt:
            assert_ends(sleeper())
            print(engine.run(Event("Stop")).decision)
    """)
    sleeper()
    process.send_signal(signal.SIGINT)
    assert finish(process) == ("proceed\n", "", 0)


def test_cancelling_the_task_ends_processes_and_callbacks():
    async def main():
        started, ended = asyncio.Event(), asyncio.Event()

        async def stuck(*_):
            started.set()
            try:
                await asyncio.sleep(300)
            finally:
                ended.set()

        engine = Engine(settings=settings(SLEEPER), hooks={"PreToolUse": [HookMatcher(hooks=[stuck])]})
        task = asyncio.create_task(engine.async_session().run(LS))
        pid = await asyncio.to_thread(sleeper)
        await started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await asyncio.wait_for(ended.wait(), 60)
        assert_ends(pid)

    asyncio.run(main())


@pytest.mark.parametrize(
    "call",
    [
        "threading.Thread(target=engine.run, args=[LS], daemon=True).start()",
        "threading.Thread(target=asyncio.run, args=[engine.run_async(LS)], daemon=True).start()",
    ],
)
def test_the_interpreter_exits_cleanly_with_hooks_and_callbacks_in_flight(call):
    process = python(f"""
        started = threading.Barrier(3)
        def plain(*_):
            started.wait()
            while True:
                time.sleep(0.001)
        async def other(*_):
            started.wait()
            await asyncio.sleep(300)
        engine = Engine(settings=settings(SLEEPER), hooks={{"PreToolUse": [HookMatcher(hooks=[plain, other])]}})
        {call}
        started.wait()
        sleeper()
    """)
    assert finish(process) == ("", "", 0)
    assert_ends(sleeper())


def test_a_background_hook_ends_with_the_interpreter():
    process = python("""
        session = Engine(settings=settings(SLEEPER, **{"async": True})).session()
        session.run(LS)
        sleeper()
    """)
    assert finish(process) == ("", "", 0)
    assert_ends(sleeper())


def test_a_background_hook_ends_when_its_session_is_dropped():
    session = Engine(settings=settings(SLEEPER, **{"async": True})).session()
    session.run(LS)
    pid = sleeper()
    assert is_running(pid)
    del session
    assert_ends(pid)


def test_an_engine_works_after_a_fork_and_the_child_leaves_its_parents_hooks_alone():
    process = python("""
        engine = Engine(settings=settings("exit 2"), hooks={"PreToolUse": [HookMatcher(hooks=[lambda *_: {}])]})
        session = Engine(settings=settings(SLEEPER, **{"async": True})).session()
        engine.run(LS), session.run(LS), sleeper()
        if os.fork() == 0:
            print(*[hook.outcome for hook in engine.run(LS).hooks], engine.session().run(LS).decision)
            try:
                session.run(LS)
            except RuntimeError as error:
                print(error)
            del session
            sys.exit()
        print(os.wait()[1], is_running(sleeper()), engine.run(LS).decision)
    """)
    refusal = "this session belongs to the parent of a fork: start another with `engine.session()`"
    assert finish(process) == (f"decided passed block\n{refusal}\n0 True block\n", "", 0)
