from pathlib import Path

from twoworlds._document import PACKAGE
from twoworlds._errors import InputError, suggest
from twoworlds._output import write_whole

_STARTER = PACKAGE / "starter"


def new(folder: str | Path, board: str = "musca-a") -> Path:
    """Writes a working example, and returns its system file. It replaces no file."""
    systems = {path.stem: path for path in _STARTER.glob("*.toml")}
    if board not in systems:
        raise InputError(f"there is no example for {board!r}; {suggest(board, systems)}")
    system = Path(folder, "system.toml")
    copies = {system: systems[board]} | {Path(folder, p.name): p for p in _STARTER.glob("*.[ch]")}
    for copy in copies:
        if copy.exists():
            raise InputError(f"{copy} already exists")
    for copy, original in copies.items():
        write_whole(copy, original.read_bytes())
    return system
