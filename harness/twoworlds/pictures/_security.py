from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from matplotlib.figure import Figure

from twoworlds._machine import Machine
from twoworlds._plots import PALETTE
from twoworlds._security_map import Interrupt, Range
from twoworlds._units import format_size
from twoworlds.pictures._style import (
    GREY,
    INK,
    NON_SECURE,
    SECURE,
    Sheet,
    clipped,
    drawing,
    ink_on,
    tint,
)

# A title, a short one, and a colour. A device counts as the first of these that it has.
_KINDS = {
    "non-secure": ("Non-secure", "NS", NON_SECURE),
    "callable": ("Non-secure callable", "NSC", PALETTE[4]),
    "secure": ("Secure", "S", SECURE),
    "blocked": ("Blocked for both", "none", "#666666"),
}
_WIDTH, _BARS, _RIGHT = 10.0, 2.7, 9.9  # inches
_CHIPS, _LETTER = 1.15, 0.068
_NARROWEST = 0.11  # of a bar: room for an address


def security_map(machine: Machine, core: int | None = None) -> Figure:
    """Which world each memory, device and interrupt belongs to now, as a core finds them."""
    ranges, interrupts = machine._security_map(core)
    memories = machine.board._file.parameters()["memories"]
    windows = _windows(found for found in ranges if found.name in memories)
    groups = {
        "Devices": _flow(_devices(found for found in ranges if found.name not in memories)),
        "Interrupts": _flow(_lines(interrupts)),
    }
    heights = [1.2 if len(window) == 1 else 1.9 for window in windows]
    rows = 2.5 + sum(heights) + sum(1.6 + len(lines) for lines in groups.values())
    title = f"Security as CPU{machine._core(core)} finds it, at {machine.time * 1e3:.4g} ms"
    with drawing():
        sheet = Sheet(_WIDTH, rows, title)
        sheet.text(0.1, 0, "Memory", bold=True)
        x = _BARS
        for kind, (name, short, colour) in _KINDS.items():
            if any(found.security == kind for window in windows for found in window):
                sheet.box(x, 0.15, 0.25, colour, 0.7)
                sheet.text(x + 0.3, 0, f"{short}: {name}")
                x += 0.7 + _LETTER * len(short + name)
        row = 1.3
        for window, height in zip(windows, heights, strict=True):
            _draw_window(sheet, row, window)
            row += height
        sheet.text(_BARS, row - 0.2, "Small parts are drawn wider than they are.", GREY)
        row += 0.8
        for heading, lines in groups.items():
            sheet.text(0.1, row, heading, bold=True)
            _draw_chips(sheet, row + 1.1, lines)
            row += 1.6 + len(lines)
    return sheet.figure


def _windows(ranges: Iterable[Range]) -> list[list[Range]]:
    """Each place where a memory appears, so an alias has its own."""
    windows: list[list[Range]] = []
    for found in ranges:
        last = windows[-1][-1] if windows else None
        if last and last.name == found.name and last.address + last.size == found.address:
            windows[-1].append(found)
        else:
            windows.append([found])
    return windows


def _draw_window(sheet: Sheet, row: float, window: Sequence[Range]) -> None:
    size = sum(found.size for found in window)
    sheet.text(0.1, row, clipped(window[0].name))
    sheet.text(1.15, row, format_size(size), GREY)
    sheet.word(_BARS - 0.85, row, window[0].address)
    least = min(_NARROWEST, 1 / len(window))
    x = _BARS
    for found in window:
        width = (_RIGHT - _BARS) * (least + (1 - least * len(window)) * found.size / size)
        _, short, colour = _KINDS[found.security]
        sheet.box(x, row, width, colour)
        if width >= (_RIGHT - _BARS) * _NARROWEST:
            label = f"{short} {format_size(found.size).replace('bytes', 'B')}"
            sheet.axes.text(
                x + 0.05, row + 0.55, label, color=ink_on(colour), size=7.5, va="center"
            )
            if found is not window[0]:
                sheet.axes.text(x, row + 1.4, f"{found.address:#010x}", size=7, va="center")
        x += width


def _devices(ranges: Iterable[Range]) -> dict[str, list[str]]:
    """By security."""
    found: dict[str, set[str]] = {}
    for device in ranges:
        found.setdefault(device.name, set()).add(device.security)
    devices: dict[str, list[str]] = {kind: [] for kind in _KINDS}
    for name, kinds in sorted(found.items()):
        devices[next(kind for kind in _KINDS if kind in kinds)].append(name)
    return devices


def _lines(interrupts: Sequence[Interrupt]) -> dict[str, list[str]]:
    """By world. A device's consecutive numbers are joined."""
    lines: dict[str, list[str]] = {kind: [] for kind in _KINDS}
    runs = groupby(enumerate(interrupts), lambda pair: (pair[1].number - pair[0], *pair[1][1:]))
    for _, run in runs:
        first, *rest = (interrupt for _, interrupt in run)
        numbers = f"{first.number}-{rest[-1].number}" if rest else str(first.number)
        lines[first.world].append(f"{numbers} {first.name}")
    return lines


def _chip_width(text: str) -> float:
    return 0.16 + _LETTER * len(text)


def _flow(names: Mapping[str, list[str]]) -> list[tuple[str, list[str]]]:
    """Breaks each kind's names into lines that fit."""
    lines: list[tuple[str, list[str]]] = []
    for kind, some in names.items():
        x = _RIGHT
        for name in map(clipped, some):
            if x + _chip_width(name) > _RIGHT:
                lines.append((kind, []))
                x = _CHIPS
            lines[-1][1].append(name)
            x += _chip_width(name)
    return lines


def _draw_chips(sheet: Sheet, top: float, lines: Sequence[tuple[str, list[str]]]) -> None:
    for row, (kind, names) in enumerate(lines):
        title, _, colour = _KINDS[kind]
        if row == 0 or lines[row - 1][0] != kind:
            sheet.heading(0.1, top + row, _CHIPS - 0.15, title.removesuffix(" for both"), colour)
        x = _CHIPS
        for name in names:
            sheet.box(x, top + row, _chip_width(name), tint(colour))
            sheet.axes.text(
                x + 0.08, top + row + 0.55, name, color=INK, size=8, family="monospace", va="center"
            )
            x += _chip_width(name)
