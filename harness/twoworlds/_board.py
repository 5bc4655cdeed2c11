"""Boards: every parameter of the hardware."""

import fnmatch
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from twoworlds._board_file import BoardFile
from twoworlds._board_juno import JunoFile
from twoworlds._board_musca_a import MuscaFile
from twoworlds._board_zynq7000 import ZynqFile
from twoworlds._display import table
from twoworlds._document import Document, Settings
from twoworlds._header import write_header

File = TypeVar("File", bound=BoardFile)

_SCHEMAS: dict[str, type[BoardFile]] = {
    "musca-a": MuscaFile,
    "zynq7000": ZynqFile,
    "juno": JunoFile,
}


def _flatten(value: object, path: str = "") -> Iterator[tuple[str, int | str]]:
    if isinstance(value, list):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flatten(inner, f"{path}.{key}" if path else str(key))
    elif isinstance(value, int | str):
        yield path, value if isinstance(value, str) else int(value)


@dataclass(frozen=True, repr=False)
class Board:
    """A validated board file. Get one from `load_board`."""

    _document: Document
    _file: BoardFile

    def with_settings(self, settings: Settings) -> "Board":
        """A copy with other parameters, such as {"memories.qspi.port": "qspi"}."""
        return validate_board(self._document.with_settings(settings)) if settings else self

    def parameters(self) -> dict[str, int | str]:
        """Every parameter by its dotted name, in bytes, hertz and cycles."""
        return dict(_flatten(self._file.parameters()))

    def provenance(self, parameter: str) -> str | None:
        """Whether a parameter is "fitted", "assumed" or "sourced"."""
        for kind in ("fitted", "assumed", "sourced"):
            if any(fnmatch.fnmatch(parameter, pattern) for pattern in getattr(self._file, kind)):
                return kind
        return None

    def save_header(self, file: str | Path) -> None:
        """For a C++ `VirtualBoard`. NAME.h defines the variable NAME."""
        write_header(self._for_platform(), Path(file))

    def __repr__(self) -> str:
        return f"<Board: {self._document.path.stem}>"

    def _repr_html_(self) -> str:
        rows = [(name, value, self.provenance(name) or "") for name, value in self._shown()]
        return table(f"Board {self._document.path.stem}", rows)

    def _shown(self) -> Iterator[tuple[str, str]]:
        """What its user changed, and its clocks and memories."""
        for name, value in self.parameters().items():
            if name in self._document.settings or name.startswith(("clocks.", "memories.")):
                yield name, f"{value:#x}" if name.endswith((".base", ".size")) else str(value)

    def _for_platform(self) -> dict[str, int | str]:
        return dict(_flatten(self._file.for_platform()))

    def _file_of(self, schema: type[File]) -> File:
        """For what suits one kind of board only."""
        if not isinstance(self._file, schema):
            wanted = next(name for name, other in _SCHEMAS.items() if other is schema)
            raise self._document.error(
                "board", f"this is a {self._file.board}, and what is to run on it needs a {wanted}"
            )
        return self._file


def load_board(board: str | Path = "musca-a", settings: Settings | None = None) -> Board:
    """A stock board by its name, or a board file."""
    return validate_board(Document.open(board, "board").with_settings(settings or {}))


def validate_board(document: Document) -> Board:
    file = document.validate(document.choose("board", _SCHEMAS))
    document.refuse(file.problems())
    return Board(document, file)
