"""The layouts of a Musca-A: a memory for each part of each partition."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from twoworlds import _tzm
from twoworlds._board_musca_a import Core
from twoworlds._document import Settings
from twoworlds._errors import InputError
from twoworlds._explore.space import Pick, Space, as_size, round_up, stand_in
from twoworlds._explore.survey import HOT_BYTES, Survey, movable
from twoworlds._system import System
from twoworlds._tzm.layout import granule

_TOGETHER = "together"  # an option: with the part that it is split from
_SPLIT_FROM = {"constants": "code", "hot": "code", "stack": "data"}
_LEAST_STACK = 1024  # which the linker script insists on
_PADDING = 64
_VENEERS = 32  # bytes for each hot function, on either side, for calls between memories
_RUNTIME = 1024  # of a thrasher's code, at most


class MuscaSpace(Space):
    def __init__(self, system: System, design: _tzm.Design, subject: str) -> None:
        super().__init__(system, subject)
        self.file, self.board = design.file, design.board
        self.neighbours = [n for n, p in self.file.partitions.items() if p.start and n != subject]
        self.hertz = self.board.core_hertz(self.core_of(subject))
        rams = {name: m.size for name, m in self.board.memories.items() if m.kind == "ram"}
        self.fast = [name for name, size in rams.items() if size < max(rams.values())] or [*rams]
        self._survey = Survey(system)
        self._needs = {}
        for name in self.file.partitions:
            self.hot[name] = self._hot_functions(name)
            self._needs[name] = self._measure(name)
            self._offer(name)
        # The hypervisor shares the Secure partition's world, and goes where that goes.
        self._host = next((n for n, p in self.file.partitions.items() if p.secure), None)
        self._twins = self._find_twins()
        self._explain()

    def settings(self, pick: Pick) -> Settings:
        settings: dict[str, object] = {}
        memories = self.spelt_out(pick)
        for name, partition in self.file.partitions.items():
            sizes = dict(self._needs[name])
            for part, whole in _SPLIT_FROM.items():
                if part in sizes and memories[f"{name}.{part}"] == memories[f"{name}.{whole}"]:
                    sizes[whole] += sizes.pop(part)
                settings[f"partitions.{name}.{part}"] = None
            for part, size in sizes.items():
                placement = self._placement(memories[f"{name}.{part}"], size, partition.secure)
                functions = {"functions": self.hot[name]} if part == "hot" else {}
                settings[f"partitions.{name}.{part}"] = placement | functions
        if self.file.hypervisor and self._host:
            image = self._survey.images["hypervisor"]
            sizes = {"code": image.size(".text") + _PADDING, "data": self.file.hypervisor.data.size}
            for part, size in sizes.items():
                memory = memories[f"{self._host}.{part}"]
                settings[f"hypervisor.{part}"] = self._placement(memory, size, secure=True)
        sharing = len(self.file.guests_on(0))
        if self.file.hypervisor and self.file.hypervisor.slice and sharing > 1:
            settings |= self.whole_cycles(sharing * self.file.hypervisor.slice)
        return settings

    def spelt_out(self, pick: Pick) -> Pick:
        return {key: pick[_whole(key)] if to == _TOGETHER else to for key, to in pick.items()}

    def canonical(self, pick: Pick) -> Pick:
        """Banks that are alike are renamed in the order of their first use."""
        renamed: dict[str, str] = {}
        memories = self.spelt_out(pick)
        for memory in memories.values():
            if memory not in renamed:
                renamed[memory] = next(t for t in self._twins[memory] if t not in renamed.values())
        return {
            key: _TOGETHER if key != _whole(key) and to == memories[_whole(key)] else renamed[to]
            for key, to in memories.items()
        }

    def seeds(self) -> Iterator[Pick]:
        """Wherever the subject's code is: the neighbours wholly out of its way, then their code in
        each memory, and then moved in with it. Last, the subject's hot functions move out."""
        whole = {key: to if key == _whole(key) else _TOGETHER for key, to in self.own.items()}
        code, data, hot = (f"{self.subject}.{part}" for part in ("code", "data", "hot"))

        def neighbours(**parts: str) -> Pick:
            return {
                f"{name}.{p}": memory for name in self.neighbours for p, memory in parts.items()
            }

        for ours in self.board.memories:
            if bank := self._bank_apart(ours, whole[data]):
                yield whole | {code: ours} | neighbours(code=bank, data=bank)
        if bank := self._bank_apart(whole[data]):
            whole |= {key: bank for key in neighbours(data=bank) if whole[key] == whole[data]}
        for ours, theirs in product(self.board.memories, repeat=2):
            yield whole | {code: ours} | neighbours(code=theirs)
        for ours in self.board.memories:
            yield whole | {code: ours} | neighbours(code=ours, data=whole[data])
        yield from (whole | {hot: memory} for memory in self.choices.get(hot, ()))

    def _bank_apart(self, *taken: str) -> str | None:
        """A RAM on another port than these, and if possible on the neighbours' clock."""
        ports = {self.board.memories[name].port for name in taken}
        clocks = {self._core(name).clock for name in self.neighbours}
        free = {
            n: m for n, m in self.board.memories.items() if m.kind == "ram" and m.port not in ports
        }
        return min(free, key=lambda n: (free[n].clock not in clocks, free[n].size), default=None)

    def _core(self, name: str) -> Core:
        return (self.board.cores.cpu0, self.board.cores.cpu1)[self.core_of(name)]

    def alone(self) -> Settings:
        return {f"partitions.{name}.start": False for name in self.neighbours}

    def attacks(self, system: System) -> dict[str, Settings]:
        """One for each port that is shared, since time spent on one port spares the others. The
        Secure partition could simply keep a core that it shares, so there it stays as it is."""
        core = self.core_of(self.subject)
        reach = {
            name: self._reach(system, name)
            for name in self.neighbours
            if not (self.file.partitions[name].secure and self.core_of(name) == core)
        }
        ours = self._reach(system, self.subject)
        shared = [p for p in ours if any(p in reach[n] and self.core_of(n) != core for n in reach)]
        attacks: dict[str, Settings] = {}
        if reach and (not shared or any(self.core_of(name) == core for name in reach)):
            shared.append("cache")
        for port in shared:
            settings: dict[str, object] = {}
            for name in reach:
                defines = reach[name].get(port) or self._through_cache(system, name)
                settings |= stand_in(name, "thrash", defines)
                if (name, "hot") in system._layout:
                    settings[f"partitions.{name}.hot.functions"] = ["unhandled_exception"]
            attacks[port] = settings
        return attacks

    def _reach(self, system: System, name: str) -> dict[str, dict[str, int]]:
        """The ports that a partition can use, each with the macros that make it thrash there."""
        partition, reach = self.file.partitions[name], {}
        for device in (self.board.devices[device] for device in partition.devices):
            address = device.bases[-1 if partition.secure else 0]
            reach[self.board.buses[device.bus].port] = {"TARGET": address, "TARGET_BYTES": 256}

        regions = [region for region in system._layout.values() if region.owner == name]
        waits = {n: m.wait_states + m.seek_cycles for n, m in self.board.memories.items()}
        for region in sorted(regions, key=lambda r: (waits[r.memory], r.part == "code")):
            reach[self.board.memories[region.memory].port] = (  # the slowest memory stays
                self._through_cache(system, name)
                if region.part == "code"
                else {"TARGET": region.address, "TARGET_BYTES": region.size}
            )
        return reach

    def _through_cache(self, system: System, name: str) -> dict[str, int]:
        cache = self._core(name).icache
        length = min(2 * cache.size, system._layout[name, "code"].size - _RUNTIME)
        return {"LINE_BYTES": cache.line, "LINES": max(4, length // cache.line)}

    def _placement(self, memory: str, size: int, secure: bool) -> dict[str, object]:
        size = round_up(size, granule(self.board.memories[memory], secure))
        return {"memory": memory, "size": as_size(size)}

    def _hot_functions(self, name: str) -> list[str]:
        partition = self.file.partitions[name]
        if partition.hot:
            return partition.hot.functions
        for memory in self.board.memories:
            room = self._placement(memory, 2 * HOT_BYTES, partition.secure)

            def system_with(functions: list[str], room: dict[str, object] = room) -> System:
                hot = room | {"functions": functions}
                return self.system.with_settings({f"partitions.{name}.hot": hot})

            with suppress(InputError):  # no room there
                return movable(self._survey.images[name].hottest, system_with)
        return []

    def _measure(self, name: str) -> dict[str, int]:
        """The bytes of each part that there is."""
        image, partition = self._survey.images[name], self.file.partitions[name]
        among_code = image.sections[".text"].stop - image.symbols["constants_start"].address
        hot, veneers = image.size_of(*self.hot[name]), _VENEERS * len(self.hot[name])
        code = image.size(".text", ".hot", ".ARM.exidx", ".data") - among_code - hot
        heap = image.size_of("ucHeap")
        stack = heap + _PADDING + max(_LEAST_STACK, 2 * self._survey.stack_used(name))
        needs = {
            "code": code + veneers + _PADDING,
            "data": image.size(".data", ".bss", ".task_stacks") - heap + _PADDING,
            "constants": among_code + image.size(".constants"),
            "stack": partition.stack.size if partition.stack else stack,
            "hot": hot + 2 * veneers,
        }
        return {part: size for part, size in needs.items() if size}

    def _offer(self, name: str) -> None:
        placements = self.file.partitions[name].placements()
        for part in self._needs[name]:
            memories = [
                key
                for key, memory in self.board.memories.items()
                if memory.kind == "ram" or part not in ("data", "stack")
            ]
            together = [_TOGETHER] if part in _SPLIT_FROM else []
            self.choices[f"{name}.{part}"] = (*together, *memories)
            self.own[f"{name}.{part}"] = (
                placements[part].memory if part in placements else _TOGETHER
            )

    def _find_twins(self) -> dict[str, list[str]]:
        """For each memory, those that differ from it only in name and address."""
        ports = self.board.parameters()["ports"]
        users = [memory.port for memory in self.board.memories.values()]
        users += [bus.port for bus in self.board.buses.values()]
        fixed = self.file.hypervisor if not self._host else None
        traits = {
            name: (
                memory.model_dump(exclude={"base", "port", "mpc"}),
                memory.mpc and memory.mpc.block,
                memory.base >> 24,  # the same bus, and within reach of a branch
                memory.port if users.count(memory.port) > 1 else ports[memory.port],
                fixed and name in (fixed.code.memory, fixed.data.memory) and name,
            )
            for name, memory in self.board.memories.items()
        }
        return {name: [n for n in traits if traits[n] == traits[name]] for name in traits}

    def _explain(self) -> None:
        for twins in dict.fromkeys(tuple(twins) for twins in self._twins.values()):
            if len(twins) > 1:
                self.notes.append(
                    f"{', '.join(twins)} are alike, so layouts that only swap them count as one."
                )
        if self.file.hypervisor and self._host:
            self.notes.append(f"The hypervisor's code and data go with those of {self._host}.")
        for name, needs in self._needs.items():
            sizes = ", ".join(f"{part} {size:,}" for part, size in needs.items())
            self.notes.append(f"The bytes that {name} needs: {sizes}.")
        self.notes.append(
            "Unless the file places a stack, that is FreeRTOS's heap and a main stack of twice the "
            "depth that was seen, or 1 KiB. Check that this is enough for your program."
        )


def _whole(key: str) -> str:
    name, part = key.split(".")
    return f"{name}.{_SPLIT_FROM.get(part, part)}"
