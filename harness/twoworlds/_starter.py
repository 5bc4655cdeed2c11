import os
from pathlib import Path

from twoworlds._document import PACKAGE, read_file
from twoworlds._errors import InputError, suggest
from twoworlds._output import write_together

_STARTER = PACKAGE / "starter"


def new(folder: str | Path, board: str = "musca-a") -> Path:
    """Writes a working example, and returns its system file. It replaces no file."""
    systems = {path.stem: path for path in _STARTER.glob("*.toml")}
    if board not in systems:
        raise InputError(f"there is no example for {board!r}; {suggest(board, systems)}")
    system = Path(folder, "system.toml")
    files = {path.name: path.read_bytes() for path in _STARTER.glob("*.[ch]")}
    files[system.name] = systems[board].read_bytes()
    for name, content in files.items():
        copy = Path(folder, name)
        # One that was killed may have left some of the sources.
        ours = copy != system and copy.is_file() and read_file(copy) == content
        if os.path.lexists(copy) and not ours:
            raise InputError(f"{copy} already exists")
    write_together(Path(folder), files)
    return system
