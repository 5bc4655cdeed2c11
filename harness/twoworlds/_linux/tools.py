"""The host's tools, and folders in the cache that appear whole or not at all."""

import fcntl
import hashlib
import shutil
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from twoworlds._errors import InputError
from twoworlds._output import staged
from twoworlds._toolchain import cache_folder

GUEST = Path(__file__).with_name("guest")

# Each with the Debian package that has it.
_HOST_TOOLS = {
    "gcc": "build-essential",
    "make": "build-essential",
    "patch": "patch",
    "bison": "bison",
    "flex": "flex",
    "bc": "bc",
    "cpio": "cpio",
    "dtc": "device-tree-compiler",
}


class BuildError(InputError):
    """A tool is missing or has failed."""


@dataclass(frozen=True)
class Target:
    """An architecture, as Debian, Kbuild and GCC each call it."""

    debian: str
    kbuild: str
    triplet: str

    @property
    def gcc(self) -> str:
        return f"{self.triplet}-gcc"

    def require_tools(self) -> None:
        tools = {self.gcc: f"gcc-{self.triplet} libc6-dev-{self.debian}-cross", **_HOST_TOOLS}
        if missing := {tool: package for tool, package in tools.items() if not shutil.which(tool)}:
            raise BuildError(
                f"building Linux needs {', '.join(missing)}; on Debian: "
                f"apt-get install {' '.join(dict.fromkeys(missing.values()))}"
            )

    def compiler_version(self) -> bytes:
        self.require_tools()
        return run(self.gcc, "--version")


ARMHF = Target("armhf", "arm", "arm-linux-gnueabihf")
ARM64 = Target("arm64", "arm64", "aarch64-linux-gnu")


def run(*command: str | Path, cwd: Path | None = None, stdin: bytes = b"") -> bytes:
    try:
        result = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True)
    except FileNotFoundError:
        raise BuildError(f"building Linux needs {command[0]}, as a Debian host has it") from None
    if result.returncode:
        said = (result.stderr or result.stdout).decode(errors="replace").splitlines()[-30:]
        raise BuildError("\n".join([f"{' '.join(map(str, command))} failed:", *said]))
    return result.stdout


def cached(name: str, inputs: Iterable[object], make: Callable[[Path], object]) -> Path:
    """Has `make` fill a folder, unless it has for these inputs. Others that want it wait.

    A file counts by its name and content, and anything else by its text.
    """
    key = hashlib.sha256()
    for item in inputs:
        key.update(repr((item.name, _hash(item)) if isinstance(item, Path) else item).encode())
    folder = cache_folder() / "linux" / f"{name}-{key.hexdigest()[:16]}"
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f".{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            with staged(folder) as partial:
                partial.mkdir()
                make(partial)
    return folder


def _hash(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()
