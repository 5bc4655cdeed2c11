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

from twoworlds._document import PACKAGE
from twoworlds._errors import InputError
from twoworlds._output import NO_ROOM, staged

_GCC = "arm-none-eabi-gcc"
CACHE_FORMAT = 1  # in each entry's name, so that releases can share the cache


class ToolError(Exception):
    """What the compiler or linker said."""


def _gcc(*arguments: str | Path, output: Path | None = None) -> bytes:
    if shutil.which(_GCC) is None:
        raise InputError(
            f"building firmware needs {_GCC}; on Debian: "
            "apt-get install gcc-arm-none-eabi libnewlib-arm-none-eabi"
        )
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


# Our own sources and the generated headers never change under a running process.
_preprocess_once = functools.cache(_preprocess)


def compile_source(source: Path, flags: tuple[str, ...]) -> Path:
    digest = (_preprocess_once if source.is_relative_to(PACKAGE) else _preprocess)(source, flags)
    options = [flag for flag in flags if not flag.startswith("-I")]
    return _cached(
        f"{source.stem}.o",
        [compiler_version(), options, digest],
        lambda path: _gcc(*flags, "-c", source, output=path),
    )


def link(name: str, objects: Sequence[Path], script: Path, flags: tuple[str, ...]) -> Path:
    # All of a library is offered, or its handlers would lose to the runtime's weak ones.
    inputs = ("-Wl,--whole-archive", *map(str, objects), "-Wl,--no-whole-archive")
    options = (*flags, "-nostartfiles", "-Wl,--gc-sections,--no-warn-rwx-segments,-n")
    return _cached(
        f"{name}.elf",
        [compiler_version(), options, *objects, script],
        lambda path: _gcc("-T", script, *inputs, *options, output=path),
    )
