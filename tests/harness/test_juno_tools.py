"""Symbols, explanations, the debugger, GDB, traces and pictures, with 64 bits and four cores."""

import json
import re
from functools import partial

import juno_tour
import pytest
from juno_tour import DATUM, HIGH, KERNEL, PROGRAM, SECRET
from test_gdb import cycles, debug, values
from test_pictures import after, texts
from test_traces import names_on, parse

from twoworlds import InputError, Machine, pictures


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    return juno_tour.tour(tmp_path_factory.mktemp("tour"))


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    return juno_tour.crowd(tmp_path_factory.mktemp("crowd"))


@pytest.fixture
def machine(tour):
    return Machine("juno", tour)


def test_an_image_for_the_other_architecture_is_refused(tour, assemble_a9):
    with pytest.raises(
        InputError, match=r"image.elf: .* 32-bit .* runs 64-bit little-endian AArch64"
    ):
        Machine("juno", [assemble_a9("nop")])
    for board in ("musca-a", "zynq7000"):
        with pytest.raises(InputError, match=r"monitor.elf: .* AArch64, .* runs 32-bit"):
            Machine(board, tour[:1])


def test_the_debugger_follows_a_call_through_every_level(machine):
    machine.step()
    assert repr(machine.where()) == "CPU0 (Secure, EL3) at 0x04001000 in _start"
    assert machine.run_to_world_switch(time="1ms") == "world switch"
    assert repr(machine.where()) == f"CPU0 (Non-secure, EL1) at {KERNEL:#x} in _start"
    assert machine.run_to("talk", time="1ms") == "breakpoint"
    visited = []
    for _ in range(8):
        here = machine.where()
        visited.append((here.mode, here.world))
        if here.mode == "EL2":  # whose MMU is off
            assert (here.function, here.pc >> 32) == ("on_hvc", 0)
        machine.step()
    levels = [f"EL{level}" for level in "00112321"]
    assert visited == [(level, "secure" if level == "EL3" else "non-secure") for level in levels]


def test_images_at_one_virtual_address_are_told_apart_by_their_bytes(machine, tour):
    machine.run_to(PROGRAM, time="1ms")
    assert machine.where().image.endswith("program.elf")
    assert Machine("juno", tour).run_to("pretend", time="1ms") == "exit"


def test_high_addresses_are_read_written_and_disassembled(machine):
    machine.run_to("calculate", time="1ms")
    assert machine.address_of("datum") == DATUM - HIGH
    assert machine.variable("datum") == machine.read(DATUM, 8, core=0) == (3).to_bytes(8, "little")
    machine.write(DATUM + 4, b"\7", core=0)
    assert machine.variable("datum")[4] == 7
    assert [line.text for line in machine.disassemble("leaf")] == ["nop", "nop", "ret"]
    assert re.search(r"bl #0xffffff80\w+  <leaf>", repr(machine.disassemble("again", count=6)))
    assert re.match(r"=> 0xffffff80\w+  calculate +fmov d17", repr(machine.disassemble()))
    for wrong, core in ((DATUM, None), (1 << 64, 0), (HIGH - 8, 0), (DATUM, 4)):
        with pytest.raises(InputError):
            machine.read(wrong, 8, core=core)
    with pytest.raises(InputError, match="not a 64-bit address"):
        machine.run_to(1 << 64)


def test_registers_have_64_bits_and_no_banks(machine):
    machine.run_to("calculate", time="1ms")
    registers = machine.registers()
    assert list(registers)[29:36] == ["x29", "x30", "sp", "pc", "pstate", "secure", "el"]
    assert (registers["x4"], registers["scr_el3"]) == (DATUM, 0x531)
    assert "x5 0x0000000000000005" in repr(registers)
    with pytest.raises(InputError, match="no register for each world"):
        machine.registers(world="secure")


def test_a_refusal_is_explained_as_why_foretells(machine):
    assert machine.run_to_fault(time="1ms") == "fault"
    (event,) = machine.events
    assert (event.function, event.address, event.pc >> 32) == ("pry", SECRET + 8, HIGH >> 32)
    assert "The core was in EL1, executing `ldr x3, [x2, #8]`." in event.explain()
    refusal = machine.why(SECRET + 8, core=3).refusal
    assert (refusal.unit, refusal.rule) == ("TZC-400", event.rule)
    allowed = machine.why(0x8000_0000, access="write")
    assert allowed.allowed and allowed.steps[-1].writer.function == "_start"


def test_the_command_line_keeps_addresses_exact(cli, tour, tmp_path):
    options = ("--explain", "--profile", "--json", "run.json", "--time", "1ms")
    result = cli("run", "--board", "juno", *tour, *options)
    assert result.returncode == 0 and "refused by TZC-400" in result.stderr, result.stderr
    assert "leaf" in result.stdout + result.stderr
    written = json.loads((tmp_path / "run.json").read_text())
    assert f"{written['events'][0]['pc']:#x} in pry" in result.stderr
    assert {row["core"] for row in written["cycles"]} == {0, 1, 2, 3}


def test_a_profile_and_timed_calls_know_high_functions(machine):
    machine.start_profile()
    timing = machine.time_calls("leaf")
    machine.run("1ms")
    functions = machine.profile().functions.set_index("function")
    assert (functions.at["leaf", "calls"], functions.at["leaf", "instructions"]) == (5, 15)
    end = (functions["address"] + functions["size"])["leaf"]
    assert int(end) == HIGH + machine.address_of("leaf") + 12
    assert len(timing.seconds) == 5 and "pretend" not in functions.index
    assert functions.at["on_hvc", "instructions"] == 2  # at its physical address


def test_a_trace_has_levels_and_nested_exceptions(machine, tour, tmp_path):
    with machine.trace(tmp_path / "trace.json", functions=True):
        machine.run("1ms")
    tracks, _ = parse(tmp_path / "trace.json")

    names = partial(names_on, tracks)
    assert names("level") == [f"EL{level}" for level in "3101232101"]
    svc, hvc, smc = "SVC (to EL1)", "HVC (to EL2)", "SMC (to EL3)"
    assert names("exception") == [svc, hvc, smc, hvc, svc, svc]
    assert names("refused") == ["read: TZC-400"]
    assert "program.elf" in names("partition") and {"leaf", "on_hvc"} <= set(names("function"))
    free = Machine("juno", tour)
    free.run("1ms")
    assert cycles(machine) == cycles(free)


def test_each_core_takes_its_own_timers_interrupt(tmp_path):
    body = """
        poke 0x2C010000, 1; poke 0x2C010100, 1 << 29
        poke 0x2C02F004, 0xFF; poke 0x2C02F000, 9
        set scr_el3, 0x434; set vbar_el3, vectors
        set cntps_tval_el1, 500; set cntps_ctl_el1, 1
        msr daifclr, #1
    1:  wfi; b 1b
        .ltorg; .balign 0x800
    vectors: .skip 0x300
        function on_fiq
        exit"""
    machine = Machine("juno", [juno_tour.assemble(tmp_path / "timer", body)])
    latency = machine.time_interrupt(29, "on_fiq")
    with machine.record() as recording:
        assert machine.run("1ms") == "exit"
    assert len(latency.seconds) == 1 and 0 < latency.seconds[0] < 1e-6
    assert recording.instants[["unit", "name"]].to_numpy().tolist() == [
        ["cpu0", "ID 29 (secure_timer)"]
    ]
    assert "FIQ (to EL3)" in set(recording.spans["name"])


def test_all_four_cores_are_stopped_and_drawn(crowd):
    machine = Machine("juno", crowd)
    with machine.record() as recording:
        assert machine.run_to("rest", core=2, time="1ms") == "breakpoint"
        assert (machine.where().core, machine.registers()["x9"]) == (2, 2)
        assert machine.run("1ms") == "exit"
    assert {"CPU0", "CPU1", "CPU2", "CPU3"} <= set(texts(pictures.timeline(recording)))
    assert {"CPU3", "trusted_sram"} <= set(texts(pictures.bus(machine)))
    with pytest.raises(InputError, match="choose 0, 1, 2 or 3"):
        machine.where(4)


def test_pictures_show_the_levels_the_entry_and_the_security_map(machine):
    machine.run_to("leaf", time="1ms")
    with pytest.raises(InputError, match="not in EL1's vector table"):
        pictures.stack_frame(machine)
    machine.run_to("on_smc", time="1ms")
    assert after("X4", texts(pictures.banked_registers(machine))) == f"{DATUM:#x}"
    shown = texts(pictures.stack_frame(machine))
    assert {"why: SMC", "the vector for a synchronous exception from a lower level"} <= set(shown)
    assert any(text.startswith("the old PSTATE: EL2 on SP_EL2") for text in shown)
    ranges, interrupts = machine._security_map()
    dram = [(r.address, r.security) for r in ranges if r.name == "dram"]
    assert dram == [(0x8000_0000, "non-secure"), (SECRET, "secure")]
    assert [i.number for i in interrupts if i.world == "non-secure"] == [50]
    assert "29 secure_timer" in texts(pictures.security_map(machine))


def test_gdb_breaks_watches_and_steps_at_high_addresses_and_changes_no_cycle(machine, tour):
    ending, printed = debug(
        machine,
        *("break *leaf", "continue", "continue", "p $x5", "stepi 2", "p $pc", "delete"),
        *("watch *(long*)&datum", "continue", "p $x5", "delete"),
        *("break *on_svc", "continue", "p $el", "stepi 3", "p $el", "p $secure", "p/x $scr_el3"),
        *("p $cpsr >> 2 & 3", "delete", "continue"),
    )
    second, stepped, *rest = values(printed)
    assert (second, rest) == ("2", ["3", "1", "3", "1", "0x531", "3"]), printed
    assert re.fullmatch(r".*0xffffff80\w+ <leaf\+8>", stepped)
    assert "Old value = 0\nNew value = 3" in printed and "exited normally" in printed
    free = Machine("juno", tour)
    assert (ending, free.run(), cycles(machine)) == ("exit", "exit", cycles(free))


def test_gdb_writes_wide_and_vector_registers(machine):
    ending, printed = debug(
        machine,
        *("break *add", "continue", "p $d17.f", "set $d18.f = 2", "set $x20 = -2"),
        *("set $v31.d.u[1] = 0x1122334455667788", "stepi", "p $d0.f", "p/x $v31.s.u", "kill"),
    )
    assert values(printed) == ["1.5", "3.5", "{0x0, 0x0, 0x55667788, 0x11223344}"], printed
    assert (ending, machine.registers()["x20"]) == ("killed", (1 << 64) - 2)


def test_gdb_has_a_thread_for_each_core(crowd):
    _, printed = debug(
        Machine("juno", crowd),
        *("break *rest thread 4", "continue", "info threads", "p $x9", "thread 2", "p $x9"),
    )
    assert re.findall(r"Thread \d \((CPU\d), Secure, EL3\)", printed) == [
        f"CPU{n}" for n in range(4)
    ]
    assert values(printed) == ["3", "1"], printed
