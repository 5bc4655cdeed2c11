"""Changed copies of the stock system and board files. What is accepted is built and run."""

import copy
import random
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from fuzz.mutation import any_word, damaged, word_near
from fuzz.oracle import Case
from fuzz.rig import SCRIPTS, Rig, examine
from fuzz.traffic import Traffic, discover
from twoworlds import InputError, Machine, System, load_board, load_system
from twoworlds._document import PACKAGE, parse_setting, stock

Tables = dict[str, Any]

_ODD_TEXTS = ["", " ", "\0", "a\nb", "\u202e", "\u0663", "x" * 5000, "a.b", ".", "$(x)", "<b>"]
_ODD_VALUES = [-1, 1 << 32, 1 << 64, 10**30, 1.5, float("nan"), float("inf"), True, [], {}, [[]]]
_UNITS = ["", "KiB", "MiB", "GiB", "Hz", "MHz", "ns", "us", "ms", "s"]
# Names that the platform or the firmware gives to things of its own.
_NAMES = ["cpu0", "matrix", "lockstep", "rom", "wire0", "ddr", "l2", "main", "hypervisor", "int"]
_NOTES = ("fitted", "assumed", "sourced")


class Campaign:
    def __init__(self, folder: Path) -> None:
        self._rig = Rig(folder)
        self._devices = {name: discover(sample) for name, sample in self._rig.samples.items()}
        self._boards = {name: tomllib.loads(p.read_text()) for name, p in stock("board").items()}
        self._boards["zynq7000"]["memories"]["ddr"]["size"] = "16MiB"
        self._boards["juno"]["memories"]["dram"]["size"] = "16MiB"
        systems = [*stock("system").values(), *(PACKAGE / "starter").glob("*.toml")]
        self._systems = [tomllib.loads(path.read_text()) for path in sorted(systems)]
        # The stock files leave most keys to their defaults.
        files = [load_system(path)._file.model_dump(exclude_none=True) for path in sorted(systems)]
        files += [board._file.parameters() for board in self._rig.boards.values()]
        self._known = _entries_by_table([*self._boards.values(), *self._systems, *files])

    def __call__(self, case: Case) -> None:
        if case.rng.random() < 0.6:
            self._try_board(case, case.rng.choice(case.boards))
        else:
            self._try_systems(case)

    def _try_board(self, case: Case, name: str) -> None:
        """Changes that are accepted stay, so the board drifts far from the stock one."""
        rng, tables, board = case.rng, self._boards[name], self._rig.boards[name]
        for _ in range(4 if case.quick else 10):
            changed = self._changed(rng, tables)
            if loaded := _load(case, "board", load_board, changed):
                tables, board = changed, loaded
        board._repr_html_()
        machine = Machine(board, timing=rng.random() < 0.8)
        with suppress(InputError):  # its memories may have moved
            machine = Machine(board, [self._rig.players[name]], timing=rng.random() < 0.8)
            traffic = Traffic(rng, name, self._devices[name])
            for script in SCRIPTS[name].for_each_core():
                script.open_up()
                traffic.add_to(script, 40)
                script.load(machine)
        case.confine()
        machine.run("1ms" if name == "musca-a" else "100us")
        case.reached["board: played"] += any(SCRIPTS[name].rounds_begun(machine))
        examine(machine, rng)

    def _try_systems(self, case: Case) -> None:
        rng, system = case.rng, None
        for source in (PACKAGE / "starter").glob("*.[ch]"):
            (case.folder / source.name).write_bytes(source.read_bytes())
        tables = rng.choice(self._systems)
        for _ in range(4 if case.quick else 20):
            changed = self._changed(rng, tables)
            if loaded := _load(case, "system", load_system, changed):
                tables, system = changed, loaded
        builds_a_kernel = any("linux" in table for _, table in _tables_in(tables, ()))
        slow = builds_a_kernel or tables.get("board") == "juno"  # which builds Trusted Firmware-A
        if system and not case.quick and not slow and rng.random() < 0.05:
            _build_and_run(case, system)

    def _changed(self, rng: random.Random, tables: Tables) -> Tables:
        tables = copy.deepcopy(tables)
        for _ in range(rng.choice([1, 1, 2])):
            section = rng.choice([key for key in tables if key not in _NOTES])
            inside = list(_tables_in(tables[section], (section,)))
            place, table = rng.choice(inside or [((), tables)])
            self._change(rng, table, self._known.get(_kind(place), []))
        return tables

    def _change(self, rng: random.Random, table: Tables, known: list[tuple[str, Any]]) -> None:
        key, value = rng.choice([*table.items()] or [("key", 0)])
        other_key, other = copy.deepcopy(rng.choice(known or [(key, value)]))
        choice = rng.random()
        if choice < 0.05:
            table.pop(key, None)
        elif choice < 0.2:  # the same again, under another name or in another place
            name = rng.choice([*_NAMES, f"{key}_mpc", f"{key}_guard", "more", "other", other_key])
            table[name] = table.pop(key, value) if rng.random() < 0.4 else _moved(rng, value)
        elif choice < 0.4:
            table[other_key] = other
        elif choice < 0.55:
            table[other_key] = _near(rng, other)
        else:
            table[key] = _near(rng, value)


def _tables_in(value: Any, place: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Tables]]:
    if isinstance(value, dict):
        yield place, value
        for key, inner in value.items():
            yield from _tables_in(inner, (*place, key))


def _kind(place: tuple[str, ...]) -> tuple[str, ...]:
    """Every second key is a name that the user chose."""
    return tuple("*" if depth % 2 else key for depth, key in enumerate(place))


def _entries_by_table(files: list[Tables]) -> dict[tuple[str, ...], list[tuple[str, Any]]]:
    entries: dict[tuple[str, ...], list[tuple[str, Any]]] = {}
    for file in files:
        for place, table in _tables_in(file, ()):
            entries.setdefault(_kind(place), []).extend(
                (key, value) for key, value in table.items() if "None" not in repr(value)
            )
    return entries


def _moved(rng: random.Random, value: Any) -> Any:
    value = copy.deepcopy(value)
    if isinstance(value, dict) and isinstance(value.get("base"), int):
        value["base"] += rng.choice([0x1000, 0x10_0000, 0x200_0000, 0x6000_0000])
        for key in ("irqs", "mpc"):
            value.pop(key, None)
    return value


def _near(rng: random.Random, value: Any) -> Any:
    if rng.random() < 0.1:
        return copy.deepcopy(rng.choice([*_ODD_VALUES, *_ODD_TEXTS]))
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        limits = [0, 1, 2, 3, 16, 63, 64, 100, 127, 256, 1000, 10_000, 1 << 16]
        return rng.choice(
            [rng.choice(limits), rng.choice(limits), 2 * value, word_near(rng, value)]
        )
    if isinstance(value, list):
        more = _near(rng, rng.choice(value)) if value else rng.choice([0, *_NAMES, *_ODD_TEXTS])
        return rng.choice([value[1:], value * 2, [*value, more], [more]])
    if isinstance(value, str) and (quantity := re.fullmatch(r"(\d+)(\D+)", value)):
        number = rng.choice([_near(rng, int(quantity[1])), 1 << rng.randrange(12), any_word(rng)])
        return f"{number}{rng.choice([quantity[2], quantity[2], rng.choice(_UNITS)])}"
    return rng.choice([value, *_NAMES, f"{value}{rng.choice(_ODD_TEXTS)}"])


def _load(case: Case, kind: str, load: Any, tables: Tables) -> Any:
    """None, if it is refused."""
    rng, path = case.rng, case.folder / "mine.toml"
    content = tomlkit.dumps(tables).encode()
    settings = []
    if rng.random() < 0.1:
        content = damaged(rng, content)
    elif rng.random() < 0.1:
        place, table = rng.choice(list(_tables_in(tables, ())))
        key, value = rng.choice([*table.items(), ("", 0), ("a.b", 0)])
        settings.append(f"{'.'.join([*place, key])}={_near(rng, value)}")
    path.write_bytes(content)
    try:
        loaded = load(path, dict(map(parse_setting, settings)))
    except InputError as error:
        case.reached[f"{kind}: refused"] += 1
        assert path.name in str(error), error
        return None
    case.reached[f"{kind}: accepted"] += 1
    return loaded


def _build_and_run(case: Case, system: System) -> None:
    try:
        machine = Machine.from_system(system)
    except InputError:
        case.reached["system: does not build"] += 1
        return
    case.confine()
    machine.run("2ms")
    case.reached["system: run"] += 1
