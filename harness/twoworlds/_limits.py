"""How much is taken in or written out. docs/limits.md lists these, and the rest."""

from twoworlds._errors import InputError
from twoworlds._units import format_size

LARGEST_IMAGE = 1 << 30  # also an object or a library
LARGEST_HEX = 64 << 20  # which takes far more memory to parse
LARGEST_TEXT = 1 << 20  # a system, a board or a key
LARGEST_TRACE = 2 << 30
MOST_MEMORIES = 64
MOST_POINTS = 10_000  # of a grid, or layouts to explore


def check_size(name: object, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name}: it has {size:,} bytes, and the limit is {format_size(limit)}")
