from dataclasses import dataclass

from twoworlds._display import table


@dataclass(frozen=True)
class Event:
    """Something that firmware did and that its author would want to hear of."""

    time: float  # seconds
    core: int  # or the number of another bus master
    secure: bool
    pc: int
    kind: str  # "denied", "unmapped", "unmodelled", "fault", "lockup" or "lockdown"
    access: str  # "read", "write", "fetch", "return", "write-back" or "table walk"
    address: int
    unit: str
    register: str  # the one that decided, if any
    register_value: int
    function: str | None
    actor: str = ""  # who did it, if no core did
    reason: str = ""  # of a fault or a lockdown

    def __str__(self) -> str:
        when = f"{self.time * 1e3:.6f} ms"
        if self.kind == "lockdown":
            return f"{when}: lockdown: {self.reason}"
        access = f"{self.access} at {self.address:#010x}"
        because = f" ({self.register} = {self.register_value:#010x})" if self.register else ""
        what = {
            "denied": f"{access} refused by {self.unit}",
            "unmapped": f"{access}, where nothing is mapped",
            "unmodelled": f"{access}, in a part of {self.unit} that is not modelled",
            "fault": "faulted",
            "lockup": "locked up",
        }[self.kind]
        reason = f": {self.reason}" if self.reason else ""
        return f"{when}: {self._who()}: {what}{because}{reason}"

    def __repr__(self) -> str:
        return f"<Event: {self}>"

    def _repr_html_(self) -> str:
        return table(self.kind, [[self]])

    def _who(self) -> str:
        world = "Secure" if self.secure else "Non-secure"
        if self.actor:
            return f"{self.actor} ({world})"
        code = f"{self.pc:#010x}" + (f" in {self.function}" if self.function else "")
        return f"CPU{self.core} ({world}, {code})"
