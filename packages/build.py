# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "maturin==1.16.0",
#     "cargo-zigbuild==0.24.1; sys_platform == 'linux'",
#     "ziglang==0.17.1; sys_platform == 'linux'",
# ]
# ///
"""Builds one platform's packages: an archive of the command, a wheel, and two npm packages.

Start it with `uv run packages/build.py`, which installs the tools above.
"""

import argparse
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import notices
import npm
import platforms
from command import build_command
from modules import build_addon, build_wheel, prepare_wheel
from platforms import Platform
from toolchain import REPOSITORY, WORK, host_target, version


def pack_archive(platform: Platform, command: Path, notice: Path, out: Path) -> None:
    name, files = f"tenterhook-{version()}-{platform.command_target}", [command, REPOSITORY / "LICENSE", notice]
    if platform.os == "win32":
        with zipfile.ZipFile(out / f"{name}.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
            for file in files:
                zipped.write(file, file.name)
    else:
        with tarfile.open(out / f"{name}.tar.gz", "w:gz") as tarred:
            for file in files:
                tarred.add(file, file.name, filter=owned_by_root)


def owned_by_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Unpacked by root, the command must not belong to whoever has the builder's user id."""
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", choices=platforms.BY_TARGET, help="default: this machine's")
    parser.add_argument("--out", type=Path, default=REPOSITORY / "dist", help="default: dist")
    parser.add_argument("--compile-only", action="store_true", help="pack nothing; a later run is then quick")
    arguments = parser.parse_args()
    target, out = arguments.target or host_target(), arguments.out.resolve()
    platform = platforms.BY_TARGET.get(target) or parser.error(f"there are no packages for {target}")
    WORK.mkdir(parents=True, exist_ok=True)

    # Each build ends in link-time optimization on one core, so two go side by side.
    with ThreadPoolExecutor() as pool:
        building = pool.submit(build_command, platform)
        addon = build_addon(platform)
        prepare_wheel(platform)
        command = building.result()
    if arguments.compile_only:
        return

    out.mkdir(parents=True, exist_ok=True)
    npm.pack_main(out)
    notice = notices.write(platform)
    build_wheel(platform, command, notice, out)
    npm.pack_native(platform, command, addon, notice, out)
    pack_archive(platform, command, notice, out)
    print(f"The packages for {target} are in {out}")


if __name__ == "__main__":
    main()
