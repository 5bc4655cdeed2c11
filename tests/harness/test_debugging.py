"""Halting shows a core between two instructions, and costs it no cycle."""

import os
import random
import signal

import pytest

from twoworlds import InputError, Machine, load_board, load_system

# Thumb code for either core. Its IT blocks have taken and skipped loads, stores and branches.
SUMS = """
    .thumb_func
sums:
    movs r4, #0; movs r5, #0
again:
    tst r4, #1
    itete eq
    addeq r5, #3
second: subne r5, #1
    streq r5, [sp, #-4]
    ldrne r6, [sp, #-4]
    bl leaf
    adds r4, #1; cmp r4, #20
    it ne
    bne again
done:
    wfi; b done
    .type leaf, %function
leaf:
    push {r4-r7, lr}; ldr r7, =0x12345678; mul r7, r5; pop {r4-r7, pc}
    .ltorg
    .size leaf, . - leaf
"""


@pytest.fixture(params=["musca-a", "zynq7000"])
def make(request, assemble, assemble_a9):
    if request.param == "musca-a":
        elf = assemble(SUMS)
    else:
        elf = assemble_a9(f"mov sp, #0x200000; blx sums; .thumb\n{SUMS}")
    return lambda **options: Machine(request.param, [elf], **options)


def state(machine):
    tables = [table.to_dict("records") for table in vars(machine.statistics()).values()]
    return machine.time, tables, machine.console, machine.registers("cpu0")


def finish(machine, picoseconds):
    machine._execution.run(picoseconds - machine._execution.now)
    return state(machine)


@pytest.mark.parametrize("timing", [True, False])
def test_a_stepped_run_equals_a_free_one(make, timing):
    stepped, steps = make(timing=timing), 0
    while stepped.step() == "step":
        steps += 1
    expected = finish(make(timing=timing), 2 * 10**9)
    assert finish(stepped, 2 * 10**9) == expected
    assert steps == sum(row["instructions"] for row in expected[1][0] if row["core"] == 0)


def test_a_breakpoint_inside_an_it_block_changes_nothing(make):
    machine, seen = make(), []
    while machine.run_to("second") == "breakpoint":
        seen.append(machine.registers()["r4"])
        assert machine.disassemble()[0].text.startswith("subne")
    assert seen == list(range(20))
    assert finish(machine, 2 * 10**9) == finish(make(), 2 * 10**9)


def meddle(machine, microseconds, longest):
    """Halts and runs at random, each for up to `longest` microseconds. Returns why it stopped."""
    choose, limit = random.Random(2), f"{longest}us"
    actions = [
        lambda: machine.step(choose.randint(1, 40), time=limit),
        lambda: machine.step(choose.randint(1, 40), core=choose.randrange(2), time="50us"),
        lambda: machine.run_to_world_switch(time=limit),
        lambda: machine.run_to(machine.registers()[choose.choice(["pc", "lr"])], time=limit),
        lambda: machine.run(f"{choose.randint(1, 400 * longest)}ns"),
    ]
    stops = set()
    while (before := machine.time) < microseconds / 1e6:
        stops.add(choose.choice(actions)())
        assert machine.time >= before
    return stops


@pytest.mark.parametrize("name", ["tzm-amp", "tzm-multi", "urtz-two-guests"])
def test_any_mixture_of_halts_leaves_a_hypervisor_as_it_would_be(name):
    machine, free = Machine.from_system(name), Machine.from_system(name)
    assert meddle(machine, 30_000, 1000) >= {"step", "breakpoint", "time"}
    assert finish(machine, 32 * 10**9) == finish(free, 32 * 10**9)


def test_halts_do_not_decide_a_race_between_two_cores_with_no_caches(assemble_a9):
    elf = assemble_a9("""
        poke 0xFFFFFFF0, both; dsb; sev
    both: poke 0xF8F00208, 1; ldr r4, =0x200000; ldr r7, =0xF8F00200
    1:  ldr r5, [r4]; add r5, #1; str r5, [r4]; ldr r6, [r7]; add r8, r6; mov r2, #20
    2:  subs r2, #1; bne 2b; b 1b""")
    machine, free = Machine("zynq7000", [elf]), Machine("zynq7000", [elf])
    assert meddle(machine, 500, 20) >= {"step", "breakpoint", "time"}
    assert finish(machine, 10**9) == finish(free, 10**9)
    assert machine.registers("cpu1")["r8"] == free.registers("cpu1")["r8"] != 0


def test_time_moves_with_each_halt_and_later_runs_count_from_there(make):
    machine = make()
    machine.run_to("leaf")
    first, cycles = machine.time, machine.statistics().cycles.query("core == 0").cycles.sum()
    machine.run_to("leaf")
    second = machine.time
    assert 0 < first < second < 1e-4
    assert machine.statistics().cycles.query("core == 0").cycles.sum() > cycles > 0
    assert machine.run("100ns") == "time"
    assert machine.time == pytest.approx(second + 1e-7, abs=1e-12)
    assert machine.registers()["r4"] < 10


def test_a_limit_or_sleep_ends_a_wait_for_what_never_comes(make):
    machine = make()
    assert machine.run_to_fault(time="200ns") == "time"
    assert machine.run_to_world_switch() == "idle"
    assert machine.step(core=0) == "idle"


def test_where_and_disassembly_name_the_code(make):
    machine = make()
    machine.run_to("leaf")
    here = machine.where()
    assert (here.core, here.world, here.function) == (0, "secure", "leaf")
    assert here.pc == machine.address_of("leaf")
    machine.step(2)
    assert machine.registers()["r7"] == 0x12345678
    leaf = machine.disassemble("leaf")
    assert (leaf[0].text, leaf[-1].text) == ("push {r4, r5, r6, r7, lr}", ".word 0x12345678")
    assert f"=> {here.pc + 4:#010x}  leaf+0x4" in repr(leaf)
    assert any(line.text.endswith("<leaf>") for line in machine.disassemble("again"))


def test_arm_and_thumb_are_told_apart_before_they_run(assemble_a9):
    machine = Machine("zynq7000", [assemble_a9(f"mov sp, #0x200000; blx sums; .thumb\n{SUMS}")])
    lines = machine.disassemble("_start", count=3)
    assert [line.text.split()[0] for line in lines] == ["mov", "blx", "movs"]


@pytest.mark.parametrize(
    ("name", "bank"), [("tzm-single", "vtor"), ("urtz-one-guest", "vbar")], ids=["m33", "a9"]
)
def test_world_switches_alternate_and_each_world_has_its_bank(name, bank):
    machine, worlds = Machine.from_system(name), []
    for _ in range(3):
        assert machine.run_to_world_switch(time="1s") == "world switch"
        worlds.append(machine.where().world)
    assert worlds == ["non-secure", "secure", "non-secure"]
    secure, non_secure = (machine.registers(world=w)[bank] for w in ("secure", "non-secure"))
    assert machine.registers()[f"{bank}_s"] == secure != non_secure


def test_a_fault_halts_at_its_handler(assemble, assemble_a9):
    vectors = "b 1f; .org 12; .word handler; 1:"
    m33 = assemble(f"{vectors} udf #0; .thumb_func; handler: b .")
    a9 = assemble_a9(
        "adr r0, table; mcr p15, 0, r0, c12, c0, 0; udf #0; .balign 32; table: nop; handler: b .",
        "a9",
    )
    for board, elf, mode in (("musca-a", m33, "Handler"), ("zynq7000", a9, "Undefined")):
        machine = Machine(board, [elf])
        assert machine.run_to_fault(time="1ms") == "fault"
        assert (machine.where().function, machine.where().mode) == ("handler", mode)


def test_a_virtual_address_goes_through_the_cores_tables(assemble_a9):
    elf = assemble_a9("""
        poke 0x204004, 0x00100C02; poke 0x206000, 0x00300C02; poke 0x206004, 0x00500C02
        ldr r0, =0x204000; mcr p15, 0, r0, c2, c0, 0
        mov r0, #1; mcr p15, 0, r0, c3, c0, 0; mcr p15, 0, r0, c1, c0, 0; isb
    mapped: b .""")
    machine = Machine("zynq7000", [elf])
    machine.run_to("mapped")
    machine.write(0x800F_FFFE, b"abcd", core=0)
    assert machine.read(0x3F_FFFE, 2) + machine.read(0x50_0000, 2) == b"abcd"
    assert machine.read(0x800F_FFFE, 4, core=0) == b"abcd"
    with pytest.raises(InputError, match="CPU0 has no translation for 0x80200000"):
        machine.read(0x801F_FFFE, 4, core=0)


def test_a_cortex_m33_shows_its_system_control_space(assemble):
    machine = Machine("musca-a", [assemble("b .")])
    machine.step()
    vtor = machine.read(0xE000_ED08, 4, core=0)
    assert int.from_bytes(vtor, "little") == machine.registers()["vtor_s"] != 0


def test_input_reaches_a_halted_guest(assemble_a9):
    elf = assemble_a9("""
        poke 0xE0001000, 0x14
    listen: ldr r1, [r0, #0x2C]; tst r1, #2; bne listen
        ldr r4, [r0, #0x30]
    heard: b .""")
    machine = Machine("zynq7000", [elf])
    machine.run_to("listen")
    machine.send("x")
    assert machine.run_to("heard", time="5ms") == "breakpoint"
    assert machine.registers()["r4"] == ord("x")


@pytest.mark.parametrize("halting", [False, True])
def test_ctrl_c_stops_a_run_and_loses_nothing(halting):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    machine, free = Machine.from_system("tzm-single"), Machine.from_system("tzm-single")

    class Interrupting:
        """Ctrl-C comes at the worst time: while the console's bytes are in flight."""

        def __getattr__(self, name):
            return getattr(machine._platform, name)

        def take_output(self, uart):
            printed = machine._platform.take_output(uart)
            if printed:
                os.kill(os.getpid(), signal.SIGINT)
            return printed

    machine._execution._platform = Interrupting()
    with pytest.raises(KeyboardInterrupt):
        machine.run_to_fault() if halting else machine.run()
    machine._execution._platform = machine._platform
    end = machine._execution.now + 10**9
    assert finish(machine, end)[:3] == finish(free, end)[:3]
    assert machine.console
    assert machine.step(time="1s") == "step"


def test_mistakes_are_named(make):
    machine = make()
    for mistake, message in [
        (lambda: machine.run_to("nowhere"), "'nowhere'"),
        (lambda: machine.run_to(-4), "not a 32-bit address"),
        (lambda: machine.step(core=2), "no core 2"),
        (lambda: machine.read(0, 4, core=2), "no core 2"),
        (lambda: machine.step(0), "cannot step 0"),
        (lambda: machine.registers(world="nonsecure"), "did you mean 'non-secure'"),
        (lambda: machine.registers("uart0", "secure"), "is a device"),
        (lambda: machine.disassemble(1 << 32), "cannot read"),
        (lambda: machine.disassemble(count=0), "cannot show 0"),
    ]:
        with pytest.raises(InputError, match=message):
            mistake()


def test_jupyter_shows_a_users_text_as_text(assemble_a9, tmp_path):
    elf = assemble_a9("""
        poke 0xE0001030, '<'; poke 0xE0001030, 'i'; poke 0xE0001030, '>'; b "<i>"
    "<i>": ldr r0, =0xE000F000; ldr r0, [r0]; b .""")
    board = tmp_path / "<i>.toml"
    board.write_text(load_board("zynq7000")._document.text)
    system = tmp_path / "<i>system.toml"
    system.write_text(load_system("tzm-single")._document.text)
    machine = Machine(board, [elf])
    machine.start_profile()
    machine.run_to("<i>")
    machine.run("1ms")
    named = [machine, machine.disassemble("<i>"), machine.profile(), machine.board]
    for shown in [*named, machine.events[0], load_system(system)]:
        assert "&lt;i&gt;" in shown._repr_html_()
        assert "<i>" not in shown._repr_html_()
    assert repr(machine).startswith("<Machine: zynq7000 at 1.0")
    assert f"{machine.registers()['pc']:#010x}" in machine.registers()._repr_html_()
    assert "asleep" in machine.statistics()._repr_html_()
