"""Chrome's JSON trace format, which Perfetto opens. Each unit is a process, each track a thread."""

import json
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from twoworlds._errors import InputError
from twoworlds._limits import LARGEST_TRACE
from twoworlds._output import staged
from twoworlds._trace.sink import BOARD, TRACKS, Sink
from twoworlds._units import PICOSECONDS, format_size, format_time

_TRACKS = (*TRACKS, "raised", "refused")
_START = b'[\n{"ph":"M","pid":0,"name":"twoworlds","args":{"name":"twoworlds","format":1}}'
_END = b"\n]\n"


class Trace(Sink):
    """Written as the machine runs. The file appears at `close()`, or the end of a `with` block."""

    def __init__(self, file: str | Path, cores: Sequence[str], functions: bool, every: str) -> None:
        super().__init__(functions, every)
        self.path = Path(file)
        self._processes = {unit: 10 * n for n, unit in enumerate((*cores, BOARD), 1)}
        try:
            with ExitStack() as stack:
                self._file = stack.enter_context(stack.enter_context(staged(self.path)).open("ab"))
                self._size = self._file.write(_START)
                self._writing = stack.pop_all()
        except OSError as error:
            raise InputError(f"{file}: cannot write a trace: {error.strerror}") from None
        # At the latest, it is finished when it is dropped or Python exits.
        self._finish = weakref.finalize(self, _finish, self._writing, self._file)
        self._batch: list[str] = []
        self._threads: dict[tuple[str, str], str] = {}
        self._levels: dict[str, dict[str, float]] = {unit: {} for unit in cores}
        for unit in self._processes:
            self._name("process", f'"pid":{self._processes[unit]}', unit)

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
            where = f'"pid":{self._processes[unit]},"ts":{start / 1e6}'
            self._batch.append(
                f'{{"ph":"C",{where},"name":"% stalled","args":{json.dumps(levels)}}}'
            )

    def _reached(self, time: int, *, last: bool) -> None:
        if last:
            for unit in self._levels:
                self._stalled(time, time, unit, {})
        batch, self._batch = self._batch, []
        if self._file.closed:  # by a failure
            return
        try:
            self._size += self._file.write("".join(f",\n{event}" for event in batch).encode())
            self._file.flush()
        except OSError:
            self._finish.detach()
            with self._writing:
                raise
        if last:
            self._finish()
        elif self._size > LARGEST_TRACE:
            self.close()
            raise InputError(
                f"{self.path}: the trace has reached its limit of {format_size(LARGEST_TRACE)}, "
                f"and ends at {format_time(time / PICOSECONDS)}"
            )

    def _thread(self, unit: str, track: str) -> str:
        if (unit, track) not in self._threads:
            process = self._processes[unit]
            where = f'"pid":{process},"tid":{process + 1 + _TRACKS.index(track)}'
            self._threads[unit, track] = where
            self._name("thread", where, track)
        return self._threads[unit, track]

    def _name(self, kind: str, where: str, name: str) -> None:
        self._batch.append(f'{{"ph":"M",{where},"name":"{kind}_name","args":{{"name":"{name}"}}}}')


def _finish(writing: ExitStack, file: BinaryIO) -> None:
    with writing:
        file.write(_END)
