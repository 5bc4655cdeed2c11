"""Chrome's JSON trace format, which Perfetto opens.

Each unit is a process, and each track a thread. The closing bracket is written after every
batch and then overwritten, so the file of a killed run is whole too.
"""

import json
from collections.abc import Mapping
from pathlib import Path

from twoworlds._errors import InputError
from twoworlds._trace.sink import BOARD, CORES, Sink

_UNITS = (*CORES, BOARD)
_TRACKS = ("world", "partition", "exception", "function", "raised", "refused")
_END = b"\n]\n"


class Trace(Sink):
    """A file that grows as the machine runs, until `close()` or the end of a `with` block."""

    def __init__(self, file: str | Path, functions: bool, every: str) -> None:
        super().__init__(functions, every)
        self.path = Path(file)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("wb")
        except OSError as error:
            raise InputError(f"{file}: cannot write a trace: {error.strerror}") from None
        self._batch: list[str] = []
        self._separator = b"[\n"
        self._threads: dict[tuple[str, str], str] = {}
        self._levels: dict[str, dict[str, float]] = {unit: {} for unit in CORES}
        for unit in _UNITS:
            self._name("process", f'"pid":{_process(unit)}', unit)

    def _change(self, time: int, unit: str, track: str, old: str, new: str) -> None:
        where = f'{self._thread(unit, track)},"ts":{time / 1e6}'
        if old:
            self._batch.append(f'{{"ph":"E",{where}}}')
        if new:
            self._batch.append(f'{{"ph":"B",{where},"name":{json.dumps(new)}}}')

    def _instant(self, time: int, unit: str, track: str, name: str, detail: str) -> None:
        where = f'{self._thread(unit, track)},"ts":{time / 1e6}'
        more = f',"args":{json.dumps({"detail": detail})}' if detail else ""
        self._batch.append(f'{{"ph":"i","s":"t",{where},"name":{json.dumps(name)}{more}}}')

    def _stalled(self, start: int, end: int, unit: str, shares: Mapping[str, float]) -> None:
        levels = dict.fromkeys(self._levels[unit], 0.0)
        levels |= {cause: round(100 * share, 2) for cause, share in shares.items()}
        if levels != self._levels[unit]:
            self._levels[unit] = levels
            where = f'"pid":{_process(unit)},"ts":{start / 1e6}'
            self._batch.append(
                f'{{"ph":"C",{where},"name":"% stalled","args":{json.dumps(levels)}}}'
            )

    def _reached(self, time: int, *, last: bool) -> None:
        if last:
            for unit in CORES:
                self._stalled(time, time, unit, {})
        batch, self._batch = self._batch, []
        try:
            if batch:
                ending = _END if self._file.seekable() else b""
                self._file.write(self._separator + ",\n".join(batch).encode() + ending)
                self._file.flush()
                self._separator = b",\n"
                if ending:
                    self._file.seek(-len(ending), 1)
            if last:
                self._file.write(_END)
        finally:
            if last:
                self._file.close()

    def _thread(self, unit: str, track: str) -> str:
        if (unit, track) not in self._threads:
            process = _process(unit)
            where = f'"pid":{process},"tid":{process + 1 + _TRACKS.index(track)}'
            self._threads[unit, track] = where
            self._name("thread", where, track)
        return self._threads[unit, track]

    def _name(self, kind: str, where: str, name: str) -> None:
        self._batch.append(f'{{"ph":"M",{where},"name":"{kind}_name","args":{{"name":"{name}"}}}}')


def _process(unit: str) -> int:
    return 10 * (1 + _UNITS.index(unit))
