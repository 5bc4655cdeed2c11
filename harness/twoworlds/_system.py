from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from twoworlds._board import Board, validate_board
from twoworlds._board_musca_a import MuscaFile
from twoworlds._document import Document, Settings
from twoworlds._layout import Layout, lay_out
from twoworlds._system_file import SystemFile, problems

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class System:
    """A validated system file, with its board. Get one from `load_system`."""

    board: Board = field(repr=False)
    _document: Document
    _file: SystemFile = field(repr=False)
    _layout: Layout = field(repr=False)

    def with_settings(self, settings: Settings) -> "System":
        """A copy with other values for keys of the system or its board. None removes a key."""
        return _validate(self._document, self.board, settings)

    def memory_map(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [
            (r.owner, r.part, "secure" if r.secure else "non-secure", r.memory, r.address, r.size)
            for r in sorted(self._layout.values(), key=lambda r: (r.memory, r.offset))
        ]
        return pd.DataFrame(rows, columns=["owner", "part", "world", "memory", "address", "size"])


def load_system(
    system: str | Path, settings: Settings | None = None, board: Board | None = None
) -> System:
    """A stock system by its name, or a system file. `board` replaces the one that it names."""
    return _validate(Document.open(system, "system"), board, settings or {})


def _validate(document: Document, board: Board | None, settings: Settings) -> System:
    board_keys = MuscaFile.model_fields.keys() - {"board"}
    of_board = {path: value for path, value in settings.items() if path.split(".")[0] in board_keys}
    document = document.with_settings({p: v for p, v in settings.items() if p not in of_board})
    file = document.validate(SystemFile)
    if board is None or "board" in settings:
        board = validate_board(Document.open(file.board, "board", document.path.parent))
    board = board.with_settings(of_board)
    document.refuse(problems(file, board._file_of(MuscaFile)))
    for name, partition in file.partitions.items():
        for source in partition.sources:
            if not (document.path.parent / source).is_file():
                raise document.error(f"partitions.{name}.sources", f"there is no file {source}")
    return System(board, document, file, lay_out(document, file, board._file_of(MuscaFile)))
