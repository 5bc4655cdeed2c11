"""From one system to named metrics.

A `Job` is a built system as bytes. `simulate` needs nothing else, so it can run on any computer.
"""

import difflib
import functools
import hashlib
import struct
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from twoworlds import _core
from twoworlds._board import Board
from twoworlds._document import PACKAGE
from twoworlds._errors import InputError
from twoworlds._firmware import Firmware
from twoworlds._images import Symbol, read_image
from twoworlds._lab import MeasurementError
from twoworlds._machine import Machine, Stop
from twoworlds._marks import Overrun, Tally, Window, overruns
from twoworlds._output import naming
from twoworlds._system import System, build
from twoworlds._units import PICOSECONDS

if TYPE_CHECKING:
    import pandas as pd

Rows = list[dict[str, Any]]
Readings = dict[str, Any]  # "metrics", and the rows of each table; all that JSON can hold

_STALL_KEYS = ("core", "port", "target", "cause", "culprit")
_LOOKS = 10_000  # at the counters, in the first and in the last tenth of the window


@dataclass(frozen=True)
class Probe:
    """A mark, in the terms of the machine."""

    name: str
    image: str
    kind: str  # "function", "interrupt" or "counter"
    symbol: str
    interrupt: int = 0
    shared: bool = False


@dataclass(frozen=True)
class Evaluation:
    """What a system did in its window.

    `metrics` has MARK.mean, .min, .max and .jitter in seconds and MARK.rate per second, and
    cpuN.instructions, .busy_cycles and .stall_cycles. It is empty if there is an `error`.
    """

    metrics: dict[str, float] = field(default_factory=dict)
    overruns: tuple[Overrun, ...] = ()
    error: str = ""
    cached: bool = False
    _tables: Mapping[str, Rows] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, system: System, readings: Readings, *, cached: bool = False) -> "Evaluation":
        metrics = readings["metrics"]
        marks = {name: mark for name, (_, mark) in system._marks.items()}
        return cls(metrics, tuple(overruns(marks, metrics)), "", cached, readings)

    def table(self, name: str) -> "pd.DataFrame":
        """The window's "stalls", or a profile's "functions" or "function_stalls"."""
        import pandas as pd

        rows = self._tables[name]
        return pd.DataFrame(rows, columns=None if rows else [*_STALL_KEYS, "cycles"])


@dataclass(frozen=True)
class Job:
    board: Board
    flash: tuple[str, bytes] = field(repr=False)  # its name and content
    elf_files: dict[str, bytes] = field(repr=False)
    relocations: dict[str, int]
    probes: tuple[Probe, ...]
    window: Window
    profile: bool
    simulator: str

    def key(self) -> str:
        """The same for any two jobs that must give the same readings."""
        images = [hashlib.sha256(c).digest() for c in (self.flash[1], *self.elf_files.values())]
        parts = (sorted(self.board._for_platform().items()), images, list(self.elf_files))
        rest = (self.relocations, self.probes, self.window, self.profile, self.simulator)
        return hashlib.sha256(repr((parts, rest)).encode()).hexdigest()


def evaluate(system: System, *, profile: bool = False) -> Evaluation:
    """Here and now. Raises `InputError` or `MeasurementError`."""
    return Evaluation.of(system, simulate(prepare(system, profile=profile)))


def prepare(system: System, *, profile: bool = False) -> Job:
    firmware = build(system)
    return Job(
        firmware.board or system.board,
        (firmware.flash.name, firmware.flash.read_bytes()),
        {name: path.read_bytes() for name, path in firmware.elf_files.items()},
        firmware.relocations,
        probes_of(system, firmware),
        system._file.measure,
        profile,
        simulator_digest(),
    )


def simulate(job: Job) -> Readings:
    if job.simulator != simulator_digest():
        raise MeasurementError("the worker has another build of twoworlds than this computer")
    with tempfile.TemporaryDirectory() as scratch, naming(Path(scratch)):
        flash = Path(scratch, job.flash[0])
        flash.write_bytes(job.flash[1])
        elf_files = {name: Path(scratch, f"{name}.symbols") for name in job.elf_files}
        for name, path in elf_files.items():
            path.write_bytes(job.elf_files[name])
        firmware = Firmware(flash, elf_files, {}, job.relocations)
        machine = Machine._from_firmware(firmware, job.board)
        return measure(machine, job.probes, job.window, profile=job.profile)


@functools.cache
def simulator_digest() -> str:
    """Of the simulator's binary, and of the code that takes readings from it."""
    files = (Path(_core.__file__), *sorted(PACKAGE.glob("*.py")))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def probes_of(system: System, firmware: Firmware) -> tuple[Probe, ...]:
    probes = []
    for name, (owner, mark) in system._marks.items():
        number, shared, symbol = 0, False, mark.function or mark.counter
        kind = "function" if mark.counter is None else "counter"
        if mark.interrupt is not None:
            number, handler, shared = system._design.interrupts(owner)[mark.interrupt]
            kind, symbol = "interrupt", mark.handler or handler
        place = f"partitions.{owner}.marks.{name}.{'handler' if mark.handler else kind}"
        symbols = read_image(firmware.elf_files[owner]).symbols()
        if cause := _unsuitable(symbol or "", symbols, counts=kind == "counter"):
            raise system._document.error(place, cause)
        probes.append(Probe(name, owner, kind, symbol or "", number, shared))
    return tuple(probes)


def _unsuitable(name: str, symbols: list[Symbol], *, counts: bool) -> str | None:
    found = [symbol for symbol in symbols if symbol.name == name]
    if not found:
        close = difflib.get_close_matches(name, [symbol.name for symbol in symbols], 1, 0.8)
        hint = f"did you mean {close[0]!r}?" if close else "it may be inlined, or dropped as unused"
        return f"the partition has no symbol {name!r}; {hint}"
    if len(found) > 1:
        return f"the partition has {len(found)} symbols called {name!r}"
    is_code, size = found[0].code_end is not None, found[0].size
    if counts and (is_code or not size or size % 4):
        return f"a counter is a uint32_t or an array of them, and {name!r} is not"
    return None if counts or is_code else f"{name!r} is not a function"


def measure(
    machine: Machine,
    probes: tuple[Probe, ...],
    window: Window,
    *,
    profile: bool = False,
    each_slice: Callable[[bytes], None] | None = None,
) -> Readings:
    """Runs a machine from power-on to the end of the window, or until a guest exits normally."""
    tallies: dict[str, Tally] = {}

    def after_slice(printed: bytes) -> None:
        for tally in tallies.values():
            tally.compact()
        if each_slice:
            each_slice(printed)

    def run_to(time: int) -> None:
        _check(machine, machine._execution.run(time - _now(machine), each_slice=after_slice))

    run_to(window.warm_up)
    if machine.exit_status is not None:
        raise MeasurementError(f"a guest exited at {machine.time * 1e3:g} ms, in the warm-up")
    start, usage, stalls = _now(machine), _usage(machine), _stalls(machine)
    if profile:
        machine.start_profile()
    timings = {
        probe.name: machine.time_calls(probe.symbol, probe.image)
        if probe.kind == "function"
        else machine.time_interrupt(probe.interrupt, probe.symbol, probe.image, shared=probe.shared)
        for probe in probes
        if probe.kind != "counter"
    }
    tallies |= {name: Tally(timing.seconds) for name, timing in timings.items()}
    counters = [probe for probe in probes if probe.kind == "counter"]
    metrics = _count(machine, counters, window, run_to)
    seconds = (_now(machine) - start) / PICOSECONDS
    for name, tally in tallies.items():
        metrics |= tally.metrics(name, seconds)
    metrics |= {name: total - usage[name] for name, total in _usage(machine).items()}
    readings: Readings = {"metrics": metrics}
    readings["stalls"] = [
        dict(zip(_STALL_KEYS, key, strict=True), cycles=cycles)
        for key, total in _stalls(machine).items()
        if (cycles := total - stalls.get(key, 0))
    ]
    if profile:
        found = machine.profile()
        readings["functions"] = found.functions.to_dict("records")
        readings["function_stalls"] = found.stalls.to_dict("records")
    return readings


def _now(machine: Machine) -> int:
    return machine._platform.status()["time"]


def _check(machine: Machine, stop: Stop) -> None:
    if stop in ("lockup", "lockdown") or machine.exit_status:
        what = {"lockup": "a core locked up", "lockdown": "the chip locked down"}.get(
            stop, f"a guest exited with status {machine.exit_status}"
        )
        clues = [*machine.console.splitlines()[-1:], *map(str, machine.events[-2:])]
        raise MeasurementError("\n".join([f"{what} by {machine.time * 1e3:g} ms", *clues]))


def _usage(machine: Machine) -> dict[str, float]:
    names = ("instructions", "busy_cycles", "stall_cycles")
    totals = {f"{core}.{name}": 0.0 for core in machine._chip.core_names for name in names}
    for core, state, cycles, instructions, _ in machine._platform.usage():
        totals[f"cpu{core}.instructions"] += instructions
        totals[f"cpu{core}.busy_cycles"] += 0 if state == "asleep" else cycles
    for core, *_, cycles in machine._platform.stalls():
        totals[f"cpu{core}.stall_cycles"] += cycles
    return totals


def _stalls(machine: Machine) -> dict[tuple[object, ...], int]:
    return {row[:-1]: row[-1] for row in machine._platform.stalls()}


def _count(
    machine: Machine, counters: list[Probe], window: Window, run_to: Callable[[int], None]
) -> dict[str, float]:
    """A count over the window is a whole number. The rate between two moments at which the counter
    had just moved, one near each end, supplies the fraction, but may not add or take more."""
    places = {probe.name: machine._symbols.find(probe.symbol, probe.image) for probe in counters}

    def look() -> dict[str, tuple[int, int]]:
        contents = {name: machine.read(at.physical, at.symbol.size) for name, at in places.items()}
        return {
            name: (_now(machine), sum(word for (word,) in struct.iter_unpack("<I", content)))
            for name, content in contents.items()
        }

    def next_moves() -> dict[str, tuple[int, int]]:
        before, start = look(), _now(machine)
        moves: dict[str, tuple[int, int]] = {}
        for step in range(1, _LOOKS + 1):
            if len(moves) == len(places):
                break
            run_to(start + step * window.time // (10 * _LOOKS))
            moves = {n: seen for n, seen in look().items() if seen[1] != before[n][1]} | moves
        return moves

    end = window.warm_up + window.time
    first, early = look(), next_moves()
    run_to(end - window.time // 10)
    late = next_moves()
    run_to(end)
    rates = {}
    for name, last in look().items():
        rate = _rate(first[name], last)
        if name in early and name in late:
            one_count = PICOSECONDS / max(last[0] - first[name][0], 1)
            rate = min(max(_rate(early[name], late[name]), rate - one_count), rate + one_count)
        rates[f"{name}.rate"] = rate
    return rates


def _rate(before: tuple[int, int], after: tuple[int, int]) -> float:
    """Each is a time and a count, which may have wrapped around."""
    return (after[1] - before[1]) % (1 << 32) * PICOSECONDS / max(after[0] - before[0], 1)


def explain(error: Exception) -> str:
    """For the row of a point that failed."""
    ours = isinstance(error, InputError | MeasurementError)
    return str(error) if ours else f"{type(error).__name__}: {error}"
