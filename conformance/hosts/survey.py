"""What census.py, doors.py and gauntlet.py share: their options, and one turn in a scratch project."""

import argparse
import json
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import toolsets
from harness import Agent, Configuration, Outcome, Step, Turn


def whole_path(path: str) -> Path:
    return Path(path).resolve()


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    options.add_argument("hosts", type=whole_path)
    options.add_argument("--host", action="append", choices=toolsets.find())
    options.add_argument("--only", default="", help="a regular expression for the configurations' names")
    options.add_argument("--keep", type=whole_path, help="leave each turn's project, home and outcome.json here")
    return options


def chosen_agents(options: argparse.Namespace) -> list[Agent]:
    """Those that are named, or else all that are installed."""
    agents = toolsets.find()
    return [agents[name] for name in options.host or agents if options.host or (options.hosts / "bin" / name).exists()]


def chosen_configurations(agent: Agent, options: argparse.Namespace) -> Iterator[Configuration]:
    return (it for it in agent.configurations if re.search(options.only, it.name))


def make_folders(root: Path) -> tuple[Path, Path]:
    """A project and a home."""
    project, home = root / "project", root / "home"
    project.mkdir(parents=True)
    home.mkdir()
    subprocess.run(["git", "init", "--quiet"], cwd=project, check=True)
    return project, home


def install(program: Path, entries: Sequence[str], project: Path, home: Path) -> None:
    """Installs these agents' entries, and approves the project's hook file."""
    commands = [["install", *(f"--host={name}" for name in entries)]]
    if any(agent.name in entries and not agent.has_project_level for agent in toolsets.find().values()):
        commands = [[*commands[0], "--user"], ["trust", "--yes"]]
    for arguments in commands:
        subprocess.run(
            [program, *arguments],
            cwd=project,
            env={"PATH": os.environ["PATH"], "HOME": str(home)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            check=True,
        )


def take_turn(
    agent: Agent,
    configuration: Configuration,
    hosts: Path,
    root: Path,
    steps: Sequence[Step],
    may_not_start: bool = False,
) -> Outcome:
    program = str(hosts / "bin" / agent.name)
    outcome = agent.run(Turn(hosts, program, root / "project", root / "home", configuration, steps))
    (root / "outcome.json").write_text(json.dumps(vars(outcome)))
    if not outcome.model_requests and not may_not_start:
        raise SystemExit(f"{agent.name}, {configuration.name}: no model was asked\n{outcome.stdout}{outcome.stderr}")
    return outcome
