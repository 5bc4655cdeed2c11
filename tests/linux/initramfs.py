"""A root file system of BusyBox, which starts a shell on the console."""

import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from build_cache import run
from debian_packages import busybox

_INIT = Path(__file__).with_name("guest") / "init"


def initramfs(architecture: str, programs: Iterable[Path] = ()) -> bytes:
    """An uncompressed archive: inflating it would take a guest longer than reading it."""
    with tempfile.TemporaryDirectory() as scratch:
        package, root = (
            busybox(architecture).unpack(Path(scratch) / "package"),
            Path(scratch) / "root",
        )
        for folder in ("bin", "dev", "proc", "sys", "tmp"):
            (root / folder).mkdir(parents=True)
        shutil.copy(_INIT, root)
        for program in (package / "bin/busybox", *programs):
            shutil.copy(program, root / "bin")
        paths = sorted(root.rglob("*"))
        for path in paths:
            path.chmod(0o755)
            os.utime(path, (0, 0))
        names = "\n".join(str(path.relative_to(root)) for path in paths).encode()
        return run(
            "cpio",
            "--create",
            "--format=newc",
            "--owner=0:0",
            "--reproducible",
            cwd=root,
            stdin=names,
        )
