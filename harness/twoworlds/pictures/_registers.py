from collections.abc import Mapping

from matplotlib.figure import Figure

from twoworlds._architecture import AARCH32, AARCH64
from twoworlds._debugger import Location
from twoworlds._machine import Machine
from twoworlds.pictures._aarch64 import draw_levels
from twoworlds.pictures._style import GREY, Sheet, drawing, tint, world_colour

_M33_BANKED = "msp psp msplim psplim control primask faultmask basepri vtor cfsr"
_A9_BANKED = "sctlr vbar ttbr0 ttbr1 ttbcr dacr prrr nmrr contextidr dfsr dfar ifsr ifar"
_A9_SECURE_ONLY = ("scr", "mvbar", "nsacr")
BANK_OF_MODE = {
    "User": "usr",
    "System": "usr",
    "FIQ": "fiq",
    "IRQ": "irq",
    "Supervisor": "svc",
    "Abort": "abt",
    "Undefined": "und",
    "Monitor": "mon",
}
_NAME, _CELL, _GAP = 0.85, 0.95, 0.3  # inches


def banked_registers(machine: Machine, core: int | None = None) -> Figure:
    """A core's registers now. The copies that it is using are bold, on a deeper colour."""
    where = machine.where(core)
    values = machine._platform.core_registers(where.core)
    architecture = machine._architecture
    if architecture is AARCH64:
        with drawing():
            return draw_levels(where, values).figure
    a9 = architecture is AARCH32
    shared = [*architecture.general, architecture.status]
    middle = 0.1 + _NAME + _CELL + _GAP
    right = middle + _NAME + 2 * _CELL + _GAP
    with drawing():
        sheet = Sheet(right + _NAME + 3 * _CELL + 0.1 if a9 else 6.6, len(shared) + 1, str(where))
        sheet.heading(0.1 + _NAME, 0, _CELL, "Shared", GREY)
        for row, name in enumerate(shared, 1):
            sheet.text(0.1, row, name.upper())
            _cell(sheet, 0.1 + _NAME, row, values[name], GREY, in_use=False)
        banked = (_A9_BANKED if a9 else _M33_BANKED).split()
        _draw_worlds(sheet, middle, [*banked, *_A9_SECURE_ONLY * a9], values, where)
        if a9:
            _draw_modes(sheet, right, values, where)
    return sheet.figure


def _cell(sheet: Sheet, x: float, row: int, value: int, colour: str, *, in_use: bool) -> None:
    sheet.box(x, row, _CELL, tint(colour, 0.45 if in_use else 0.14))
    sheet.word(x + 0.1, row, value, bold=in_use)


def _draw_worlds(
    sheet: Sheet, left: float, names: list[str], values: Mapping[str, int], where: Location
) -> None:
    secure_in_use = where.world == "secure"
    for row, name in enumerate(names, 1):
        sheet.text(left, row, name.upper())
    for column, (title, suffix) in enumerate((("Secure", "_s"), ("Non-secure", "_ns"))):
        x, secure = left + _NAME + column * _CELL, column == 0
        sheet.heading(x, 0, _CELL, title, world_colour(secure))
        for row, name in enumerate(names, 1):
            if name + suffix in values:
                value, in_use = values[name + suffix], secure == secure_in_use
                _cell(sheet, x, row, value, world_colour(secure), in_use=in_use)
            elif secure:
                _cell(sheet, x, row, values[name], world_colour(True), in_use=False)


def _draw_modes(sheet: Sheet, left: float, values: Mapping[str, int], where: Location) -> None:
    modes = {mode: bank for mode, bank in BANK_OF_MODE.items() if mode != "System"}
    for column, name in enumerate(("sp", "lr", "spsr")):
        x = left + _NAME + column * _CELL
        sheet.heading(x, 0, _CELL, name.upper(), GREY)
        for row, bank in enumerate(modes.values(), 1):
            colour = world_colour(True) if bank == "mon" else GREY
            if f"{name}_{bank}" in values:
                in_use = bank == BANK_OF_MODE[where.mode]
                _cell(sheet, x, row, values[f"{name}_{bank}"], colour, in_use=in_use)
    for row, mode in enumerate(modes, 1):
        sheet.text(left, row, mode)
    row = len(modes) + 2
    sheet.heading(left + _NAME, row, _CELL, "FIQ", GREY)
    sheet.heading(left + _NAME + _CELL, row, _CELL, "Others", GREY)
    for n in range(8, 13):
        sheet.text(left, row + n - 7, f"R{n}")
        for column, bank in enumerate(("fiq", "usr")):
            in_use = (bank == "fiq") == (where.mode == "FIQ")
            x = left + _NAME + column * _CELL
            _cell(sheet, x, row + n - 7, values[f"r{n}_{bank}"], GREY, in_use=in_use)
    sheet.text(left, row + 7, "The worlds share all that is grey, so a monitor must swap it.", GREY)
