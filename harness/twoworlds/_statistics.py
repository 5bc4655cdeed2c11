from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from twoworlds._core import Platform
from twoworlds._display import Tables

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Statistics(Tables):
    """Where the cycles went since power-on. Stalls are part of their core's cycles."""

    cycles: "pd.DataFrame"  # core, state (a world, or asleep), cycles, instructions, exceptions
    stalls: "pd.DataFrame"  # core, port, target, cause, culprit (a core), cycles
    caches: "pd.DataFrame"  # core, cache, hits, misses, uncached

    @classmethod
    def _of(cls, platform: Platform) -> Self:
        import pandas as pd

        return cls(
            pd.DataFrame(
                platform.usage(), columns=["core", "state", "cycles", "instructions", "exceptions"]
            ),
            pd.DataFrame(
                platform.stalls(), columns=["core", "port", "target", "cause", "culprit", "cycles"]
            ),
            pd.DataFrame(
                platform.cache_counts(), columns=["core", "cache", "hits", "misses", "uncached"]
            ),
        )
