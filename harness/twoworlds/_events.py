"""What firmware did wrong, as data and in words."""

from dataclasses import dataclass

from twoworlds._architecture import mode_in_words
from twoworlds._display import table


def _when(seconds: float) -> str:
    return f"{seconds * 1e3:.6f} ms"


def _who(core: int, secure: bool, pc: int, function: str | None, actor: str) -> str:
    world = "Secure" if secure else "Non-secure"
    if actor:
        return f"{actor} ({world})"
    return f"CPU{core} ({world}, {pc:#010x}" + (f" in {function})" if function else ")")


@dataclass(frozen=True)
class Writer:
    """The last write to a register."""

    time: float  # seconds
    core: int  # or the number of another bus master
    secure: bool
    pc: int
    function: str | None
    actor: str = ""  # who did it, if no core did

    def __str__(self) -> str:
        who = _who(self.core, self.secure, self.pc, self.function, self.actor)
        return f"{who} at {_when(self.time)}"


@dataclass(frozen=True, kw_only=True)
class Ruling:
    """How one unit judged an access."""

    unit: str
    register: str  # the one that decided, if any
    register_value: int
    rule: str = ""  # which of its bits or regions, in words
    writer: Writer | None = None
    never_written: bool = False  # with no writer either, the value has no single source
    silent: bool = False  # a refusal of which firmware hears nothing

    def _setting(self) -> str:
        return f" ({self.register} = {self.register_value:#010x})" if self.register else ""

    def _history(self) -> list[str]:
        if self.writer:
            return [f"{self.register} was last written by {self.writer}"]
        return [f"{self.register} was never written since reset"] if self.never_written else []


@dataclass(frozen=True, kw_only=True)
class Event(Ruling):
    """Something that firmware did and that its author would want to hear of."""

    time: float  # seconds
    core: int  # or the number of another bus master
    secure: bool
    pc: int
    kind: str  # "denied", "stale", "unmapped", "unmodelled", "fault", "lockup" or "lockdown"
    access: str  # "read", "write", "fetch", "use", "return", "write-back" or "table walk"
    address: int
    function: str | None
    actor: str = ""  # who did it, if no core did
    reason: str = ""  # of a fault or a lockdown
    subject: str = ""  # a register or a unit that has no address, or the cache with a stale line
    mode: str = ""
    instruction: str = ""  # if one asked for the access

    def __str__(self) -> str:
        if self.kind == "lockdown":
            return f"{_when(self.time)}: lockdown: {self.reason}"
        who = _who(self.core, self.secure, self.pc, self.function, self.actor)
        reason = f": {self.reason}" if self.reason else ""
        return f"{_when(self.time)}: {who}: {self._what()}{self._setting()}{reason}"

    def explain(self) -> str:
        """The same in full, on several lines."""
        running = f", executing `{self.instruction}`" if self.instruction else ""
        lines = [
            str(self),
            self.mode and f"The core was in {mode_in_words(self.mode)}{running}.",
            self.rule and f"{self.unit}: {self.rule}.",
            *(f"{line}." for line in self._history()),
            self._consequence(),
        ]
        return "\n    ".join(filter(None, lines))

    def __repr__(self) -> str:
        return f"<Event: {self}>"

    def _repr_html_(self) -> str:
        return table(self.kind, [[line.strip()] for line in self.explain().splitlines()])

    def _what(self) -> str:
        access = f"{self.access} at {self.address:#010x}"
        if self.kind == "denied" and self.subject:
            return f"{self.access} of {self.subject} refused by {self.unit}"
        if self.kind == "denied" and self.access == "write-back":
            return f"data is lost: {access} refused by {self.unit}"
        return {
            "denied": f"{access} refused by {self.unit}",
            "stale": f"{access} hit a Non-secure line in the {self.subject}, "
            f"though {self.unit} has since made that memory Secure",
            "unmapped": f"{access}, where nothing is mapped",
            "unmodelled": f"{access}, in a part of {self.unit} that is not modelled",
            "fault": "faulted",
            "lockup": "locked up",
        }[self.kind]

    def _consequence(self) -> str:
        if self.kind == "stale":
            return "Clean and invalidate its Non-secure lines before memory becomes Secure."
        if self.kind == "denied" and self.access == "write-back":
            return (
                "What was written to this line never reached memory. Clean it before that closes."
            )
        if self.silent:
            effect = "what was refused had no effect" if self.access == "write" else "it read zero"
            return f"There was no fault: {effect}."
        return ""
