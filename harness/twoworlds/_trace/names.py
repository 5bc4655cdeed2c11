"""What exceptions and interrupts are called."""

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
_FIRST_SHARED_ID = 32


class Names:
    def __init__(self, board: Board) -> None:
        self.m_profile = board._file.board == "musca-a"
        self._devices = {
            number: name
            for name, device in board._file.parameters()["devices"].items()
            for number in device.get("irqs", ())
        }

    def exception(self, number: int) -> str:
        if not self.m_profile:
            return _A9_VECTORS[number]
        if number >= M33_FIRST_IRQ:
            return self.interrupt(number - M33_FIRST_IRQ)
        return _M33_EXCEPTIONS.get(number, f"exception {number}")

    def interrupt(self, number: int) -> str:
        """A Cortex-M33's own exceptions have negative numbers."""
        if number < 0:
            return self.exception(number + M33_FIRST_IRQ)
        name = f"{'IRQ' if self.m_profile else 'ID'} {number}"
        return f"{name} ({self._devices[number]})" if number in self._devices else name

    def is_shared(self, number: int) -> bool:
        """Whether it is raised at the GIC's distributor, and not at one core."""
        return not self.m_profile and number >= _FIRST_SHARED_ID
