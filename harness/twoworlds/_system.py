from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from twoworlds import _tzm, _urtz
from twoworlds._board import Board, validate_board
from twoworlds._board_musca_a import MuscaFile
from twoworlds._board_zynq7000 import ZynqFile
from twoworlds._document import Document, Settings
from twoworlds._errors import InputError
from twoworlds._firmware import Firmware
from twoworlds._layout import Layout

if TYPE_CHECKING:
    import pandas as pd

Design = _tzm.Design | _urtz.Design

# By the hypervisor's kind, or else by the board's.
_DESIGNS: dict[str, type[Design]] = {
    "tzm": _tzm.Design,
    "musca-a": _tzm.Design,
    "urtzvisor": _urtz.Design,
    "rtzvisor": _urtz.Design,
    "zynq7000": _urtz.Design,
}


@dataclass(frozen=True)
class System:
    """A validated system file, with its board. Get one from `load_system`."""

    board: Board = field(repr=False)
    _document: Document
    _design: Design = field(repr=False)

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

    @property
    def _file(self) -> _tzm.SystemFile | _urtz.SystemFile:
        return self._design.file

    @property
    def _layout(self) -> Layout:
        return self._design.layout


def load_system(
    system: str | Path, settings: Settings | None = None, board: Board | None = None
) -> System:
    """A stock system by its name, or a system file. `board` replaces the one that it names."""
    return _validate(Document.open(system, "system"), board, settings or {})


def build(system: System) -> Firmware:
    """Compiles what is not in the cache yet."""
    if isinstance(system._design, _tzm.Design):
        return _tzm.build(system._document, system._design)
    return _urtz.build(system._document, system._design)


def _design_for(document: Document) -> type[Design]:
    """If the file is too broken to tell, either schema will say what is wrong with it."""
    values = document.values()
    hypervisor = values.get("hypervisor")
    kind = str(hypervisor.get("kind") if isinstance(hypervisor, dict) else hypervisor)
    if kind not in _DESIGNS:
        with suppress(InputError):
            board = Document.open(str(values.get("board")), "board", document.path.parent)
            kind = str(board.values().get("board"))
    return _DESIGNS.get(kind, _tzm.Design)


def _validate(document: Document, board: Board | None, settings: Settings) -> System:
    board_keys = (MuscaFile.model_fields.keys() | ZynqFile.model_fields.keys()) - {"board"}
    of_board = {path: value for path, value in settings.items() if path.split(".")[0] in board_keys}
    document = document.with_settings({p: v for p, v in settings.items() if p not in of_board})
    kind = _design_for(document)
    named = kind.read(document).board
    if board is None or "board" in settings:
        board = validate_board(Document.open(named, "board", document.path.parent))
    board = board.with_settings(of_board)
    design = kind.of(document, board)
    for name, partition in design.file.partitions.items():
        for source in partition.sources:
            if not (document.path.parent / source).is_file():
                raise document.error(f"partitions.{name}.sources", f"there is no file {source}")
    return System(board, document, design)
