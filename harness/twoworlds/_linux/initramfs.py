"""A root file system of BusyBox, which runs a script and then starts a shell on the console."""

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from twoworlds._linux.debian import busybox
from twoworlds._linux.tools import GUEST, Target, cached, run

_FLAGS = ("-O2", "-static", "-s")


def program(target: Target, source: Path, *flags: str) -> Path:
    """A static program, named after its C file. Any further C files are among the flags."""

    def build(folder: Path) -> None:
        run(target.gcc, *_FLAGS, *flags, source, "-lm", "-o", folder / source.stem)

    version = target.compiler_version()
    text = run(target.gcc, *_FLAGS, *flags, "-E", "-P", source)
    return cached("program", [version, source.name, text, _FLAGS, flags], build) / source.stem


def initramfs(
    target: Target,
    script: str = "",
    programs: Sequence[Path] = (),
    files: Mapping[str, Path] | None = None,
) -> Path:
    """An uncompressed archive: inflating it would take a guest longer than reading it.

    `files` go by their paths in it.
    """
    others = sorted((files or {}).items())
    target.require_tools()
    package = busybox(target.debian)

    def pack(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch) / "root"
            for name in ("bin", "dev", "proc", "sys", "tmp"):
                (root / name).mkdir(parents=True)
            shutil.copy(GUEST / "init", root)
            (root / "script").write_text(script)
            for file in (package.unpack(Path(scratch) / "package") / "bin/busybox", *programs):
                shutil.copy(file, root / "bin")
            for place, file in others:
                (root / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, root / place)
            (folder / "initramfs.cpio").write_bytes(_archive(root))

    inputs = [package.identity(), GUEST / "init", script, *programs]
    inputs += [item for pair in others for item in pair]
    return cached("initramfs", inputs, pack) / "initramfs.cpio"


def _archive(root: Path) -> bytes:
    paths = sorted(root.rglob("*"))
    for path in paths:
        path.chmod(0o755)
        os.utime(path, (0, 0))
    names = "\n".join(str(path.relative_to(root)) for path in paths).encode()
    options = ("--create", "--format=newc", "--owner=0:0", "--reproducible")
    return run("cpio", *options, cwd=root, stdin=names)
