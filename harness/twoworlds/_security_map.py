"""Which world each address and each interrupt belongs to now."""

import re
from typing import Any, Literal, NamedTuple

from twoworlds._architecture import PHYSICAL_END
from twoworlds._board import Board
from twoworlds._core import Platform
from twoworlds._explain import Explainer
from twoworlds._registers import World
from twoworlds._trace.names import Names

# "non-secure": that world can read it. "callable": Secure, with gateways. "blocked": neither world
# can, since the core's attribution and the bus's filter disagree.
Security = Literal["secure", "non-secure", "callable", "blocked"]

_NVIC_ITNS = 0xE000_E380
_GIC_GROUPS = re.compile(r"(?:ICDISR|GICD_IGROUPR)(\d+)")
_READ = 0


class Range(NamedTuple):
    address: int
    size: int
    name: str  # of the memory or the device, as in the board file
    security: Security


class Interrupt(NamedTuple):
    number: int  # an IRQ's on the Musca-A, and a GIC id elsewhere
    name: str  # of the device
    world: World


def address_ranges(platform: Platform, explainer: Explainer, core: int) -> list[Range]:
    """All that is mapped, aliases too, as privileged code finds it. The MPU has no say."""
    ranges: list[Range] = []
    address = 0
    while address < PHYSICAL_END:
        secure, other = (platform.inquire(core, address, _READ, s, True) for s in (True, False))
        end = min(secure["last"], other["last"]) + 1
        if name := explainer.target(secure):
            found = Range(address, end - address, name, _security(secure, other))
            last = ranges[-1] if ranges else None
            if last and last.address + last.size == address and last[2:] == found[2:]:
                found = ranges.pop()._replace(size=end - last.address)
            ranges.append(found)
        address = end
    return ranges


def interrupts(platform: Platform, board: Board, core: int) -> list[Interrupt]:
    """Those that something drives. A GIC's ids below 32 are CPU0's."""
    names = Names(board)
    if names.m_profile:
        words = {n: platform.private_word(core, _NVIC_ITNS + 4 * n) or 0 for n in range(16)}
    else:
        registers = platform.device_registers("gic").items()
        words = {int(n[1]): word for name, word in registers if (n := _GIC_GROUPS.match(name))}
    return sorted(
        Interrupt(n, name, "non-secure" if words[n // 32] >> n % 32 & 1 else "secure")
        for n, name in names.sources.items()
    )


def _security(secure: dict[str, Any], non_secure: dict[str, Any]) -> Security:
    if _passes(non_secure):
        return "non-secure"
    if not _passes(secure):
        return "blocked"
    return "callable" if secure["attribution"] == "callable" else "secure"


def _passes(inquiry: dict[str, Any]) -> bool:
    return not any(refuses and ruling["unit"] != "MPU" for refuses, ruling in inquiry["steps"])
