from dataclasses import dataclass


@dataclass(frozen=True)
class Event:
    """Something that firmware did and that its author would want to hear of."""

    time: float  # seconds
    core: int
    secure: bool
    pc: int
    kind: str  # "denied", "unmapped", "unmodelled" or "lockup"
    access: str  # "read", "write", "fetch" or "return"
    address: int
    unit: str
    register: str  # the one that decided, if any
    register_value: int
    function: str | None

    def __str__(self) -> str:
        world = "Secure" if self.secure else "Non-secure"
        code = f"{self.pc:#010x}" + (f" in {self.function}" if self.function else "")
        access = f"{self.access} at {self.address:#010x}"
        because = f" ({self.register} = {self.register_value:#010x})" if self.register else ""
        what = {
            "denied": f"{access} refused by {self.unit}{because}",
            "unmapped": f"{access}, where nothing is mapped",
            "unmodelled": f"{access}, in a part of {self.unit} that is not modelled",
            "lockup": f"locked up{because}",
        }[self.kind]
        return f"{self.time * 1e3:.6f} ms: CPU{self.core} ({world}, {code}): {what}"
