#!/usr/bin/env python3
"""Replays recorded cases through `tenterhook run --json` and lists where its verdict differs from the real host's.

usage: replay.py TENTERHOOK CASES.jsonl... [--only REGEX] [--skip REGEX]
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from stage import Json, marks, read_cases, staged

from messages_api import serve, text


def observe(case: Json, program: str) -> Json:
    with staged(case) as stage, serve(lambda _: [text(case.get("model_reply", ""))]) as (model_url, _):
        plugins = [part for plugin in case.get("plugins", []) for part in ("--plugin", plugin)]
        done = subprocess.run(
            [program, "run", "--json", *plugins],
            cwd=stage.project,
            env={
                "PATH": "/usr/local/bin:/usr/bin:/bin",
                "HOME": str(stage.home),
                "ANTHROPIC_BASE_URL": model_url,
                "ANTHROPIC_API_KEY": "made-up",
                **case.get("env", {}),
            },
            input=json.dumps(stage.fill(case["event"])).encode(),
            capture_output=True,
            timeout=30,
        )
        time.sleep(case.get("settle", 0))
        if not done.stdout.strip():
            raise ValueError(f"exit {done.returncode} and no verdict: {done.stderr.decode(errors='replace')[:200]}")
        verdict = stage.unfill(json.loads(done.stdout))
        return {**verdict, "for_model": marks([verdict["for_model"], verdict["updated_output"]]), "ran": stage.ran()}


def differences(case: Json, program: str) -> list[str]:
    try:
        seen = observe(case, program)
        if case.get("more_may_run"):
            seen["ran"] = [line for line in seen["ran"] if line in case["expect"]["ran"]]
        return [
            f"{key}: expected {wanted!r}, got {seen[key]!r}"
            for key, wanted in (case["expect"] | case.get("departure", {}).get("expect", {})).items()
            if seen[key] != wanted
        ]
    except (KeyError, ValueError, subprocess.TimeoutExpired) as error:
        return [repr(error)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--only", default="")
    parser.add_argument("--skip", default="^$")
    options = parser.parse_args()
    cases = [case for path in options.cases for case in read_cases(path)]
    cases = [case for case in cases if re.search(options.only, case["id"]) and not re.search(options.skip, case["id"])]
    if not cases:
        sys.exit("error: no case is left to replay")
    with ThreadPoolExecutor(2 * (os.cpu_count() or 1)) as pool:
        found = list(pool.map(lambda case: differences(case, options.program), cases))
    for case, lines in zip(cases, found, strict=True):
        for line in lines:
            print(f"{case['host'].split()[0]} {case['id']}: {line}")
    failed = sum(map(bool, found))
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
