"""Memory as a debugger sees it: past every filter and permission, and in no time."""

from collections.abc import Iterator

from twoworlds._architecture import PHYSICAL_END
from twoworlds._core import Platform
from twoworlds._errors import InputError

_PAGE = 4096
_PIECE = 1 << 20  # so that an absurd length fails before its bytes are allocated


class Memory:
    """At physical addresses, or at virtual ones of so many `bits`, as `core` now maps them."""

    def __init__(self, platform: Platform, core: int | None = None, bits: int = 32) -> None:
        self._platform = platform
        self._core = core
        self._end = PHYSICAL_END if core is None else 1 << bits

    def read(self, address: int, length: int) -> bytes:
        failure = f"the board cannot read {length} bytes at {address:#010x}"
        parts = []
        for physical, size in self._pieces(address, length, failure):
            part = self._private(physical, size) or self._platform.read(physical, size)
            if part is None:
                raise InputError(failure)
            parts.append(part)
        return b"".join(parts)

    def write(self, address: int, content: bytes) -> None:
        failure = f"the board has no memory for {len(content)} bytes at {address:#010x}"
        done = 0
        for physical, size in list(self._pieces(address, len(content), failure)):
            if not self._platform.write(physical, content[done : done + size]):
                raise InputError(failure)
            done += size

    def _pieces(self, address: int, length: int, failure: str) -> Iterator[tuple[int, int]]:
        """Physical addresses, with lengths."""
        end = address + length
        if not (0 <= address < self._end and address <= end <= self._end):
            raise InputError(failure)
        if self._core is None:
            yield from ((at, min(end - at, _PIECE)) for at in range(address, end, _PIECE))
            return
        while address < end:
            physical = self._platform.physical(self._core, address)
            if physical is None:
                raise InputError(f"CPU{self._core} has no translation for {address:#010x} now")
            size = min(end - address, _PAGE - address % _PAGE)
            yield physical, size
            address += size

    def _private(self, address: int, length: int) -> bytes | None:
        """Such as a Cortex-M33's system control space."""
        if self._core is None:
            return None
        content = b""
        for at in range(address & ~3, address + length, 4):
            word = self._platform.private_word(self._core, at)
            if word is None:
                return None
            content += word.to_bytes(4, "little")
        return content[address % 4 :][:length]
