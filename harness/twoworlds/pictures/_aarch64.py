"""An AArch64 core has registers for each exception level, and none for each world."""

from collections.abc import Callable, Mapping

from twoworlds._architecture import AARCH64
from twoworlds._debugger import Location
from twoworlds._trace.names import exception_class
from twoworlds.pictures._style import GREY, NON_SECURE, SECURE, Sheet, tint

Rows = list[tuple[str, int, str]]  # a register, its value, and what that means

_BY_LEVEL = "sp elr spsr esr far vbar sctlr tcr ttbr0 ttbr1 mair tpidr hcr vttbr vtcr scr"
_COLOURS = (GREY, GREY, NON_SECURE, SECURE)  # by level
_NAME, _CELL, _GAP = 0.65, 1.6, 0.2  # inches
_ROWS = 17
_KINDS = ("a synchronous exception", "an IRQ", "an FIQ", "an SError")
_ORIGINS = ("this level, on SP_EL0", "this level", "a lower level", "AArch32")
_SETS_FAR = (0x20, 0x21, 0x22, 0x24, 0x25)  # of the classes in an ESR


def draw_levels(where: Location, values: Mapping[str, int]) -> Sheet:
    left = 0.1 + 2 * (_NAME + _CELL + _GAP)
    sheet = Sheet(left + _NAME + 4 * _CELL + 0.1, _ROWS + 2.5, str(where), 64)

    def cell(x: float, row: int, name: str, colour: str, *, in_use: bool = False) -> None:
        sheet.box(x, row, _CELL, tint(colour, 0.45 if in_use else 0.14))
        sheet.word(x + 0.1, row, values[name], bold=in_use)

    for index, name in enumerate((*AARCH64.general, AARCH64.status)):
        x, row = 0.1 + index // _ROWS * (_NAME + _CELL + _GAP), 1 + index % _ROWS
        if row == 1:
            sheet.heading(x + _NAME, 0, _CELL, "Shared", GREY)
        sheet.text(x, row, name.upper())
        cell(x + _NAME, row, name, GREY)
    stack = values["el"] if values["pstate"] & 1 else 0
    for level, colour in enumerate(_COLOURS):
        sheet.heading(left + _NAME + level * _CELL, 0, _CELL, f"EL{level}", colour)
    for row, name in enumerate(_BY_LEVEL.split(), 1):
        sheet.text(left, row, name.upper())
        for level, colour in enumerate(_COLOURS):
            if f"{name}_el{level}" in values:
                in_use = level == (stack if name == "sp" else values["el"])
                cell(left + _NAME + level * _CELL, row, f"{name}_el{level}", colour, in_use=in_use)
    sheet.text(0.1, _ROWS + 1.5, "The worlds share all that is grey, so EL3 must swap it.", GREY)
    return sheet


def exception_entry(
    values: Mapping[str, int], function_at: Callable[[int, bool], str]
) -> tuple[Rows, Rows]:
    """What a core at one of its vectors has written, and what it has swapped in."""
    level, pc = values["el"], values["pc"]

    def row(name: str, meaning: str) -> tuple[str, int, str]:
        return f"{name.upper()}_EL{level}", values[f"{name}_el{level}"], meaning

    saved, link, syndrome = (values[f"{name}_el{level}"] for name in ("spsr", "elr", "esr"))
    origin, kind = divmod((pc - values[f"vbar_el{level}"]) >> 7, 4)
    came_secure = saved >> 2 & 3 == 3 or not values["scr_el3"] & 1
    written = [
        row("spsr", f"the old PSTATE: {_status(saved)}"),
        row("elr", f"the way back: {function_at(link, came_secure)}"),
        ("PSTATE", values["pstate"], _status(values["pstate"])),
        ("PC", pc, f"the vector for {_KINDS[kind]} from {_ORIGINS[origin]}"),
    ]
    if kind in (0, 3):
        written.append(row("esr", f"why: {exception_class(syndrome >> 26 & 0x3F)}"))
        if syndrome >> 26 & 0x3F in _SETS_FAR:
            written.append(row("far", "and where"))
    return written, [row("sp", "nothing has been pushed there")]


def _status(pstate: int) -> str:
    masks = ((9, "debug"), (8, "SError"), (7, "IRQ"), (6, "FIQ"))
    masked = ", ".join(name for bit, name in masks if pstate >> bit & 1)
    level = pstate >> 2 & 3
    return f"EL{level} on SP_EL{level if pstate & 1 else 0}, masks {masked or 'nothing'}"
