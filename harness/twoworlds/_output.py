"""All that is written appears whole or not at all, whatever fills up or is killed.

A file is made in a hidden scratch folder beside its place, and then renamed.
"""

import errno
import fcntl
import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SCRATCH = ".twoworlds-partial-"
_ABANDONED = 60  # seconds. A younger one may be about to be locked.
_MANIFEST = "manifest.json"
_RESULTS_FORMAT = 1

_swept: set[Path] = set()


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """A failed write says nothing of its file, or names a scratch one."""
    try:
        yield
    except OSError as error:
        if error.filename and _SCRATCH not in str(error.filename):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """It is locked while in use, so that what a killed process left can be told, and removed."""
    folder.mkdir(parents=True, exist_ok=True)
    if folder not in _swept:
        _swept.add(folder)
        _sweep(folder)
    with (
        tempfile.TemporaryDirectory(None, _SCRATCH, folder, ignore_cleanup_errors=True) as scratch,
        _opened(Path(scratch)) as descriptor,
    ):
        with suppress(OSError):  # where there are no locks, nothing is swept
            fcntl.flock(descriptor, fcntl.LOCK_SH)
        yield Path(scratch)


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _sweep(folder: Path) -> None:
    for scratch in folder.glob(f"{_SCRATCH}*"):
        with suppress(OSError), _opened(scratch) as descriptor:
            if time.time() - os.fstat(descriptor).st_mtime > _ABANDONED:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(scratch)


def _is_stream(path: Path) -> bool:
    """A pipe, a device, or this process's own output: none may be replaced."""
    if not path.exists():
        return False
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return True
    return not path.is_file()


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Gives a file to append to, which becomes `path` if the block ends well."""
    with naming(path):
        if _is_stream(path):
            yield path
            return
        target = Path(os.path.realpath(path))
        with scratch_in(target.parent) as scratch:
            yield scratch / target.name
            (scratch / target.name).replace(target)


def write_whole(path: Path, content: bytes) -> None:
    with staged(path) as partial, partial.open("ab") as file:
        file.write(content)


def write_together(folder: Path, files: Mapping[str, bytes], secret: str | None = None) -> None:
    """None is replaced until all have been written. While the last is there, so are the others.

    Only its owner can read the one that is `secret`.
    """
    with naming(folder), scratch_in(folder) as scratch:
        for number, (name, content) in enumerate(files.items()):
            with naming(folder / name):
                (folder / name).parent.mkdir(exist_ok=True)
                (scratch / str(number)).touch(0o600 if name == secret else 0o666)
                (scratch / str(number)).write_bytes(content)
        (folder / [*files][-1]).unlink(missing_ok=True)
        for number, name in enumerate(files):
            with naming(folder / name):
                (scratch / str(number)).replace(folder / name)


def write_results(folder: Path, command: str, files: Mapping[str, bytes], **facts: object) -> None:
    """With a manifest, which is there only while they all are."""
    from importlib import metadata

    manifest = {
        "format": _RESULTS_FORMAT,
        "command": command,
        "twoworlds": metadata.version("twoworlds"),
        "files": {name: hashlib.sha256(content).hexdigest() for name, content in files.items()},
        **facts,
    }
    write_together(folder, {**files, _MANIFEST: json.dumps(manifest, indent=2).encode()})
