"""Folders under build/ that are made once, and appear whole or not at all."""

import fcntl
import hashlib
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"


class BuildError(Exception):
    """A tool is missing or has failed."""


def run(*command: str | Path, cwd: Path | None = None, stdin: bytes = b"") -> bytes:
    try:
        result = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True)
    except FileNotFoundError:
        raise BuildError(
            f"{command[0]} is missing; `./twoworlds test --full tests/linux` installs it"
        ) from None
    if result.returncode:
        said = result.stderr.decode(errors="replace").splitlines()[-30:]
        raise BuildError("\n".join([f"{' '.join(map(str, command))} failed:", *said]))
    return result.stdout


def digest(inputs: Iterable[object]) -> str:
    """A file counts by its content, and anything else by its text."""
    parts = (
        item.read_bytes() if isinstance(item, Path) else repr(item).encode() for item in inputs
    )
    return hashlib.sha256(b"".join(hashlib.sha256(p).digest() for p in parts)).hexdigest()[:16]


def made_once(folder: Path, make: Callable[[Path], object]) -> Path:
    """Has `make` fill the folder unless it exists. Other processes that want it wait."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f".{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                partial = Path(scratch) / folder.name
                partial.mkdir()
                make(partial)
                partial.rename(folder)
    return folder
