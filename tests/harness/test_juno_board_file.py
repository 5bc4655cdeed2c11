import contextlib
import random
import struct
import subprocess

import pytest

from twoworlds import InputError, Machine, load_board, load_system

MACROS = r"""
    .macro poke address, value:vararg
    ldr x0, =\address
    ldr w1, =\value
    str w1, [x0]
    .endm
    .macro scmi header, length, first, second, third
    poke 0x04000DD4, \length
    poke 0x04000DD8, \header
    poke 0x04000DDC, \first
    poke 0x04000DE0, \second
    poke 0x04000DE4, \third
    poke 0x04000DC4, 0
    poke 0x2B1F0308, 1
    ldr x0, =0x04000DC4
9:  ldr w1, [x0]
    tbz w1, #0, 9b
    .endm
    .macro power core, state
    scmi 0x4404, 16, 1, (2 + \core), \state
    .endm
"""
SRAM = 0x2E00_0000
BANK = {"base": 0x1400_0000, "size": "64KiB", "port": "psram", "clock": "50MHz", "cycles": 4}


@pytest.fixture
def program(tmp_path):
    """Makes an ELF file that runs some assembly and then sleeps."""

    def make(body, address=0x8000_0000):
        source, elf = tmp_path / "image.S", tmp_path / "image.elf"
        source.write_text(f"{MACROS}\n.global _start\n_start:\n{body}\n8: wfi; b 8b\n")
        options = ["-nostdlib", "-static", f"-Wl,-n,--build-id=none,-Ttext={address:#x}"]
        subprocess.run(["aarch64-linux-gnu-gcc", *options, source, "-o", elf], check=True)
        return elf

    return make


def words(machine, address, count):
    return list(struct.unpack(f"<{count}I", machine.read(address, 4 * count)))


def test_every_parameter_is_sourced_or_assumed():
    board = load_board("juno")
    assert board.provenance("memories.dram.latency_cycles") == "assumed"
    assert board.provenance("l1.data.size") == "sourced"
    assert {board.provenance(name) for name in board.parameters()} == {"sourced", "assumed"}


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("reset_vector", 2, "multiple of 4"),
        ("fuses.root_key_hash", "12ab", "64 hexadecimal digits"),
        ("fuses.unique_key", "g" * 32, "32 hexadecimal digits"),
        ("scp.answer_time", 10, "a time with its unit"),
        ("clocks.cpu", "3GHz", "less than or equal"),
        ("pipeline.mispredikt", 3, "did you mean 'mispredict'"),
        ("tlb.main", 2, "fewer entries"),
        ("l1.data.size", 512, "each way must hold"),
        ("l2.size", "768KiB", "not a power of two"),
        ("memories.flash", None, "this key is required"),
        ("memories.flash.size", "128MiB", "overlaps memories.flash"),
        ("memories.dram.base", 0x9000_0000, "beyond 4 GiB"),
        ("memories.gic", BANK, "has this name"),
        ("memories.Bank", BANK, "small letters"),
        ("memories.bank", BANK | {"erase_time": "1ms"}, "unknown key"),
        ("devices.tzc", None, "needs this device"),
        ("devices.mhu.irqs", [67], "has 3 interrupt lines"),
        ("devices.uart1.irqs", [115], "already driven"),
        ("devices.uart1.irqs", [224], "ids from 32 to 223"),
        ("devices.uart0.base", 0x8000_0000, "overlaps devices.uart0"),
        ("devices.uart0.guard", "uart0", "'uart1'"),
        ("devices.power", {"base": 0x1000, "bus": "soc"}, "has this name"),
    ],
)
def test_an_impossible_board_is_refused(path, value, cause):
    with pytest.raises(InputError, match=rf"juno\.toml.*{cause}"):
        load_board("juno", {path: value})


def test_a_system_for_another_board_is_refused():
    with pytest.raises(InputError, match=r"juno\.toml.*needs a musca-a"):
        load_system("tzm-native", board=load_board("juno"))


def test_any_board_that_is_accepted_runs(program):
    image = program("ldr x0, =0x80100000; 1: ldr x1, [x0], #72; str x1, [x0]; b 1b")
    stock, generator, accepted = load_board("juno"), random.Random(1), 0
    for name, value in stock.parameters().items():
        if isinstance(value, str) or name.startswith("devices"):
            continue
        with contextlib.suppress(InputError):
            board = stock.with_settings({name: generator.choice([0, 1, 1, 8, 64, 1000, 1 << 16])})
            assert Machine(board, [image]).run("5us") == "time", name
            accepted += 1
    assert accepted > 20


def test_a_raw_image_runs_from_the_reset_vector(program, tmp_path):
    raw = tmp_path / "bl1.bin"
    elf = program("poke 0x7FF80000, 'J'; poke 0x1C0100A4, 0xC0800000", 0x0BEC_0000)
    subprocess.run(["aarch64-linux-gnu-objcopy", "-Obinary", elf, raw], check=True)
    machine = Machine("juno", [f"{raw}@0x08000000", f"{raw}@0x0BEC0000", program("")])
    assert (machine.run("1ms"), machine.exit_status, machine.console) == ("exit", 0, "J")
    with pytest.raises(InputError, match=r"bl1.*no image covers the reset vector at 0x0bec0000"):
        Machine("juno", [f"{raw}@0x08000000"])
    with pytest.raises(InputError, match=r"bl1.*0x80000002, is not the physical address"):
        Machine("juno", [f"{raw}@0x80000002"])


def test_a_bank_and_the_fuses_come_from_the_file(program):
    board = load_board("juno", {"memories.bank": BANK, "fuses.unique_key": f"{0x1234:032x}"})
    copy = "ldr x0, =0x7FE80020; ldr w1, [x0]; ldr x0, =0x14000000; str w1, [x0]"
    machine = Machine(board, [program(copy)])
    machine.run("20us")
    assert words(machine, 0x1400_0000, 1) == [0x1234]


def test_each_device_drives_its_line(program):
    machine = Machine(
        "juno",
        [
            program(
                """
                poke 0x1C020000, 1 << 19    // an SP804 of the second pair
                poke 0x1C120000, 2; poke 0x1C120008, 0xA3
                poke 0x1C0F0000, 2; poke 0x1C0F0008, 1     // the board's watchdog
                poke 0x2A810040, 0x3F; poke 0x2A82002C, 1  // the first timer frame
                poke 0x7FF70038, 0x20; poke 0x7FF70000, 0  // uart1
                poke 0x2B1F0208, 1                         // the Secure doorbell
                poke 0x2A4A0004, 2; poke 0x2A4A0110, 0; poke 0x80000000, 0
                mov x0, #1; msr cntps_ctl_el1, x0; msr cntps_cval_el1, xzr""",
                0x0400_1000,
            )
        ],
    )
    machine.run("50us")
    pending = int.from_bytes(machine.read(0x2C01_0200, 28), "little")
    assert [n for n in range(224) if pending >> n & 1] == [29, 69, 80, 91, 116, 196, 198]


def test_the_scp_starts_a_core_and_wakes_it_from_sleep(program):
    image = program(f"""
        mrs x2, mpidr_el1; and x2, x2, #3
        ldr x0, ={SRAM}; ldr w1, [x0, x2, lsl 2]; add w3, w1, #1; str w3, [x0, x2, lsl 2]
        cbnz x2, 1f
        power 3, 1
        poke 0x2C010000, 1; poke 0x2C010108, 1 << 27; poke 0x2C010858, 8 << 24
        poke 0x2A810040, 0x3F; poke 0x2A820028, 5000; poke 0x2A82002C, 1
        b 8f
    1:  cmp w3, #1; b.ne 8f
        poke 0x2C02F004, 0xFF
        power 3, 2""")
    machine = Machine("juno", [image])
    machine.run("90us")
    assert words(machine, SRAM, 4) == [1, 0, 0, 1]
    machine.run("90us")
    assert words(machine, SRAM, 4) == [1, 0, 0, 2]


@pytest.mark.parametrize(
    ("cause", "syndrome"),
    [
        ("scmi 0x4803, 12, 0, 1, 0", 8),
        ("poke 0x1C0100A4, 0xC0900000", 8),
        ("poke 0x2A490000, 1; poke 0x2A490008, 3", 4),
    ],
)
def test_a_reset_keeps_memory_and_says_why(program, cause, syndrome):
    image = program(f"""
        ldr x0, ={SRAM}; ldr w1, [x0]; cbnz w1, 1f
        poke {SRAM}, 1; poke 0x2A4A0004, 1
        {cause}
        b 8f
    1:  scmi 0x4803, 12, 0, 0, 0""")
    machine = Machine("juno", [image])
    assert (machine.run("1ms"), machine.exit_status) == ("exit", 0)
    assert words(machine, 0x0400_0020, 1) == [syndrome]
    assert machine.registers("tzc")["ACTION"] == 0


@pytest.mark.parametrize(
    ("address", "unit"),
    [
        (0x0400_1000, "Secure-only port"),
        (0x0C00_0000, "Secure-only port"),
        (0x7FE8_0000, "Secure-only port"),
        (0x7FF7_0000, "NIC-400"),
        (0x8000_0000, "TZC-400"),
    ],
)
def test_the_normal_world_is_kept_out(program, address, unit):
    drop = "mov x0, #0x401; msr scr_el3, x0; mov x0, #0x3C9; msr spsr_el3, x0"
    body = f"{drop}; adr x0, 1f; msr elr_el3, x0; eret; 1: ldr x0, ={address}; ldr w1, [x0]"
    machine = Machine("juno", [program(body, SRAM)])
    machine.run("20us")
    first = machine.events[0]
    assert (first.kind, first.address, first.unit) == ("denied", address, unit)
