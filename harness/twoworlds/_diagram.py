"""A board's cores, ports and memories, as a picture."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from twoworlds._architecture import CHIPS
from twoworlds._board import Board
from twoworlds._errors import InputError, suggest
from twoworlds._plots import PALETTE, Picture
from twoworlds._system import System
from twoworlds._units import format_size

_INK, _FAINT, _SHARED = "#333333", "#C8C8C8", PALETTE[5]
_CORES = PALETTE[:4]
_LINE = 0.17  # inches, as are all lengths here
_MARGIN = 1.25  # for the cores
_LOWEST_LAYER, _LAYER = -0.7, 0.45
_PORTS, _TARGETS = -1.05, -1.7


@dataclass
class _Target:
    """A memory, or a bus of devices."""

    name: str
    detail: str
    contents: list[tuple[str, int | None]] = field(default_factory=list)  # each with its core

    @property
    def width(self) -> float:
        texts = (self.name, self.detail, *(text for text, _ in self.contents))
        return 0.16 + 0.064 * max(10, *map(len, texts))


def bus_diagram(
    subject: Board | System, load: Mapping[str, float] | None = None, *, title: str = ""
) -> Figure:
    """Each core has a layer of the bus matrix, and each port crosses all of them.

    For a system, it also shows what lies in each memory, which core uses which port, and the ports
    that several use. `load` has a fraction from 0 to 1 for any port, and is drawn as a gauge.
    """
    board = subject if isinstance(subject, Board) else subject.board
    ports = _ports(board, subject if isinstance(subject, System) else None)
    for name in load or {}:
        if name not in ports:
            raise InputError(f"unknown port {name!r}; {suggest(name, ports)}")
    targets = [target for some in ports.values() for target in some]
    width = _MARGIN + sum(target.width + 0.08 for target in targets) + 0.05
    bottom = _TARGETS - _LINE * (2.6 + max(len(target.contents) for target in targets))
    layers = [_LOWEST_LAYER + _LAYER * n for n in reversed(CHIPS[board._file.board].cores)]
    top = layers[0] + (0.55 if title else 0.3)
    figure = Picture(figsize=(width, top - bottom + 0.05))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(bottom - 0.05, top))
    axes.set_axis_off()
    axes.text(0.05, top - 0.2, title, size=10, parse_math=False)

    for core, y in enumerate(layers):
        axes.plot([_MARGIN - 0.15, width - 0.1], [y, y], color=_CORES[core], linewidth=2)
        _box(axes, 0.05, y + 0.19, _MARGIN - 0.2, 0.38, _CORES[core])
        _label(axes, _MARGIN / 2 - 0.05, y + 0.08, f"CPU{core}", weight="bold")
        _label(axes, _MARGIN / 2 - 0.05, y - 0.08, _caches(board, core))
    left = _MARGIN
    for name, behind in ports.items():
        span = sum(target.width + 0.08 for target in behind) - 0.08
        _draw_port(axes, name, behind, layers, left, span, (load or {}).get(name))
        for target in behind:
            _draw_target(axes, target, left, bottom)
            left += target.width + 0.08
    return figure


def _ports(board: Board, system: System | None) -> dict[str, list[_Target]]:
    values = board._file.parameters()
    ports: dict[str, list[_Target]] = {}
    targets = {}
    for table in ("memories", "buses"):
        for name, target in values[table].items():
            size = target.get("window") or target.get("size")
            detail = "devices" if table == "buses" else format_size(size) if size else ""
            targets[table, name] = _Target(name, detail)
            ports.setdefault(target["port"], []).append(targets[table, name])
    if system is None:
        return ports
    partitions = system._file.partitions
    cores = {name: _core_of(partition) for name, partition in partitions.items()}
    for region in sorted(system._layout.values(), key=lambda region: region.offset):
        text = f"{region.owner} {region.part}"
        targets["memories", region.memory].contents.append((text, cores.get(region.owner)))
    for name, partition in partitions.items():
        for device in getattr(partition, "devices", ()):
            bus = values["devices"][device]["bus"]
            targets["buses", bus].contents.append((f"{name} {device}", cores[name]))
    return ports


def _core_of(partition: object) -> int | None:
    """None if it has several."""
    several = getattr(getattr(partition, "linux", None), "cpus", 1) > 1
    return None if several else getattr(partition, "core", 0)


def _caches(board: Board, core: int) -> str:
    parameters = board.parameters()
    if size := parameters.get(f"cores.cpu{core}.icache.size"):
        return f"{format_size(int(size))} cache"
    return "L1, shared L2"


def _draw_port(
    axes: Axes,
    name: str,
    behind: list[_Target],
    layers: list[float],
    left: float,
    span: float,
    load: float | None,
) -> None:
    users = {core for target in behind for _, core in target.contents if core is not None}
    colour = _SHARED if len(users) > 1 else _INK
    middle = left + span / 2
    axes.plot([middle] * 2, [layers[0], _PORTS], color=colour if users else _FAINT, zorder=1)
    for core, y in enumerate(layers):
        fill, size = (_CORES[core], 9) if core in users else ("white", 4)
        axes.plot(middle, y, "o", color=_CORES[core], markerfacecolor=fill, markersize=size)
    if load is not None:
        gauge = Rectangle((left, _PORTS), span * min(max(load, 0), 1), -0.4, color=_SHARED)
        axes.add_patch(gauge).set(alpha=0.35, linewidth=0)
    _box(axes, left, _PORTS, span, 0.4, colour)
    notes = ["shared"] * (len(users) > 1) + ([] if load is None else [f"{100 * load:.2f} %"])
    _label(axes, middle, _PORTS - (0.12 if notes else 0.2), name, color=colour)
    _label(axes, middle, _PORTS - 0.29, ", ".join(notes), color=colour)


def _draw_target(axes: Axes, target: _Target, left: float, bottom: float) -> None:
    middle = left + target.width / 2
    axes.plot([middle] * 2, [_PORTS - 0.4, _TARGETS], color=_INK, linewidth=1)
    _box(axes, left, _TARGETS, target.width, _TARGETS - bottom, _INK)
    _label(axes, middle, _TARGETS - _LINE * 0.7, target.name, weight="bold")
    _label(axes, middle, _TARGETS - _LINE * 1.6, target.detail, color="#666666")
    for row, (text, core) in enumerate(target.contents):
        y = _TARGETS - _LINE * (2.8 + row)
        fill = _FAINT if core is None else _CORES[core]
        band = Rectangle((left + 0.04, y - 0.075), target.width - 0.08, 0.15, color=fill)
        axes.add_patch(band).set(alpha=0.3, linewidth=0)
        _label(axes, middle, y, text)


def _box(axes: Axes, left: float, top: float, width: float, height: float, colour: str) -> None:
    axes.add_patch(Rectangle((left, top), width, -height, fill=False, edgecolor=colour))


def _label(
    axes: Axes, x: float, y: float, text: str, color: str = _INK, weight: str = "normal"
) -> None:
    axes.text(x, y, text, color=color, weight=weight, size=8, ha="center", va="center")
