"""The symbols of all the images in a machine."""

import bisect
import functools
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from twoworlds._core import demangle
from twoworlds._errors import InputError, suggest
from twoworlds._images import Image, Symbol, read_image


@dataclass(frozen=True)
class Located:
    image: str
    symbol: Symbol  # at the address where it runs
    physical: int

    @property
    def name(self) -> str:
        """As in the source."""
        return demangle(self.symbol.name).replace("(anonymous namespace)::", "").split("(")[0]

    @property
    def end(self) -> int:
        """A label in assembly language has no size, and may reach to the end of its section."""
        symbol = self.symbol
        return symbol.address + symbol.size if symbol.size else symbol.code_end or symbol.address


@dataclass
class Symbols:
    images: Mapping[str, Image | Path]
    # How far an image lies from where it runs. Only Secure tasks are moved so.
    relocations: Mapping[str, int] = field(default_factory=dict)

    @functools.cached_property
    def _all(self) -> list[Located]:
        return [
            Located(name, symbol, symbol.address + self.relocations.get(name, 0))
            for name, image in self.images.items()
            for symbol in (read_image(image) if isinstance(image, Path) else image).symbols()
        ]

    @functools.cached_property
    def _functions(self) -> dict[str, list[Located]]:
        """Of each image, by address."""
        functions: dict[str, list[Located]] = {}
        for found in sorted(self._all, key=lambda found: (found.symbol.address, found.symbol.size)):
            if found.symbol.address < (found.symbol.code_end or 0):
                functions.setdefault(found.image, []).append(found)
        return functions

    def boundaries(self) -> list[int]:
        """Where a function starts or ends."""
        functions = [found for image in self._functions.values() for found in image]
        return sorted({edge % (1 << 32) for f in functions for edge in (f.symbol.address, f.end)})

    def find(self, name: str, image: str | None = None) -> Located:
        if image is not None and image not in self.images:
            raise InputError(f"unknown image {image!r}; {suggest(image, self.images)}")
        named = [
            found
            for found in self._all
            if name in (found.symbol.name, found.name) and image in (None, found.image)
        ]
        # A definition wins over another image's import of it, as of a Secure gateway.
        named.sort(key=lambda found: (found.symbol.code_end is not None, found.symbol.size))
        matches = {found.physical: found for found in named}
        if len(matches) != 1:
            raise InputError(f"the images define {name!r} at {len(matches)} addresses, not one")
        return matches.popitem()[1]

    def function_at(self, pc: int, secure: bool, physical: int | None = None) -> Located | None:
        """Secure tasks all run at the addresses of a guest, so there it needs `physical`."""
        matches = []
        for image, functions in self._functions.items():
            index = bisect.bisect_right(functions, pc, key=lambda found: found.symbol.address)
            if (
                index
                and pc < functions[index - 1].end
                and (secure or not self.relocations.get(image))
            ):
                matches.append(functions[index - 1])
        if len(matches) > 1 and physical is not None:
            matches = [m for m in matches if m.physical - m.symbol.address == physical - pc]
        return matches[0] if len({m.symbol.name for m in matches}) == 1 else None
