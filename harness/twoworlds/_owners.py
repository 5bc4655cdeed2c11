"""Whose a physical address is."""

from collections.abc import Iterable
from pathlib import PurePath

from twoworlds._images import Image
from twoworlds._layout import Region

NOBODY = "(unknown)"


class Owners:
    """A system's partitions own their regions. Without a system, an image owns what it loads."""

    def __init__(self, ranges: Iterable[tuple[int, int, str]]) -> None:
        self._ranges = list(ranges)
        self.names = list(dict.fromkeys(name for _, _, name in self._ranges))

    @classmethod
    def of_regions(cls, regions: Iterable[Region]) -> "Owners":
        return cls((region.address, region.size, region.owner) for region in regions)

    @classmethod
    def of_images(cls, images: Iterable[Image]) -> "Owners":
        return cls(
            (address, len(content), short_name(image.name))
            for image in images
            for address, content in image.segments
        )

    def at(self, address: int, length: int = 1) -> str:
        """The first that owns any of these bytes."""
        found = (name for start, size, name in self._ranges if -length < address - start < size)
        return next(found, NOBODY)


def short_name(image: str) -> str:
    return PurePath(image).name
