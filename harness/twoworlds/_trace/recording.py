from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from twoworlds._trace.sink import Sink
from twoworlds._units import PICOSECONDS

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS = 500_000


class Recording(Sink):
    """Tables that grow as the machine runs, until `close()` or the end of a `with` block.

    Times are in seconds. After about 500,000 rows it is `full`, and `end` stays where it was.
    """

    def __init__(self, functions: bool, every: str) -> None:
        super().__init__(functions, every)
        self.start = self.end = 0.0
        self.full = False
        self._started = False
        self._open: dict[tuple[str, str], tuple[str, float]] = {}
        self._spans: list[tuple[str, str, str, float, float]] = []
        self._instants: list[tuple[str, str, str, float, str]] = []
        self._stalls: list[tuple[str, str, float, float, float]] = []

    @property
    def spans(self) -> "pd.DataFrame":
        """unit, track (world, level, partition, exception or function), name, start, end"""
        unfinished = [(*key, name, t, self.end) for key, (name, t) in self._open.items()]
        rows = self._spans + [row for row in unfinished if row[3] < self.end]
        return _table(sorted(rows, key=lambda row: row[3]), "unit track name start end")

    @property
    def instants(self) -> "pd.DataFrame":
        """unit, track ("raised" or "refused"), name, time, detail"""
        return _table(sorted(self._instants, key=lambda row: row[3]), "unit track name time detail")

    @property
    def stalls(self) -> "pd.DataFrame":
        """unit, cause, start, end, share (of that time, from 0 to 1)"""
        return _table(self._stalls, "unit cause start end share")

    def __repr__(self) -> str:
        return f"<Recording from {self.start * 1e3:g} to {self.end * 1e3:g} ms>"

    def _change(self, time: int, unit: str, track: str, old: str, new: str) -> None:
        if self.full:
            return
        now = time / PICOSECONDS
        if old and (start := self._open.pop((unit, track))[1]) < now:
            self._spans.append((unit, track, old, start, now))
        if new:
            self._open[unit, track] = (new, now)

    def _instant(self, time: int, unit: str, track: str, name: str, detail: str) -> None:
        if not self.full:
            self._instants.append((unit, track, name, time / PICOSECONDS, detail))

    def _stalled(self, start: int, end: int, unit: str, shares: Mapping[str, float]) -> None:
        if not self.full:
            times = (start / PICOSECONDS, end / PICOSECONDS)
            self._stalls += [(unit, cause, *times, share) for cause, share in shares.items()]

    def _reached(self, time: int, *, last: bool) -> None:
        if not self._started:
            self.start, self._started = time / PICOSECONDS, True
        if not self.full:
            self.end = time / PICOSECONDS
            self.full = len(self._spans) + len(self._instants) + len(self._stalls) >= _MOST_ROWS


def _table(rows: Sequence[tuple[object, ...]], columns: str) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=columns.split())
