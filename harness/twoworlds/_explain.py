"""Puts the platform's events and rulings into words, with the images' symbols."""

import functools
from dataclasses import dataclass
from typing import Any, Literal, get_args

from twoworlds._architecture import CHIPS, PHYSICAL_END, Architecture
from twoworlds._board import Board
from twoworlds._core import Platform
from twoworlds._errors import InputError, suggest
from twoworlds._events import Event, Ruling, Writer
from twoworlds._registers import World
from twoworlds._symbols import Symbols
from twoworlds._units import PICOSECONDS

Access = Literal["read", "write", "fetch"]

_NOT_BY_THE_INSTRUCTION = ("fetch", "write-back")
_SECURE_ALIAS = 0x1000_0000


@dataclass(frozen=True, kw_only=True)
class Step(Ruling):
    refuses: bool

    def __str__(self) -> str:
        verdict = ("refuses silently" if self.silent else "refuses") if self.refuses else "passes"
        first = f"{self.unit} {verdict}: {self.rule}{self._setting()}"
        return "\n    ".join([first, *self._history()])


@dataclass(frozen=True)
class Answer:
    """What would become of an access. Its steps end with the first that refuses."""

    address: int
    world: World
    access: Access
    target: str | None  # the memory or device there, if any
    steps: tuple[Step, ...]
    cache: str = ""  # that holds the line, and would answer a cached access before any filter

    @property
    def refusal(self) -> Step | None:
        return next((step for step in self.steps if step.refuses), None)

    @property
    def allowed(self) -> bool:
        return self.target is not None and self.refusal is None

    def __repr__(self) -> str:
        asked = f"A {self.world.capitalize()} {self.access} at {self.address:#010x}"
        place = f" ({self.target})" if self.target else ""
        verdict = "is allowed" if self.target else "reaches nothing"
        lines = [
            f"{asked}{place} {f'is refused by {self.refusal.unit}' if self.refusal else verdict}.",
            *(f"{number}. {step}" for number, step in enumerate(self.steps, 1)),
        ]
        if self.refusal and self.cache:
            lines.append(
                f"But the {self.cache} still holds the line, so a cached access would hit."
            )
        return "\n".join(lines)


class Explainer:
    def __init__(self, platform: Platform, board: Board, symbols: Symbols) -> None:
        self._platform = platform
        self._symbols = symbols
        self._chip = CHIPS[board._file.board]
        self._devices = {
            base: name
            for name, device in board._file.for_platform()["devices"].items()
            for base in (device["base"], device["base"] + _SECURE_ALIAS * device.get("aliased", 0))
        }

    def events(self, first: int) -> list[Event]:
        return [self._event(**fields) for fields in self._platform.events(first)]

    def why(
        self, address: int, world: World, access: Access, core: int, privileged: bool
    ) -> Answer:
        for kind, given, known in (("world", world, World), ("access", access, Access)):
            if given not in get_args(known):
                raise InputError(
                    f"unknown {kind} {given!r}; {suggest(str(given), get_args(known))}"
                )
        if not isinstance(address, int) or not 0 <= address < PHYSICAL_END:
            raise InputError(f"{address!r} is not a 32-bit address")
        number = get_args(Access).index(access)
        found = self._platform.inquire(core, address, number, world == "secure", privileged)
        steps = []
        for refuses, ruling in found["steps"]:
            steps.append(Step(refuses=refuses, **self._ruling(**ruling)))
            if refuses:
                break
        return Answer(address, world, access, self.target(found), tuple(steps), found["cache"])

    def target(self, inquiry: dict[str, Any]) -> str | None:
        """The platform knows a device only by its bus."""
        name: str | None = inquiry["target"]
        return name and self._devices.get(inquiry["base"], name)

    def _event(
        self,
        *,
        ruling: dict[str, Any],
        physical_pc: int,
        code: int | None,
        thumb: bool,
        **fields: Any,
    ) -> Event:
        fields["time"] /= PICOSECONDS
        pc, function, instruction = fields["pc"], None, ""
        if not fields["actor"]:
            function = self._function(pc, fields["secure"], physical_pc)
        if code is not None and fields["access"] not in _NOT_BY_THE_INSTRUCTION:
            instruction = _disassemble(code, pc, thumb, self._chip.architecture)
        return Event(**fields, **self._ruling(**ruling), function=function, instruction=instruction)

    def _ruling(
        self,
        *,
        value: int,
        rule: str,
        index: int,
        writer: tuple[int, int, bool, int] | None,
        **fields: Any,
    ) -> dict[str, Any]:
        written = self._writer(*writer) if writer else None
        return {**fields, "register_value": value, "rule": rule.format(index), "writer": written}

    def _writer(self, time: int, master: int, secure: bool, pc: int) -> Writer:
        actor = self._chip.other_masters.get(master, "")
        function = None if actor else self._function(pc, secure, None)
        return Writer(time / PICOSECONDS, master, secure, pc, function, actor)

    def _function(self, pc: int, secure: bool, physical: int | None) -> str | None:
        found = self._symbols.function_running(pc, secure, physical)
        return found.name if found else None


@functools.lru_cache(1024)
def _disassemble(code: int, address: int, thumb: bool, architecture: Architecture) -> str:
    decoder = architecture.decoder(thumb)
    for _, _, mnemonic, operands in decoder.disasm_lite(code.to_bytes(4, "little"), address, 1):
        return f"{mnemonic} {operands}".strip()
    return ""
