"""The layouts of a Zynq: what each guest has outside DDR, the use of the L2, and the turns."""

from collections.abc import Iterator
from contextlib import suppress

from twoworlds import _urtz
from twoworlds._document import Settings
from twoworlds._errors import InputError
from twoworlds._explore.space import Pick, Space, as_size, as_time, round_up, stand_in
from twoworlds._explore.survey import HOT_BYTES, Survey, movable
from twoworlds._system import System
from twoworlds._urtz.layout import SEGMENT
from twoworlds._urtz.system_file import SLICE_BYTES

_WAYS = ("all", "4", "2", "1", "0")
_TURNS = {"as given": 1, "halved": 0.5, "doubled": 2}  # all budgets alike, which keeps the shares
_VENEERS = 64  # bytes for each hot function, for its calls back to DDR


class ZynqSpace(Space):
    def __init__(self, system: System, design: _urtz.Design, subject: str) -> None:
        super().__init__(system, subject)
        self.file, self.board = design.file, design.board
        self.guests = {name: p for name, p in self.file.partitions.items() if p.is_guest}
        self.hertz, self.fast = (
            self.board.clocks.hertz()["cpu"],
            ["ocm", *self.board.memories.banks],
        )
        memories = ("ddr", *self.fast)
        self._images = Survey(system).images
        for name, guest in self.guests.items():
            self.hot[name] = self._hot_functions(name)
            segment = str(design.layout[name, "memory"].address // SEGMENT)
            self._offer(f"{name}.segment", (segment,), segment)
            placed = {design.layout[name, part].memory: m for part, m in guest.moved.items()}
            if self.hot[name]:
                own = next((memory for memory, m in placed.items() if m.functions), "ddr")
                self._offer(f"{name}.hot", memories, own)
            own = next((memory for memory, moved in placed.items() if moved.data), "ddr")
            calls = guest.ports or guest.privileged_ports or guest.prints_to or guest.capabilities
            self._offer(f"{name}.data", (own,) if calls else memories, own)
            if calls:
                self.notes.append(
                    f"The data of {name} stays where it is: a hypercall's buffer has to be in DDR."
                )
        if hypervisor := self.file.hypervisor:
            if hypervisor.cache_policy != "none":
                confined = hypervisor.cache_policy == "confined"
                self._offer("l2_ways", _WAYS, str(hypervisor.confined_ways) if confined else "all")
            self._offer("lock_in_l2", ("yes", "no"), "yes" if hypervisor.lock_in_l2 else "no")
            self._offer("turns", tuple(_TURNS), "as given")
        self.notes.append(
            "All segments of DDR are timed alike, so layouts that differ only in those count as "
            "one, and each guest keeps its own."
        )

    def settings(self, pick: Pick) -> Settings:
        settings: dict[str, object] = {}
        for name in self.guests:
            settings |= self._outside_ddr(name, pick)
        if not self.file.hypervisor:
            return settings
        if isinstance(self.system._document.values()["hypervisor"], str):  # its short form
            settings["hypervisor"] = {"kind": self.file.hypervisor.kind}
        if ways := pick.get("l2_ways"):
            settings["hypervisor.cache_policy"] = "full" if ways == "all" else "confined"
            settings["hypervisor.confined_ways"] = None if ways == "all" else int(ways)
        settings["hypervisor.lock_in_l2"] = pick["lock_in_l2"] == "yes"
        factor = _TURNS[pick["turns"]]
        budgets = {f"partitions.{n}.budget": p.budget for n, p in self.file.partitions.items()}
        budgets["hypervisor.domain0"] = self.file.hypervisor.domain0
        turns = {path: int(budget * factor) for path, budget in budgets.items() if budget}
        settings |= {path: as_time(turn) for path, turn in turns.items()}
        settings["measure.warm_up"] = as_time(int(self.file.measure.warm_up * max(1, factor)))
        return {**settings, **self.whole_cycles(sum(turns.values()))}

    def seeds(self) -> Iterator[Pick]:
        """Each change by itself."""
        for key, options in self.choices.items():
            yield from (self.own | {key: option} for option in options)

    def alone(self) -> Settings:
        """The neighbours keep their turns, and sleep through them."""
        return self._neighbours_running("idle", {})

    def attacks(self, system: System) -> dict[str, Settings]:
        settings = self._neighbours_running("thrash", {"BYTES": 2 * self.board.l2.size})
        return {"cache": settings} if settings else {}

    def _neighbours_running(self, program: str, defines: dict[str, int]) -> Settings:
        """Tasks are services that the subject may need, and stay as they are."""
        settings: dict[str, object] = {}
        for name in self.guests.keys() - {self.subject}:
            settings |= stand_in(name, program, defines)
            settings |= {f"partitions.{name}.{part}": None for part in ("ocm", "bank")}
        return settings

    def _offer(self, key: str, options: tuple[str, ...], own: str) -> None:
        self.choices[key], self.own[key] = tuple(dict.fromkeys((own, *options))), own

    def _outside_ddr(self, name: str, pick: Pick) -> Settings:
        image, guest = self._images[name], self.guests[name]
        parts: dict[str, object] = {"ocm": None, "bank": None}
        for memory in sorted({pick.get(f"{name}.hot", "ddr"), pick[f"{name}.data"]} - {"ddr"}):
            functions = self.hot[name] if pick.get(f"{name}.hot") == memory else []
            data = pick[f"{name}.data"] == memory
            size = image.size_of(*functions) + _VENEERS * len(functions)
            if data:
                size += image.size(".data", ".bss")
                size += sum(image.size(f".{part}") for part, own in guest.moved.items() if own.data)
            pages = as_size(round_up(size, SLICE_BYTES))
            moved = {"size": pages, "functions": functions, "data": data}
            if size and memory == "ocm":
                parts["ocm"] = moved
            elif size and parts["bank"]:
                raise InputError(f"partitions.{name}.bank: a guest can use one added bank only")
            elif size:
                parts["bank"] = {"memory": memory, **moved}
        return {f"partitions.{name}.{part}": value for part, value in parts.items()}

    def _hot_functions(self, name: str) -> list[str]:
        if own := [f for moved in self.guests[name].moved.values() for f in moved.functions]:
            return own

        def system_with(functions: list[str]) -> System:
            ocm = {"size": 2 * HOT_BYTES, "functions": functions}
            return self.system.with_settings({f"partitions.{name}.ocm": ocm})

        with suppress(InputError):  # no room
            return movable(self._images[name].hottest, system_with)
        return []
