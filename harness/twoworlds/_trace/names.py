"""What exceptions and interrupts are called."""

from twoworlds._architecture import AARCH32, AARCH64, CHIPS, M_PROFILE
from twoworlds._board import Board

M33_FIRST_IRQ = 16
_M33_EXCEPTIONS = {
    2: "NMI",
    3: "HardFault",
    4: "MemManage",
    5: "BusFault",
    6: "UsageFault",
    7: "SecureFault",
    11: "SVCall",
    12: "DebugMonitor",
    14: "PendSV",
    15: "SysTick",
}
_A9_VECTORS = {
    1: "Undefined",
    2: "SVC",
    3: "Prefetch abort",
    4: "Data abort",
    6: "IRQ",
    7: "FIQ",
    10: "SMC",
    11: "Prefetch abort (monitor)",
    12: "Data abort (monitor)",
    14: "IRQ (monitor)",
    15: "FIQ (monitor)",
}
_A64_ASYNCHRONOUS = {1: "IRQ", 2: "FIQ", 3: "SError"}
# By the class in an ESR.
_A64_SYNCHRONOUS = {
    0x00: "Undefined",
    0x01: "Trapped WFI or WFE",
    0x07: "Trapped FP or SIMD",
    0x0E: "Illegal state",
    0x15: "SVC",
    0x16: "HVC",
    0x17: "SMC",
    0x18: "Trapped system register",
    0x20: "Instruction abort",
    0x21: "Instruction abort",
    0x22: "Misaligned PC",
    0x24: "Data abort",
    0x25: "Data abort",
    0x26: "Misaligned SP",
    0x2F: "SError",
    0x3C: "BRK",
}
_FIRST_SHARED_ID = 32


def exception_class(number: int) -> str:
    return _A64_SYNCHRONOUS.get(number, f"Exception class {number:#04x}")


class Names:
    def __init__(self, board: Board) -> None:
        chip = CHIPS[board._file.board]
        self.cores = chip.core_names
        self._architecture = chip.architecture
        self.m_profile = chip.architecture is M_PROFILE
        self.sources = dict(chip.core_interrupts) | {
            number: name
            for name, device in board._file.parameters()["devices"].items()
            for number in device.get("irqs", ())
        }

    def level(self, kind: str, value: int) -> str:
        """The exception level after a mark. An exception's number holds its target."""
        if self._architecture is not AARCH64:
            return ""
        return f"EL{value >> 2 & 3 if kind == 'exception' else value}"

    def exception(self, number: int) -> str:
        if self._architecture is AARCH64:
            name = _A64_ASYNCHRONOUS.get(number & 3) or exception_class(number >> 4)
            return f"{name} (to {self.level('exception', number)})"
        if self._architecture is AARCH32:
            return _A9_VECTORS[number]
        if number >= M33_FIRST_IRQ:
            return self.interrupt(number - M33_FIRST_IRQ)
        return _M33_EXCEPTIONS.get(number, f"exception {number}")

    def interrupt(self, number: int) -> str:
        """A Cortex-M33's own exceptions have negative numbers."""
        if number < 0:
            return self.exception(number + M33_FIRST_IRQ)
        name = f"{'IRQ' if self.m_profile else 'ID'} {number}"
        return f"{name} ({self.sources[number]})" if number in self.sources else name

    def is_shared(self, number: int) -> bool:
        """Whether it is raised at the GIC's distributor, and not at one core."""
        return not self.m_profile and number >= _FIRST_SHARED_ID
