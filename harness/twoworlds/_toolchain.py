"""The cross compiler, behind a cache in which everything is named by its content."""

import functools
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

import platformdirs

from twoworlds._errors import InputError
from twoworlds._output import NO_ROOM, staged, write_whole
from twoworlds._prebuilt import SOURCES, prebuilt_file

_GCC = "arm-none-eabi-gcc"
CACHE_FORMAT = 1  # in each entry's name, so that releases can share the cache
_INSTALL = "on Debian: apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi"
_NAMES_NO_FILE = re.compile(r"-[DOUfgm]|-W(?!p,)|-std=")

prebuilding = False


class ToolError(Exception):
    """What the compiler or linker said."""


def _gcc(*arguments: str | Path, output: Path | None = None) -> bytes:
    if shutil.which(_GCC) is None:
        raise InputError(f"this firmware is not prebuilt, and building it needs {_GCC}; {_INSTALL}")
    settings = {"LC_ALL": "C"}
    if output:  # its temporary files then share that one's disk, and its fate
        arguments += ("-o", output)
        settings["TMPDIR"] = str(output.parent)
    # With SIGXFSZ still ignored, a limit on file size is reported as a full disk is.
    result = subprocess.run(
        [_GCC, *arguments], capture_output=True, env=os.environ | settings, restore_signals=False
    )
    if result.returncode:
        said = result.stderr.decode(errors="replace").strip()
        for number in NO_ROOM:
            if os.strerror(number) in said:
                raise OSError(number, os.strerror(number))
        raise ToolError(said)
    return result.stdout


@functools.cache
def compiler_version() -> str:
    if not Path(os.fsdecode(_gcc("-print-file-name=nano.specs").strip())).is_absolute():
        raise InputError(f"{_GCC} lacks its C library, newlib; {_INSTALL}")
    return _gcc("--version").decode().splitlines()[0]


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


def _preprocess(source: Path, flags: tuple[str, ...]) -> bytes:
    """A generated header counts by what the source uses of it, and not by where it is kept."""
    text = source.read_bytes() if source.suffix == ".s" else _gcc(*flags, "-E", source)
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


def _digest(source: Path, flags: tuple[str, ...]) -> bytes:
    """Preprocessing is most of the time that a cached build takes, so ours is cached too."""
    if not _is_ours(source, flags):
        return _preprocess(source, flags)
    key = [compiler_version(), _last_change(), source, flags]
    entry = _cached("digest", key, lambda path: path.write_bytes(_preprocess(source, flags)))
    return entry.read_bytes()


def _made(name: str, inputs: Sequence[str | Path], make: Callable[[], Path]) -> Path:
    """Where there is a compiler it makes everything, so no image mixes two compilers' code."""
    if prebuilding:
        write_whole(prebuilt_file(inputs, cache_folder()), make().read_bytes())
    elif shutil.which(_GCC) is None and (file := prebuilt_file(inputs, cache_folder())).exists():
        return store(name, file.read_bytes())
    return make()


def compile_source(source: Path, flags: tuple[str, ...]) -> Path:
    name = f"{source.stem}.o"
    options = [flag for flag in flags if not flag.startswith("-I")]

    def make() -> Path:
        key = [compiler_version(), options, _digest(source, flags)]
        return _cached(name, key, lambda path: _gcc(*flags, "-c", source, output=path))

    return _made(name, [source, *flags], make)


def link(name: str, objects: Sequence[Path], script: Path, flags: tuple[str, ...]) -> Path:
    # All of a library is offered, or its handlers would lose to the runtime's weak ones.
    inputs = ("-Wl,--whole-archive", *map(str, objects), "-Wl,--no-whole-archive")
    options = (*flags, "-nostartfiles", "-Wl,--gc-sections,--no-warn-rwx-segments,-n")
    file = f"{name}.elf"

    def make() -> Path:
        key = [compiler_version(), options, *objects, script]
        return _cached(file, key, lambda path: _gcc("-T", script, *inputs, *options, output=path))

    return _made(file, [script, *objects, *options], make)
