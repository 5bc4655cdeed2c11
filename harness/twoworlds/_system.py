from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from twoworlds import _nizza, _tkvm, _tzm, _urtz
from twoworlds._board import Board, validate_board
from twoworlds._board_file import BoardFile
from twoworlds._board_juno import JunoFile
from twoworlds._board_musca_a import MuscaFile
from twoworlds._board_zynq7000 import Boot, ZynqFile
from twoworlds._display import frames
from twoworlds._document import Document, Problems, Settings
from twoworlds._errors import InputError, suggest
from twoworlds._firmware import Firmware
from twoworlds._layout import Layout
from twoworlds._marks import Mark
from twoworlds._system_file import IMMOVABLE, check_files, is_image
from twoworlds._units import format_size

if TYPE_CHECKING:
    import pandas as pd

Design = _tzm.Design | _urtz.Design | _nizza.Design | _tkvm.Design

# By the hypervisor's kind, or else by the board's.
_DESIGNS: dict[str, type[Design]] = {
    "tzm": _tzm.Design,
    "musca-a": _tzm.Design,
    "urtzvisor": _urtz.Design,
    "rtzvisor": _urtz.Design,
    "nizza": _nizza.Design,
    "zynq7000": _urtz.Design,
    "tkvm": _tkvm.Design,
    "juno": _tkvm.Design,
}
_BOARDS: dict[type[Design], type[BoardFile]] = {
    _tzm.Design: MuscaFile,
    _urtz.Design: ZynqFile,
    _nizza.Design: ZynqFile,
    _tkvm.Design: JunoFile,
}


@dataclass(frozen=True, repr=False)
class System:
    """A validated system file, with its board. Get one from `load_system`."""

    board: Board = field(repr=False)
    _document: Document
    _design: Design = field(repr=False)
    _given_board: Board = field(repr=False)  # before the file's own `core_clock`

    def with_settings(self, settings: Settings) -> "System":
        """A copy with other values for keys of the system or its board. None removes a key."""
        return _validate(self._document, self._given_board, settings)

    def memory_map(self) -> "pd.DataFrame":
        import pandas as pd

        rows = [
            (r.owner, r.part, "secure" if r.secure else "non-secure", r.memory, r.address, r.size)
            for r in sorted(self._layout.values(), key=lambda r: (r.memory, r.offset))
        ]
        return pd.DataFrame(rows, columns=["owner", "part", "world", "memory", "address", "size"])

    def __repr__(self) -> str:
        return f"<System: {self._title()}, with {', '.join(self._file.partitions)}>"

    def _repr_html_(self) -> str:
        regions = self.memory_map()
        regions["address"] = regions["address"].map("{:#010x}".format)
        regions["size"] = regions["size"].map(format_size)
        return frames({f"System {self._title()}": regions}, longest=None)

    def _title(self) -> str:
        return f"{self._document.path.stem} on {self.board._file.board}"

    @property
    def _file(self) -> _tzm.SystemFile | _urtz.SystemFile | _nizza.SystemFile | _tkvm.SystemFile:
        return self._design.file

    @property
    def _marks(self) -> dict[str, tuple[str, Mark]]:
        """By name, each with its partition. One that never starts has nothing to measure."""
        return {
            name: (owner, mark)
            for owner, partition in self._file.partitions.items()
            if getattr(partition, "start", True)
            for name, mark in partition.marks.items()
        }

    @property
    def _layout(self) -> Layout:
        return self._design.layout


def load_system(
    system: str | Path, settings: Settings | None = None, board: Board | None = None
) -> System:
    """A stock system by its name, or a system file. `board` replaces the one that it names."""
    if is_image(system):
        raise InputError(f"{system}: this is {IMMOVABLE}")
    return _validate(Document.open(system, "system"), board, settings or {})


def build(system: System) -> Firmware:
    """Compiles what is not in the cache yet."""
    return replace(_build(system), regions=tuple(system._layout.values()))


def _build(system: System) -> Firmware:
    if isinstance(system._design, _tzm.Design):
        return _tzm.build(system._document, system._design)
    if isinstance(system._design, _nizza.Design):
        return _nizza.build(system._document, system._design)
    if isinstance(system._design, _tkvm.Design):
        return _tkvm.build(system._document, system._design, system.board)
    firmware = _urtz.build(system._document, system._design)
    if boot := system._design.file.boot:
        from twoworlds._urtz.secure_boot import secure  # its libraries are slow to import

        return secure(firmware, system._document, system._design, boot, system.board)
    return firmware


def _design_for(document: Document) -> type[Design]:
    """If the file is too broken to tell, either schema will say what is wrong with it."""
    values = document.values()
    hypervisor = values.get("hypervisor")
    named = hypervisor.get("kind") if isinstance(hypervisor, dict) else hypervisor
    kind = str(named)
    if kind not in _DESIGNS:
        with suppress(InputError):
            board = Document.open(str(values.get("board")), "board", document.path.parent)
            kind = str(board.values().get("board"))
        if kind == "zynq7000" and named is not None:  # its hypervisors' keys differ
            place = "hypervisor.kind" if isinstance(hypervisor, dict) else "hypervisor"
            cause = f"it must be 'nizza', 'urtzvisor' or 'rtzvisor', not {named!r}"
            raise document.error(place, cause)
    return _DESIGNS.get(kind, _tzm.Design)


def _is_of_board(path: str) -> bool:
    table, key, *_ = *path.split("."), ""
    if table == "boot":  # both files have one
        return key in Boot.model_fields
    return table != "board" and any(table in file.model_fields for file in _BOARDS.values())


def _validate(document: Document, board: Board | None, settings: Settings) -> System:
    of_board = {path: value for path, value in settings.items() if _is_of_board(path)}
    document = document.with_settings({p: v for p, v in settings.items() if p not in of_board})
    kind = _design_for(document)
    named = kind.read(document).board
    if board is None or "board" in settings:
        try:
            of_its_own = Document.open(named, "board", document.path.parent)
        except InputError as error:
            raise document.error("board", str(error)) from None
        board = validate_board(of_its_own)
        replace(board, _document=document)._file_of(_BOARDS[kind])  # blames the system file
    board = given = board.with_settings(of_board)
    if kind is _nizza.Design:
        board = _nizza.Design.clocked(document, board)
    design = kind.of(document, board)
    document.refuse(check_files(design.file.partitions, document.path.parent))
    document.refuse(_check_marks(design))
    return System(board, document, design, given)


def _check_marks(design: Design) -> Problems:
    owners: dict[str, str] = {}
    for owner, partition in design.file.partitions.items():
        for name, mark in partition.marks.items():
            place = f"partitions.{owner}.marks.{name}"
            if owners.setdefault(name, owner) != owner:
                yield place, f"{owners[name]} already has a mark of this name"
            if mark.interrupt is None:
                continue
            known = design.interrupts(owner)
            if mark.interrupt not in known:
                hint = suggest(mark.interrupt, known) if known else "it has none"
                yield f"{place}.interrupt", f"{owner} has no such interrupt; {hint}"
            elif not mark.handler and not known[mark.interrupt].handler:
                yield place, "it needs a `handler`: the function that the program attaches"
