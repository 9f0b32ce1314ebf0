"""Each way to install gives the native command, with no compiler. .ci/steps/79-packages runs these."""

import json
import os
import shlex
import shutil
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from npm_registry import serving
from user_machine import ARCHIVE, NPM_MAIN, NPM_NATIVE, WHEEL, Machine, file_in, packaged_command

NATIVE_PACKAGE = "@tenterhook/linux-x64-gnu"


@pytest.fixture
def machine(tmp_path: Path) -> Iterator[Machine]:
    machine = Machine(tmp_path)
    with serving([NPM_MAIN, NPM_NATIVE]) as registry:
        machine.variables["npm_config_registry"] = registry
        yield machine


@pytest.mark.parametrize(
    ("programs", "line"),
    [
        ("tar gzip", f"tar -xzf {ARCHIVE} -C ../home/.local/bin tenterhook"),
        ("uv", f"uv tool install --python {sys.executable} {WHEEL}"),
        ("pipx", f"pipx install {WHEEL}"),
        ("node npm", "npm install -g tenterhook"),
        ("node npm", f"npm install -g --ignore-scripts {NATIVE_PACKAGE}"),
        ("node npm", f"npm install -g {NPM_NATIVE}"),
    ],
    ids=["archive", "uv", "pipx", "npm", "npm without scripts", "npm from a file"],
)
def test_the_file_on_the_path_is_the_native_command(machine: Machine, programs: str, line: str) -> None:
    machine.have_only(*programs.split())
    machine.run(*shlex.split(line))
    machine.have_only()
    assert (machine.bin / "tenterhook").read_bytes() == packaged_command()
    machine.assert_guards("tenterhook")


def test_each_package_with_a_program_has_the_licences_of_what_is_in_it() -> None:
    notice = file_in(ARCHIVE, "NOTICE")
    assert file_in(NPM_NATIVE, "package/NOTICE") == notice
    with zipfile.ZipFile(WHEEL) as wheel:
        assert [wheel.read(name) for name in wheel.namelist() if name.endswith("/licenses/NOTICE")] == [notice]
    for part in [b"\ntokio v", b"\npyo3 v", b"Tokio Contributors", b"GNU LESSER GENERAL PUBLIC LICENSE"]:
        assert part in notice
    assert b"\nproptest v" not in notice


@pytest.mark.parametrize("words", [[NATIVE_PACKAGE], ["--allow-build=tenterhook", "tenterhook"]], ids=" ".join)
def test_pnpms_shim_starts_the_command_without_node(machine: Machine, words: list[str]) -> None:
    machine.have_only("node", "pnpm")
    machine.run("pnpm", "add", "-g", *words)
    machine.have_only()
    assert (machine.bin / "tenterhook").read_text().startswith("#!/bin/sh\n")
    machine.assert_guards("tenterhook")


@pytest.mark.parametrize("line", ["npm install -g --ignore-scripts tenterhook", "pnpm add -g tenterhook"])
def test_without_its_script_the_main_package_gives_no_command_that_exits_0(machine: Machine, line: str) -> None:
    machine.have_only("node", "npm", "pnpm")
    machine.run(*line.split())
    done = machine.attempt("sh", "-c", "tenterhook --version")
    assert done.returncode == 127
    assert "not found" in done.stderr


def test_the_install_fails_without_a_package_for_the_platform(machine: Machine) -> None:
    machine.have_only("node", "npm")
    with serving([NPM_MAIN]) as registry:
        done = machine.attempt("npm", "install", "-g", "--registry", registry, "tenterhook")
    assert done.returncode != 0
    assert f"tenterhook needs {NATIVE_PACKAGE}" in done.stderr
    assert not list(machine.bin.iterdir())


def test_npms_shims_for_windows_start_the_command_without_node(machine: Machine) -> None:
    machine.have_only("node", "npm")
    machine.run("npm", "install", "-g", "tenterhook")
    target, shim = (machine.bin / "tenterhook").resolve(), machine.home / "tenterhook"
    writer = Path(shutil.which("npm") or "").resolve().parents[1] / "node_modules/cmd-shim"
    machine.run("node", "-e", "require(process.argv[1])(...process.argv.slice(2))", writer, target, shim)
    for ending in ["", ".cmd", ".ps1"]:
        assert "node" not in shim.with_suffix(ending).read_text().replace("node_modules", "")
    machine.have_only()
    machine.variables |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    machine.variables["PATH"] += os.pathsep + os.defpath
    machine.assert_guards(shutil.which("pwsh") or "pwsh", "-NoProfile", "-File", shim.with_suffix(".ps1"))


def test_the_command_runs_in_a_root_without_any_library(machine: Machine) -> None:
    machine.have_only("tar", "gzip", "unshare", "mount")
    root = machine.project.parent
    machine.run("tar", "-xzf", ARCHIVE, "-C", root, "tenterhook")
    machine.variables["HOME"] = "/home"
    (root / "dev").mkdir()
    script = """for device in /dev/random /dev/urandom; do : > "$0$device" && mount --bind $device "$0$device"; done
        exec unshare --root="$0" --wd=/project /tenterhook "$@"
    """
    chroot = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(root)]
    machine.assert_guards(*chroot, project=Path("/project"))


@pytest.mark.parametrize("glibc", ["2.17", "this machine's"])
def test_the_addon_runs_a_hook(machine: Machine, glibc: str) -> None:
    machine.have_only("node", "npm")
    machine.run("npm", "init", "--yes")
    machine.run("npm", "install", "--ignore-scripts", NPM_MAIN, NPM_NATIVE)
    hook = {"type": "command", "command": 'echo "no, in $PWD" >&2; exit 2'}
    (machine.project / "guard.json").write_text(json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}}))
    script = """require("tenterhook").Engine.create({ configs: ["guard.json"] }).then(async (engine) => {
      const { reason } = await engine.run({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: {} });
      console.log(JSON.stringify([reason, process.report.getReport().header.glibcVersionRuntime]));
    })"""
    node = os.environ["OLD_NODE"] if glibc == "2.17" else "node"
    reason, version = json.loads(machine.run(node, "-e", script))
    assert reason == f"no, in {machine.project}"
    assert (version == "2.17") == (glibc == "2.17")
