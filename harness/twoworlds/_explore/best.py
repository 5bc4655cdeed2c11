"""A layout as a system file that stands by itself in another folder."""

import os
from pathlib import Path
from typing import Any

import tomlkit

from twoworlds._document import stock
from twoworlds._system import System, build

_BOARD = "best-board.toml"


def files_of(system: System, folder: Path) -> dict[str, bytes]:
    """best.toml, its linker scripts, and its board unless that is a stock one."""
    files = {path.name: path.read_bytes() for path in build(system).linker_scripts.values()}
    board = system.board._document
    names = [name for name, path in stock("board").items() if path.absolute() == board.path]
    if board.settings or not names:
        files[_BOARD] = board.edited_text().encode()

    def moved(path: str) -> str:
        return os.path.relpath((system._document.path.parent / path).resolve(), folder.resolve())

    settings: dict[str, object] = {"board": _BOARD if _BOARD in files else names[0]}
    for name, partition in system._file.partitions.items():
        for key in ("sources", "include_folders"):
            if paths := getattr(partition, key):
                settings[f"partitions.{name}.{key}"] = [moved(path) for path in paths]
    if keys := getattr(getattr(system._file, "boot", None), "keys", None):
        settings["boot.keys"] = {key: moved(path) for key, path in keys}

    document = system._document.with_settings(settings)
    inline = {path: _inline(value) for path, value in document.settings.items()}
    text = document.with_settings(inline).edited_text()
    notice = (
        "# The layout is the one that `twoworlds explore` ranked first, whatever follows says.\n"
    )
    return files | {"best.toml": (notice + text.removeprefix(notice)).encode()}


def _inline(value: Any) -> object:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update(value)
    return table
