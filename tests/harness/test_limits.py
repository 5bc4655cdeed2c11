"""Each limit of docs/limits.md."""

import json
import os
import resource

import pytest

from twoworlds import (
    InputError,
    Machine,
    _execution,
    build,
    explore,
    load_board,
    load_system,
    new,
    sweep,
)
from twoworlds._marks import Tally
from twoworlds._trace import perfetto

GIB = 1 << 30


def sparse(path, size, start=b""):
    path.write_bytes(start)
    os.truncate(path, size)
    return path


def test_a_huge_file_is_refused_unread(tmp_path):
    huge = sparse(tmp_path / "huge.a", GIB + 1)
    system = load_system(new(tmp_path), {"partitions.logger.sources": ["huge.a"]})
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    for image in (huge, f"{huge}@0"):
        with pytest.raises(InputError, match=r"huge\.a: .*1,073,741,825 bytes.* limit is 1 GiB"):
            Machine("zynq7000", [image])
    for load in (load_system, load_board):
        with pytest.raises(InputError, match=r"huge\.a: .* limit is 1 MiB"):
            load(huge)
    with pytest.raises(InputError, match=r"huge\.a: .* limit is 1 GiB"):
        build(system)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 100_000  # KiB


def test_a_hex_file_has_a_lower_limit(tmp_path):
    with pytest.raises(InputError, match=r"big\.hex: .* limit is 64 MiB"):
        Machine("musca-a", [sparse(tmp_path / "big.hex", (64 << 20) + 1, b":")])


def test_a_file_without_an_end_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "pipe", "/dev/zero"):
        for load in (load_system, load_board, lambda path: Machine(images=[f"{path}@0"])):
            with pytest.raises(InputError, match=f"{path}: it is a pipe or a device"):
                load(path)


def many(base, **more):
    bank = {"size": "4KiB", "port": "more", **more}
    return {f"memories.bank{n}": {"base": base + (n << 12), **bank} for n in range(65)}


@pytest.mark.parametrize(
    ("board", "settings", "cause"),
    [
        ("musca-a", {"memories.esram.size": "257MiB"}, "less than or equal to 268435456"),
        ("musca-a", many(0x6000_0000), "the limit is 64"),
        ("zynq7000", {"memories.ddr.size": "2GiB"}, "less than or equal to 1073741824"),
        ("zynq7000", many(GIB, clock="cpu", cycles=1), "the limit is 64"),
        ("zynq7000", many(GIB, clock="cpu", cycles=1, size="2GiB"), "equal to 1073741824"),
    ],
)
def test_too_much_memory_is_refused(board, settings, cause):
    with pytest.raises(InputError, match=f"memories.*{cause}"):
        load_board(board, settings)


def test_too_many_points_are_not_enumerated():
    for axes in ([range(10**4)] * 3, [range(10**30)], [range(10**9)] * 600):
        with pytest.raises(InputError, match="points, and the limit is 10,000"):
            sweep("tzm-amp", {f"key{n}": axis for n, axis in enumerate(axes)})
    with pytest.raises(InputError, match="layouts: the limit is 10,000"):
        explore("tzm-amp", layouts=10**12)


def test_a_trace_ends_whole_at_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(perfetto, "LARGEST_TRACE", 16 << 10)
    machine = Machine.from_system("tzm-single")
    machine.trace(tmp_path / "t.json", functions=True)
    with pytest.raises(InputError, match=r"t\.json: .* limit of 16 KiB, and ends at .* [um]s"):
        machine.run("1s")
    events = json.loads((tmp_path / "t.json").read_text())
    assert events[0]["args"]["format"] == 1
    assert len(events) > 100
    assert machine.run("1ms") == "time"


def test_a_flood_on_the_console_is_handed_on_in_pieces_and_not_all_kept(assemble_a9, monkeypatch):
    monkeypatch.setattr(_execution, "_KEPT_OUTPUT", 1 << 20)
    flood = "adr r1, block; 1: mov r0, #5; svc 0x123456; b 1b; block: .word 1, 0x200000, 0x10000"
    machine, sizes = Machine("zynq7000", [assemble_a9(flood)]), []
    machine.run("6us", each_slice=lambda printed: sizes.append(len(printed)))
    assert max(sizes) < 2 << 20 < sum(sizes)
    assert len(machine.console) == 1 << 20


def test_the_log_of_events_fills_up(assemble_a9):
    walk = "mov r0, #0x40000000; 1: ldr r1, [r0], #4; b 1b"
    machine = Machine("zynq7000", [assemble_a9(walk)], timing=False)
    machine.run("100us")
    assert machine.registers("cpu0")["r0"] > 0x4000_0000 + 4 * 20_000
    assert len(machine.events) == 10_000


def test_a_mark_s_samples_are_summed_up_as_they_come():
    samples = []
    tally = Tally(samples)
    for value in (3.0, 1.0, 8.0):
        samples += [value] * 60_000
        tally.compact()
        assert len(samples) <= 100_000
    figures = {"mean": 4, "min": 1, "max": 8, "jitter": 7, "rate": 90_000}
    assert tally.metrics("m", 2) == {f"m.{name}": value for name, value in figures.items()}


def test_a_read_past_the_end_of_memory_fails_before_it_is_allocated():
    machine = Machine("musca-a")
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    with pytest.raises(InputError, match="cannot read"):
        machine.read(0x2000_0000, 3 << 30)
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 100_000  # KiB
