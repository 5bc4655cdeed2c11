"""What the hardware saved when it took an exception."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from matplotlib.figure import Figure

from twoworlds._architecture import AARCH32, AARCH32_MODES, AARCH64, M_PROFILE, mode_in_words
from twoworlds._debugger import Location
from twoworlds._errors import InputError
from twoworlds._machine import Machine
from twoworlds._trace.names import Names
from twoworlds._trace.sink import WORLDS
from twoworlds.pictures._aarch64 import Rows, exception_entry
from twoworlds.pictures._registers import BANK_OF_MODE
from twoworlds.pictures._style import GREY, Sheet, clipped, drawing, tint, world_colour

# The bits of EXC_RETURN.
_ES, _SPSEL, _THREAD, _NO_FP, _DEFAULT_STACKING, _SECURE_STACK = (
    1 << n for n in (0, 2, 3, 4, 5, 6)
)
_FPCCR = {True: 0xE000_EF34, False: 0xE002_EF34}  # by whether it is the Secure one
_LAZY, _TREAT_AS_SECURE = 1 << 0, 1 << 26
_NUMBER, _PADDED = 0x1FF, 1 << 9  # in xPSR
_ADVICE = "stop at a handler's first instruction, with run_to or run_to_fault"
_WIDTH = 8.6
_VECTOR_TABLE_BYTES = 0x800  # in AArch64


@dataclass(frozen=True)
class _Part:
    title: str
    words: list[str]
    remark: str
    written: bool = True


def stack_frame(machine: Machine, core: int | None = None) -> Figure:
    """Call it at a handler's first instruction, before the handler moves SP or LR.

    A Cortex-M33 has pushed a frame. A Cortex-A pushes nothing, so there it shows the
    registers that the exception wrote.
    """
    where = machine.where(core)
    values = machine._platform.core_registers(where.core)
    if where.mode in ("Thread", "User", "System", "EL0"):
        mode = mode_in_words(where.mode)
        raise InputError(f"CPU{where.core} is in {mode}, and in no handler; {_ADVICE}")
    draw = {M_PROFILE: _draw_pushed, AARCH32: _draw_banked, AARCH64: _draw_level}
    with drawing():
        return draw[machine._architecture](machine, where, values).figure


def _parts(token: int, fpccr: Mapping[bool, int]) -> list[_Part]:
    """From the lowest address up."""
    secure = bool(token & _SECURE_STACK)
    basic = ["R0", "R1", "R2", "R3", "R12", "LR", "return address", "xPSR"]
    parts = [_Part("State context", basic, "every exception pushes it")]
    if secure and not (token & _ES and token & _DEFAULT_STACKING):
        words = ["signature", "reserved", *(f"R{n}" for n in range(4, 12))]
        parts.insert(
            0, _Part("Additional state context", words, "hidden from a Non-secure handler")
        )
    if not token & _NO_FP:
        written = not fpccr[secure] & _LAZY
        lazy = "" if written else "reserved, until the FPU is used"
        words = [*(f"S{n}" for n in range(16)), "FPSCR", "reserved"]
        parts.append(_Part("FP context", words, lazy or "the FPU was in use", written))
        if secure and fpccr[True] & _TREAT_AS_SECURE:
            words = [f"S{n}" for n in range(16, 32)]
            parts.append(_Part("Additional FP context", words, lazy or "FPCCR.TS is set", written))
    return parts


def _draw_pushed(machine: Machine, where: Location, values: Mapping[str, int]) -> Sheet:
    token = values["lr"]
    if token >> 7 != 0x1FF_FFFF:
        raise InputError(f"CPU{where.core}'s LR is {token:#010x}, and no EXC_RETURN; {_ADVICE}")
    secure = bool(token & _SECURE_STACK)
    suffix = "_s" if secure else "_ns"
    # EXC_RETURN.SPSEL is that of the handler's world.
    process = token & _SPSEL if secure == bool(token & _ES) else values["control" + suffix] & 2
    stack = ("psp" if token & _THREAD and process else "msp") + suffix
    fpccr = {s: machine._platform.private_word(where.core, at) or 0 for s, at in _FPCCR.items()}
    parts = _parts(token, fpccr)

    exception = Names(machine.board).exception(values["xpsr"] & _NUMBER)
    title = f"CPU{where.core} took {exception} in the {where.world.capitalize()} world"
    total = sum(len(part.words) for part in parts)
    sheet = Sheet(_WIDTH, total + 1.4, title)
    origin = f"{WORLDS[secure]} {'Thread' if token & _THREAD else 'Handler'} mode"
    sheet.text(0.1, 0, f"EXC_RETURN is {token:#010x}: it came from {origin}, on {stack.upper()}.")
    address, row = values[stack], total + 0.4
    sheet.text(0.1, row, f"{stack.upper()} →", bold=True)
    for index, part in enumerate(parts):
        colour = tint(world_colour(secure) if part.written else GREY, 0.2 if index % 2 else 0.4)
        top = row - len(part.words) + 1
        sheet.box(6.3, top, 0.06, colour, len(part.words))
        sheet.text(6.45, top, part.title, bold=True)
        sheet.text(6.45, top + 1, part.remark, GREY)
        for name in part.words:
            sheet.word(0.95, row, address)
            sheet.box(1.8, row, 2.0, colour)
            sheet.text(1.88, row, name)
            if part.written and name != "reserved":
                content = machine._platform.read(address, 4)
                value = None if content is None else int.from_bytes(content, "little")
                sheet.word(2.95, row, value)
                if value is not None:
                    sheet.text(3.9, row, _meaning(machine, name, value, secure), GREY)
            address, row = (address + 4) % (1 << 32), row - 1
    return sheet


def _meaning(machine: Machine, name: str, value: int, secure: bool) -> str:
    if name in ("LR", "return address"):
        return _function(machine, value & ~1, secure)
    if name == "xPSR":
        number = value & _NUMBER
        mode = f"in {Names(machine.board).exception(number)}" if number else "Thread mode"
        return mode + (", a word of padding above" if value & _PADDED else "")
    return "checked on return" if name == "signature" else ""


def _function(machine: Machine, address: int, secure: bool) -> str:
    found = machine._symbols.function_at(address, secure)
    return clipped(f"{found.name} + {address - found.symbol.address}") if found else ""


def _status(psr: int) -> str:
    masked = [name for bit, name in ((8, "aborts"), (7, "IRQ"), (6, "FIQ")) if psr >> bit & 1]
    state = "Thumb" if psr >> 5 & 1 else "Arm"
    mode = AARCH32_MODES.get(psr & 0x1F, "no")
    return f"{mode} mode, {state}, masks {', '.join(masked) or 'nothing'}"


def _draw_banked(machine: Machine, where: Location, values: Mapping[str, int]) -> Sheet:
    bank, secure = BANK_OF_MODE[where.mode], where.world == "secure"
    saved, link = values[f"spsr_{bank}"], values[f"lr_{bank}"]
    came_secure = secure and not (bank == "mon" and values["scr"] & 1)
    written = [
        (f"SPSR_{bank}", saved, f"the old CPSR: {_status(saved)}"),
        (f"LR_{bank}", link, f"the way back: {_function(machine, link & ~1, came_secure)}"),
        ("CPSR", values["cpsr"], _status(values["cpsr"])),
        ("PC", values["pc"], _function(machine, values["pc"], secure)),
    ]
    suffix = "_s" if secure else "_ns"
    table = values["mvbar" if bank == "mon" else "vbar" + suffix]
    vectors = (table, 0xFFFF_0000)
    for offset, kind in ((0x0C, "i"), (0x10, "d")):
        if values["pc"] - offset in vectors or (bank == "abt" and values[f"{kind}fsr{suffix}"]):
            for name, remark in ((f"{kind}fsr", "why it aborted"), (f"{kind}far", "and where")):
                written.append((name.upper(), values[name + suffix], remark))
    swapped = [(f"SP_{bank}", values[f"sp_{bank}"], "nothing has been pushed there")]
    if bank == "fiq":
        swapped += [(f"R{n}_fiq", values[f"r{n}_fiq"], "") for n in range(8, 13)]
    return _draw_entry(where, written, swapped, 32)


def _draw_level(machine: Machine, where: Location, values: Mapping[str, int]) -> Sheet:
    if not 0 <= where.pc - values[f"vbar_el{values['el']}"] < _VECTOR_TABLE_BYTES:
        raise InputError(f"CPU{where.core} is not in {where.mode}'s vector table; {_ADVICE}")
    return _draw_entry(where, *exception_entry(values, partial(_function, machine)), 64)


def _draw_entry(where: Location, written: Rows, swapped: Rows, bits: int) -> Sheet:
    secure, box = where.world == "secure", 1.9 if bits == 32 else 2.65
    world = where.world.capitalize()
    title = f"CPU{where.core} entered {mode_in_words(where.mode)} in the {world} world"
    sheet, row = Sheet(5.3 + box, len(written) + len(swapped) + 4, title, bits), 0.0
    for heading, rows in (("Written", written), ("Swapped in", swapped)):
        sheet.heading(0.1, row, box, heading, world_colour(secure))
        for name, value, remark in rows:
            row += 1
            sheet.box(0.1, row, box, tint(world_colour(secure), 0.2))
            sheet.text(0.18, row, name)
            sheet.word(1.15, row, value)
            sheet.text(box + 0.2, row, remark.removesuffix(": "), GREY)
        row += 1.5
    sheet.text(0.1, row, "The other registers still hold the interrupted code's values.")
    return sheet
