"""What the caches hold."""

from typing import TYPE_CHECKING

from twoworlds._core import Platform
from twoworlds._owners import Owners

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ["cache", "set", "way", "address", "world", "dirty", "owner"]


def cache_lines(platform: Platform, owners: Owners) -> "pd.DataFrame":
    import pandas as pd

    worlds = ("non-secure", "secure")
    rows = [
        (cache, index, way, address, worlds[secure], dirty, owners.at(address, line_size))
        for cache, _, _, line_size, lines in platform.list_caches()
        for index, way, address, secure, dirty in lines
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)
