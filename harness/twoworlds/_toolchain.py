"""The cross compilers, behind a cache in which everything is named by its content."""

import functools
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from twoworlds._errors import InputError
from twoworlds._output import NO_ROOM, staged, write_whole
from twoworlds._prebuilt import SOURCES, prebuilt_file

CACHE_FORMAT = 1  # in each entry's name, so that releases can share the cache
_NAMES_NO_FILE = re.compile(r"-[DOUfgm]|-W(?!p,)|-std=")

prebuilding = False


class ToolError(Exception):
    """What the compiler or linker said."""


@dataclass(frozen=True)
class Compiler:
    gcc: str
    packages: str  # Debian's
    needs_newlib: bool = False

    def __call__(self, *arguments: str | Path, output: Path | None = None) -> bytes:
        if not self.is_installed():
            raise self._refusal(f"this firmware is not prebuilt, and building it needs {self.gcc}")
        settings = {"LC_ALL": "C"}
        if output:  # its temporary files then share that one's disk, and its fate
            arguments += ("-o", output)
            settings["TMPDIR"] = str(output.parent)
        # With SIGXFSZ still ignored, a limit on file size is reported as a full disk is.
        result = subprocess.run(
            [self.gcc, *arguments],
            capture_output=True,
            env=os.environ | settings,
            restore_signals=False,
        )
        if result.returncode:
            said = result.stderr.decode(errors="replace").strip()
            for number in NO_ROOM:
                if os.strerror(number) in said:
                    raise OSError(number, os.strerror(number))
            raise ToolError(said)
        return result.stdout

    def is_installed(self) -> bool:
        return shutil.which(self.gcc) is not None

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{cause}; on Debian: apt-get install {self.packages}")


AARCH32 = Compiler("arm-none-eabi-gcc", "gcc-arm-none-eabi libnewlib-arm-none-eabi", True)
AARCH64 = Compiler("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu device-tree-compiler")


@functools.cache
def compiler_version(gcc: Compiler = AARCH32) -> str:
    if gcc.needs_newlib and not gcc("-print-file-name=nano.specs").startswith(b"/"):
        raise gcc._refusal(f"{gcc.gcc} lacks its C library, newlib")
    return gcc("--version").decode().splitlines()[0]


def cache_folder() -> Path:
    return Path(
        os.environ.get("TWOWORLDS_CACHE") or platformdirs.user_cache_dir("twoworlds")
    ).absolute()


def _cached(name: str, key: Sequence[object], make: Callable[[Path], object]) -> Path:
    """An entry appears whole or not at all, so processes can share the cache."""
    digest = hashlib.sha256(repr((CACHE_FORMAT, name, *key)).encode()).hexdigest()
    entry = cache_folder() / digest[:32] / name
    if not entry.exists():
        with staged(entry) as partial:
            make(partial)
    return entry


def store(name: str, content: bytes) -> Path:
    return _cached(name, [content], lambda path: path.write_bytes(content))


def _preprocess(gcc: Compiler, source: Path, flags: tuple[str, ...]) -> bytes:
    """A generated header counts by what the source uses of it, and not by where it is kept."""
    text = source.read_bytes() if source.suffix == ".s" else gcc(*flags, "-E", source)
    return hashlib.sha256(re.sub(rb'/[0-9a-f]{32}/system\.h"', b'"', text)).digest()


@functools.cache
def _last_change() -> int:
    """Our own sources never change under a running process."""
    return max(path.stat().st_ctime_ns for tree in SOURCES for path in tree.rglob("*"))


def _is_ours(source: Path, flags: tuple[str, ...]) -> bool:
    """Whether all that it can include is in the package or was generated."""
    folders = (*SOURCES, cache_folder())
    includes = tuple(f"-I{folder}/" for folder in folders)
    return any(source.is_relative_to(tree) for tree in SOURCES) and all(
        _NAMES_NO_FILE.match(flag) or (f"{flag}/".startswith(includes) and "/.." not in flag)
        for flag in flags
    )


def _digest(gcc: Compiler, source: Path, flags: tuple[str, ...]) -> bytes:
    """Preprocessing is most of the time that a cached build takes, so ours is cached too."""
    if not _is_ours(source, flags):
        return _preprocess(gcc, source, flags)
    key = [compiler_version(gcc), _last_change(), source, flags]
    entry = _cached("digest", key, lambda path: path.write_bytes(_preprocess(gcc, source, flags)))
    return entry.read_bytes()


def _made(gcc: Compiler, name: str, inputs: Sequence[str | Path], make: Callable[[], Path]) -> Path:
    """Where there is a compiler it makes everything, so no image mixes two compilers' code."""
    if prebuilding:
        write_whole(prebuilt_file(inputs, cache_folder()), make().read_bytes())
    elif not gcc.is_installed() and (file := prebuilt_file(inputs, cache_folder())).exists():
        return store(name, file.read_bytes())
    return make()


def compile_source(source: Path, flags: tuple[str, ...], gcc: Compiler = AARCH32) -> Path:
    name = f"{source.stem}.o"
    options = [flag for flag in flags if not flag.startswith("-I")]

    def make() -> Path:
        key = [compiler_version(gcc), options, _digest(gcc, source, flags)]
        return _cached(name, key, lambda path: gcc(*flags, "-c", source, output=path))

    return _made(gcc, name, [source, *flags], make)


def link(
    name: str,
    objects: Sequence[Path],
    script: Path,
    flags: tuple[str, ...],
    gcc: Compiler = AARCH32,
) -> Path:
    # All of a library is offered, or its handlers would lose to the runtime's weak ones.
    inputs = ("-Wl,--whole-archive", *map(str, objects), "-Wl,--no-whole-archive")
    options = (*flags, "-nostartfiles", "-Wl,--gc-sections,--no-warn-rwx-segments,-n")
    file = f"{name}.elf"

    def make() -> Path:
        key = [compiler_version(gcc), options, *objects, script]
        return _cached(file, key, lambda path: gcc("-T", script, *inputs, *options, output=path))

    return _made(gcc, file, [script, *objects, *options], make)
