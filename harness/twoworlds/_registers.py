"""The registers of a core or a device, in the order in which a person looks for them."""

import re
from collections.abc import Mapping
from typing import Literal

from twoworlds._architecture import Chip
from twoworlds._core import Platform
from twoworlds._display import table
from twoworlds._errors import InputError, suggest

World = Literal["secure", "non-secure"]

_SUFFIXES = {"secure": "_s", "non-secure": "_ns"}
_COLUMNS = {32: 4, 64: 3}  # by the bits of a register


class Registers(dict[str, int]):
    """A dict that shows its values in hexadecimal."""

    def __init__(self, title: str, values: Mapping[str, int], bits: int = 32) -> None:
        super().__init__(values)
        self._title = title
        self._bits = bits

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        lines = ("  ".join(f"{n:>{width}} {v}" for n, v in row) for row in self._rows())
        return "\n".join([self._title, *lines])

    def _repr_html_(self) -> str:
        rows = ([text for pair in row for text in pair] for row in self._rows())
        return table(self._title, rows)

    def _rows(self) -> list[list[tuple[str, str]]]:
        items = [(name, f"{value:#0{2 + self._bits // 4}x}") for name, value in self.items()]
        columns = _COLUMNS[self._bits]
        return [items[first : first + columns] for first in range(0, len(items), columns)]


def read_registers(platform: Platform, chip: Chip, unit: str, world: World | None) -> Registers:
    if world is not None and world not in _SUFFIXES:
        raise InputError(f"unknown world {world!r}; {suggest(world, _SUFFIXES)}")
    cores, architecture = chip.core_names, chip.architecture
    if unit in cores:
        values = platform.core_registers(cores.index(unit))
        first = (*architecture.general, architecture.status, "secure", "el")
        values = {name: values[name] for name in sorted(values, key=lambda n: _rank(n, first))}
        if world is None:
            return Registers(unit, values, architecture.bits)
        own = _SUFFIXES[world]
        bank = {name.removesuffix(own): v for name, v in values.items() if name.endswith(own)}
        if not bank:
            raise InputError(f"{unit} has no register for each world; its monitor swaps them")
        return Registers(f"{unit}, the {world.capitalize()} bank", bank)
    devices = platform.devices()
    if unit not in devices:
        raise InputError(f"unknown core or device {unit!r}; {suggest(unit, [*cores, *devices])}")
    if world is not None:
        raise InputError(f"{unit} is a device, and only a core's registers are read by world")
    return Registers(unit, platform.device_registers(unit))


def _rank(name: str, first: tuple[str, ...]) -> tuple[int, str]:
    padded = re.sub(r"\d+", lambda number: number[0].zfill(2), name)
    return first.index(name) if name in first else len(first), padded
