"""What differs between the boards' processors, for all the tools that look at a machine."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import capstone

from twoworlds._errors import InputError

PHYSICAL_END = 1 << 32  # on every board

AARCH32_MODES = {
    0x10: "User",
    0x11: "FIQ",
    0x12: "IRQ",
    0x13: "Supervisor",
    0x16: "Monitor",
    0x17: "Abort",
    0x1B: "Undefined",
    0x1F: "System",
}
_EXCEPTION_NUMBER = 0x1FF  # in xPSR
_THUMB_BIT = 0x20  # in CPSR


class Architecture:
    bits = 32  # of a register and a virtual address
    elf_machine, elf_name = "EM_ARM", "Arm"
    general: tuple[str, ...] = (*(f"r{n}" for n in range(13)), "sp", "lr", "pc")
    status: str  # the register with the flags

    def mode(self, registers: Mapping[str, int]) -> str:
        raise NotImplementedError

    def in_thumb(self, registers: Mapping[str, int]) -> bool:
        return False

    def it_state(self, registers: Mapping[str, int]) -> int:
        status = registers[self.status]
        return status >> 25 & 3 | status >> 8 & 0xFC if self.in_thumb(registers) else 0

    def decoder(self, thumb: bool) -> capstone.Cs:
        raise NotImplementedError

    def is_address(self, address: int) -> bool:
        return 0 <= address < 1 << self.bits


class _MProfile(Architecture):
    status = "xpsr"

    def mode(self, registers: Mapping[str, int]) -> str:
        return "Handler" if registers["xpsr"] & _EXCEPTION_NUMBER else "Thread"

    def in_thumb(self, registers: Mapping[str, int]) -> bool:
        return True

    def decoder(self, thumb: bool) -> capstone.Cs:
        mode = capstone.CS_MODE_THUMB if thumb else capstone.CS_MODE_ARM
        mode |= capstone.CS_MODE_MCLASS | capstone.CS_MODE_V8
        return capstone.Cs(capstone.CS_ARCH_ARM, mode)


class _AArch32(Architecture):
    status = "cpsr"

    def mode(self, registers: Mapping[str, int]) -> str:
        return AARCH32_MODES[registers["cpsr"] & 0x1F]

    def in_thumb(self, registers: Mapping[str, int]) -> bool:
        return bool(registers["cpsr"] & _THUMB_BIT)

    def decoder(self, thumb: bool) -> capstone.Cs:
        mode = capstone.CS_MODE_THUMB if thumb else capstone.CS_MODE_ARM
        return capstone.Cs(capstone.CS_ARCH_ARM, mode)


class _AArch64(Architecture):
    bits = 64
    elf_machine, elf_name = "EM_AARCH64", "AArch64"
    general = (*(f"x{n}" for n in range(31)), "sp", "pc")
    status = "pstate"

    def mode(self, registers: Mapping[str, int]) -> str:
        return f"EL{registers['el']}"

    def decoder(self, thumb: bool) -> capstone.Cs:
        return capstone.Cs(capstone.CS_ARCH_ARM64, capstone.CS_MODE_ARM)


M_PROFILE, AARCH32, AARCH64 = _MProfile(), _AArch32(), _AArch64()


def mode_in_words(mode: str) -> str:
    return mode if mode.startswith("EL") else f"{mode} mode"


@dataclass(frozen=True)
class Chip:
    """What no board file can change."""

    architecture: Architecture
    core_count: int
    other_masters: Mapping[int, str] = field(default_factory=dict)  # the cores come first
    uarts: tuple[str, ...] = ("uart0", "uart1")
    core_interrupts: Mapping[int, str] = field(default_factory=dict)  # those of no device

    @property
    def cores(self) -> range:
        return range(self.core_count)

    @property
    def core_names(self) -> tuple[str, ...]:
        return tuple(f"cpu{core}" for core in self.cores)

    def checked_core(self, core: int) -> int:
        if core not in self.cores:
            *others, last = map(str, self.cores)
            raise InputError(f"there is no core {core!r}; choose {', '.join(others)} or {last}")
        return core


CHIPS = {
    "musca-a": Chip(M_PROFILE, 2),
    "zynq7000": Chip(
        AARCH32, 2, {2: "the DMA engine", 3: "the BootROM or devcfg", 4: "gem0", 5: "gem1"}
    ),
    "juno": Chip(
        AARCH64,
        4,
        uarts=("uart0", "uart1", "uart2", "uart3"),
        core_interrupts={
            25: "gic_maintenance",
            26: "el2_timer",
            27: "virtual_timer",
            29: "secure_timer",
            30: "physical_timer",
        },
    ),
}
