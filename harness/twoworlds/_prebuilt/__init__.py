"""What the cross compiler made when the wheel was built, for machines that have none.

Each file is named by all that went into it, but not by where the package and the cache are. So
whatever a user has edited is not found here.
"""

import functools
import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from twoworlds._document import PACKAGE

PREBUILT = PACKAGE / "prebuilt"
SOURCES = (PACKAGE / "firmware", PACKAGE / "freertos", PACKAGE / "labs" / "runtime")


def hash_of_tree(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        # pip compiles any Python file that it installs.
        if path.suffix != ".pyc":
            digest.update(path.relative_to(folder).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


@functools.cache
def _hash_of_sources() -> str:
    return "".join(map(hash_of_tree, SOURCES))


def prebuilt_file(inputs: Iterable[str | Path], cache: Path) -> Path:
    """`inputs` are flags and paths. Those of the cache count by what they hold."""
    entries = re.compile(re.escape(os.fsencode(cache)) + rb"/[0-9a-f]{32}")

    def digest(text: bytes) -> bytes:
        text = entries.sub(digest_entry, text).replace(os.fsencode(PACKAGE), b"")
        return hashlib.sha256(text).digest()

    def digest_entry(entry: re.Match[bytes]) -> bytes:
        """Generated sources name other entries. A path in a binary is only a label."""
        whole = hashlib.sha256()
        for path in sorted(Path(os.fsdecode(entry[0])).glob("[!.]*")):
            content = path.read_bytes()
            whole.update(content if path.suffix in (".o", ".bin") else digest(content))
        return whole.digest()

    return PREBUILT / digest(b"\0".join(map(os.fsencode, (_hash_of_sources(), *inputs)))).hex()[:32]
