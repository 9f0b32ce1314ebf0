"""Replays the cases that were recorded from the real agents, through the package's API."""

import asyncio
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

from stage import marks, read_cases, staged

import pytest
from support import REPOSITORY
from tenterhook import Engine, Environment

FILES = sorted((REPOSITORY / "conformance").glob("*.jsonl"))


def observe(case, in_asyncio):
    with staged(case) as stage:
        variables = {"PATH": "/usr/local/bin:/usr/bin:/bin", **case.get("env", {})}
        engine = Engine(
            Environment(stage.project, home=stage.home, variables=variables, inherit=False),
            discover=True,
            plugins=case.get("plugins", []),
            model=lambda _: case.get("model_reply", ""),
        )
        event = stage.fill(case["event"])
        verdict = asyncio.run(engine.run_async(event)) if in_asyncio else engine.run(event)
        time.sleep(case.get("settle", 0))
        seen = stage.unfill(verdict.to_dict())
        return {**seen, "for_model": marks([seen["for_model"], seen["updated_output"]]), "ran": stage.ran()}


def differences(number, case):
    seen = observe(case, in_asyncio=number % 2)
    if case.get("more_may_run"):
        seen["ran"] = [line for line in seen["ran"] if line in case["expect"]["ran"]]
    expected = case["expect"] | case.get("departure", {}).get("expect", {})
    # A departure of the library's alone: `disableAllHooks` does not reach a plugin that the program passes in.
    if case["id"].startswith("config/disable-all-") and case.get("plugins") and not expected["ran"]:
        expected["ran"] = ["plugin"]
    wrong = [key for key in expected if seen[key] != expected[key]]
    return [f"{case['id']}: {key}: expected {expected[key]!r}, got {seen[key]!r} from {seen['hooks']}" for key in wrong]


def test_there_are_cases():
    assert len(FILES) >= 4


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_the_verdict_is_the_agents(file):
    cases = read_cases(file)
    assert cases, f"{file.name} has no case"
    # With threads, one's child could hold another's new script open for writing, and Linux would refuse to run it.
    with ProcessPoolExecutor(4, multiprocessing.get_context("spawn")) as pool:
        found = [line for lines in pool.map(differences, range(len(cases)), cases) for line in lines]
    assert not found, "\n".join(found)
