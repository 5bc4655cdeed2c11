"""The symbols of all the images in a machine."""

import bisect
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from twoworlds._architecture import PHYSICAL_END
from twoworlds._core import demangle
from twoworlds._errors import InputError, suggest
from twoworlds._images import Image, Symbol, read_image

_PAGE = 4096
_COMPARED = 32  # bytes of code, to tell which image is in memory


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
    # How far an image lies from where it runs.
    relocations: Mapping[str, int] = field(default_factory=dict)
    read: Callable[[int, int], bytes | None] = lambda address, length: None  # physical memory

    @functools.cached_property
    def loaded(self) -> dict[str, Image]:
        return {n: read_image(i) if isinstance(i, Path) else i for n, i in self.images.items()}

    @functools.cached_property
    def _all(self) -> list[Located]:
        return [
            Located(name, symbol, self._physical(name, symbol.address))
            for name, image in self.loaded.items()
            for symbol in image.symbols()
        ]

    def _physical(self, image: str, address: int) -> int:
        moved = self.relocations.get(image)
        return (address + moved) % (1 << 64) if moved else self.loaded[image].physical(address)

    def is_task(self, image: str) -> bool:
        """Whether it runs at addresses that are physically another's, as Secure tasks do."""
        moved = self.relocations.get(image)
        return bool(moved) and all(span[0] < PHYSICAL_END for span in self.loaded[image].spans)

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
        return sorted({edge % (1 << 64) for f in functions for edge in (f.symbol.address, f.end)})

    def kernels(self) -> list[tuple[int, int, int]]:
        """Of code in one piece above 4 GiB: its physical start, its length and its address."""
        return [
            (first.physical, (last.end - first.symbol.address) % (1 << 64), first.symbol.address)
            for first, last in ((some[0], some[-1]) for some in self._functions.values())
            if first.physical < PHYSICAL_END <= first.symbol.address
            and last.physical - first.physical == last.symbol.address - first.symbol.address
        ]

    def find(self, name: str, image: str | None = None) -> Located:
        if image is not None and image not in self.images:
            raise InputError(f"unknown image {image!r}; {suggest(image, self.images)}")
        named = [
            found
            for found in self._all
            if image in (None, found.image) and name in (found.symbol.name, found.name)
        ]
        # A definition wins over another image's import of it, as of a Secure gateway.
        named.sort(key=lambda found: (found.symbol.code_end is not None, found.symbol.size))
        matches = {found.physical: found for found in named}
        if len(matches) != 1:
            raise InputError(f"the images define {name!r} at {len(matches)} addresses, not one")
        return matches.popitem()[1]

    def function_at(self, pc: int, secure: bool, physical: int | None = None) -> Located | None:
        """Where several images run at one address, it needs `physical` to choose."""
        matches = self._candidates(pc, secure, physical)
        return matches[0] if len({m.symbol.name for m in matches}) == 1 else None

    def function_running(self, pc: int, secure: bool, physical: int | None) -> Located | None:
        """Also a kernel's at an address that it is not linked for: in EL2, or with its MMU off."""
        found = self.function_at(pc, secure, physical)
        if found is None and physical is not None:
            for start, length, linked in self.kernels():
                if 0 <= physical - start < length:
                    return self.function_at(linked + physical - start, secure, physical)
        return found

    def is_entry(self, function: Located, pc: int, secure: bool, physical: int | None) -> bool:
        """Whether a core is at this function's start, and not in another image at that address."""
        return pc == function.symbol.address and any(
            match.image == function.image for match in self._candidates(pc, secure, physical)
        )

    def _candidates(self, pc: int, secure: bool, physical: int | None) -> list[Located]:
        matches = []
        for functions in self._functions.values():
            index = bisect.bisect_right(functions, pc, key=lambda found: found.symbol.address)
            if index and pc < functions[index - 1].end:
                matches.append(functions[index - 1])
        if physical is None:
            return [m for m in matches if secure or not self.is_task(m.image)]
        in_place = [m for m in matches if m.physical - m.symbol.address == physical - pc]
        if len(in_place) == 1:
            return in_place
        # One image has replaced another, or an operating system chose where this one lies.
        unsure = in_place or [m for m in matches if not self.relocations.get(m.image)]
        return [m for m in unsure if self._lies_at(m, pc, physical)] or in_place

    def _lies_at(self, function: Located, pc: int, physical: int) -> bool:
        length = min(_COMPARED, _PAGE - pc % _PAGE)
        code = self.loaded[function.image].bytes_at(pc, length)
        return bool(code) and physical < PHYSICAL_END and self.read(physical, len(code)) == code
