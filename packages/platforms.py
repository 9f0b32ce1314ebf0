"""The platforms that packages are built for."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Platform:
    target: str
    # These three are npm's words.
    os: Literal["linux", "darwin", "win32"]
    cpu: Literal["x64", "arm64"]
    libc: Literal["glibc", "musl"] | None = None
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def command_name(self) -> str:
        return "tenterhook.exe" if self.os == "win32" else "tenterhook"

    @property
    def command_target(self) -> str:
        """The command is linked statically, so one build serves glibc and musl systems alike."""
        return self.target.replace("-musl", "-gnu")

    @property
    def npm_package(self) -> str:
        """bindings/node/lib/platform.ts works out the same name when the package is used."""
        ending = {"glibc": "-gnu", "musl": "-musl", None: ""}[self.libc]
        return f"@tenterhook/{self.os}-{self.cpu}{ending}"


# Without this, Rust builds no shared library for musl.
SHARED_MUSL = {"RUSTFLAGS": "-C target-feature=-crt-static"}
# Without this, the packages need Microsoft's C runtime to be installed.
STATIC_RUNTIME = {"RUSTFLAGS": "-C target-feature=+crt-static"}

ALL = [
    Platform("x86_64-unknown-linux-gnu", "linux", "x64", "glibc"),
    Platform("aarch64-unknown-linux-gnu", "linux", "arm64", "glibc"),
    Platform("x86_64-unknown-linux-musl", "linux", "x64", "musl", SHARED_MUSL),
    Platform("aarch64-unknown-linux-musl", "linux", "arm64", "musl", SHARED_MUSL),
    # 10.15 is the first with posix_spawn_file_actions_addchdir_np.
    Platform("x86_64-apple-darwin", "darwin", "x64", variables={"MACOSX_DEPLOYMENT_TARGET": "10.15"}),
    Platform("aarch64-apple-darwin", "darwin", "arm64", variables={"MACOSX_DEPLOYMENT_TARGET": "11.0"}),
    Platform("x86_64-pc-windows-msvc", "win32", "x64", variables=STATIC_RUNTIME),
    Platform("aarch64-pc-windows-msvc", "win32", "arm64", variables=STATIC_RUNTIME),
]
BY_TARGET = {platform.target: platform for platform in ALL}
