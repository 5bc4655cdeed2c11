"""Boards: every parameter of the hardware."""

import fnmatch
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from twoworlds._board_file import BoardFile, Port, problems
from twoworlds._document import Document, Settings


def _flatten(value: object, path: str = "") -> Iterator[tuple[str, int | str]]:
    if isinstance(value, list):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flatten(inner, f"{path}.{key}" if path else str(key))
    elif isinstance(value, int | str):
        yield path, value if isinstance(value, str) else int(value)


@dataclass(frozen=True)
class Board:
    """A validated board file. Get one from `load_board`."""

    _document: Document
    _file: BoardFile

    def with_settings(self, settings: Settings) -> "Board":
        """A copy with other parameters, such as {"memories.qspi.port": "qspi"}."""
        return validate_board(self._document.with_settings(settings)) if settings else self

    def parameters(self) -> dict[str, int | str]:
        """Every parameter by its dotted name, in bytes, hertz and cycles."""
        values = self._file.model_dump(exclude={"fitted", "assumed", "sourced"})
        for user in [*values["memories"].values(), *values["buses"].values()]:
            values["ports"].setdefault(user["port"], Port().model_dump())
        for name, device in self._file.devices.items():
            values["devices"][name]["aliased"] = len(device.bases) > 1
        return dict(_flatten(values))

    def provenance(self, parameter: str) -> str | None:
        """Whether a parameter is "fitted", "assumed" or "sourced"."""
        for kind in ("fitted", "assumed", "sourced"):
            if any(fnmatch.fnmatch(parameter, pattern) for pattern in getattr(self._file, kind)):
                return kind
        return None

    def _for_platform(self) -> dict[str, int | str]:
        """To the platform, each MPC is also a device on the bus."""
        values = self.parameters()
        for name, memory in self._file.memories.items():
            if memory.mpc:
                device = self._file.mpc_as_device(memory.mpc)
                entry = device.model_dump() | {"aliased": len(device.bases) > 1}
                values.update(_flatten(entry, f"devices.{name}_mpc"))
        return values


def load_board(board: str | Path = "musca-a", settings: Settings | None = None) -> Board:
    """A stock board by its name, or a board file."""
    return validate_board(Document.open(board, "board").with_settings(settings or {}))


def validate_board(document: Document) -> Board:
    file = document.validate(BoardFile)
    document.refuse(problems(file))
    return Board(document, file)
