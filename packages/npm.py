"""Packs `tenterhook`, which is the same everywhere, and the package of one platform's native files."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import platforms
from platforms import Platform
from toolchain import REPOSITORY, run

SOURCE = REPOSITORY / "bindings/node"


def pack_native(platform: Platform, command: Path, addon: Path, notice: Path, out: Path) -> None:
    source = _source_manifest()
    manifest = {
        "name": platform.npm_package,
        "version": source["version"],
        "description": f"The tenterhook command and Node addon for {platform.target}",
        "license": source["license"],
        "os": [platform.os],
        "cpu": [platform.cpu],
        **({"libc": [platform.libc]} if platform.libc else {}),
        "bin": {"tenterhook": platform.command_name},
        # Yarn must not leave the files in a zip.
        "preferUnplugged": True,
    }
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(command, Path(folder, platform.command_name))
        shutil.copy(addon, Path(folder, "tenterhook.node"))
        shutil.copy(notice, folder)
        _pack(Path(folder), manifest, out)


def pack_main(out: Path) -> None:
    manifest = _source_manifest()
    del manifest["devDependencies"]
    manifest["optionalDependencies"] = {platform.npm_package: manifest["version"] for platform in platforms.ALL}
    # The script makes this file. lib/link-command.ts says why nothing stands in for it until then.
    manifest["bin"] = {"tenterhook": "bin/tenterhook.exe"}
    manifest["scripts"] = {"preinstall": "node dist/link-command.js"}
    run("npm", "ci", "--no-audit", "--no-fund", "--loglevel=error", cwd=SOURCE)
    with tempfile.TemporaryDirectory() as folder:
        run("node", "node_modules/typescript/bin/tsc", "--outDir", Path(folder, "dist"), cwd=SOURCE)
        _pack(Path(folder), manifest, out)


def _source_manifest() -> dict[str, Any]:
    return dict(json.loads((SOURCE / "package.json").read_bytes()))


def _pack(folder: Path, manifest: dict[str, Any], out: Path) -> None:
    shutil.copy(REPOSITORY / "LICENSE", folder)
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    run("npm", "pack", "--loglevel=error", "--pack-destination", out, cwd=folder)
