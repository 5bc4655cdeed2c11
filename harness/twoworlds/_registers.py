"""The registers of a core or a device, in the order in which a person looks for them."""

import re
from collections.abc import Mapping
from typing import Literal

from twoworlds._core import Platform
from twoworlds._display import table
from twoworlds._errors import InputError, suggest

World = Literal["secure", "non-secure"]

CORES = {"cpu0": 0, "cpu1": 1}
GENERAL = (*(f"r{n}" for n in range(13)), "sp", "lr", "pc")
_FIRST = (*GENERAL, "xpsr", "cpsr", "secure")
_SUFFIXES = {"secure": "_s", "non-secure": "_ns"}
_COLUMNS = 4


class Registers(dict[str, int]):
    """A dict that shows its values in hexadecimal."""

    def __init__(self, title: str, values: Mapping[str, int]) -> None:
        super().__init__(values)
        self._title = title

    def __repr__(self) -> str:
        width = max(map(len, self), default=0)
        lines = ("  ".join(f"{n:>{width}} {v:#010x}" for n, v in row) for row in self._rows())
        return "\n".join([self._title, *lines])

    def _repr_html_(self) -> str:
        rows = ([text for n, v in row for text in (n, f"{v:#010x}")] for row in self._rows())
        return table(self._title, rows)

    def _rows(self) -> list[list[tuple[str, int]]]:
        items = list(self.items())
        return [items[first : first + _COLUMNS] for first in range(0, len(items), _COLUMNS)]


def read_registers(platform: Platform, unit: str, world: World | None) -> Registers:
    if world is not None and world not in _SUFFIXES:
        raise InputError(f"unknown world {world!r}; {suggest(world, _SUFFIXES)}")
    if unit in CORES:
        values = platform.core_registers(CORES[unit])
        values = {name: values[name] for name in sorted(values, key=_rank)}
        if world is None:
            return Registers(unit, values)
        own = _SUFFIXES[world]
        bank = {name.removesuffix(own): v for name, v in values.items() if name.endswith(own)}
        return Registers(f"{unit}, the {world.capitalize()} bank", bank)
    devices = platform.devices()
    if unit not in devices:
        raise InputError(f"unknown core or device {unit!r}; {suggest(unit, [*CORES, *devices])}")
    if world is not None:
        raise InputError(f"{unit} is a device, and only a core's registers are read by world")
    return Registers(unit, platform.device_registers(unit))


def _rank(name: str) -> tuple[int, str]:
    padded = re.sub(r"\d+", lambda number: number[0].zfill(2), name)
    return _FIRST.index(name) if name in _FIRST else len(_FIRST), padded
