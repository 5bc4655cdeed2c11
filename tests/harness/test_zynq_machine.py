"""The Zynq as a whole: how it starts, how it is reset, and what it tells its user."""

import json
import struct
import subprocess

import pytest
from intelhex import IntelHex

from twoworlds import InputError, Machine, load_board

DDR = 0x10_0000
MAILBOX = 0x18_0000
UNLOCK_SLCR = "poke 0xF8000008, 0xDF0D"
HELLO = "poke 0xE0001030, 'h'; poke 0xE0001030, 'i'; exit 0"
# Counts the starts, and ends the second.
TWICE = (
    f"ldr r4, ={MAILBOX}; ldr r5, [r4]; add r5, #1; str r5, [r4]; cmp r5, #2; bne 1f; exit 0; 1:"
)


def word(machine, address):
    return int.from_bytes(machine.read(address, 4), "little")


def convert(elf, kind, suffix):
    path = elf.with_suffix(suffix)
    subprocess.run(["arm-none-eabi-objcopy", "-O", kind, elf, path], check=True)
    return path


@pytest.fixture
def boot_bin(assemble_a9, tmp_path):
    """Makes a BOOT.BIN whose FSBL runs some assembly, with a partition after it."""

    def make(body):
        fsbl, next_stage = assemble_a9(body, "fsbl", 0), assemble_a9(".space 256", "next")
        (tmp_path / "a.bif").write_text(f"all: {{\n[bootloader] {fsbl}\n{next_stage}\n}}\n")
        command = ["bootgen", "-arch", "zynq", "-image", "a.bif", "-w", "-o", "BOOT.BIN"]
        subprocess.run(command, check=True, cwd=tmp_path, capture_output=True)
        return (tmp_path / "BOOT.BIN").rename(tmp_path / "any-name")

    return make


def test_each_kind_of_image_gives_the_entry(assemble_a9):
    elf = assemble_a9(HELLO)
    raw = f"{convert(elf, 'binary', '.bin')}@{DDR:#x}"
    other = assemble_a9("exit 1", "other", 0x20_0000)
    for image in (elf, convert(elf, "ihex", ".hex"), raw):
        machine = Machine("zynq7000", [image, other])
        assert (machine.run("1ms"), machine.exit_status, machine.console) == ("exit", 0, "hi")


def test_a_hex_file_needs_a_start_record(tmp_path):
    IntelHex({DDR: 1}).write_hex_file(tmp_path / "a.hex")
    with pytest.raises(InputError, match=r"a\.hex: it has no start record"):
        Machine("zynq7000", [tmp_path / "a.hex"])


@pytest.mark.parametrize("address", [0, 0x2_0000, 0xFFFF_0000, 0x1FFF_0000, 0xFC00_0000])
def test_code_runs_from_each_memory(assemble_a9, address):
    machine = Machine("zynq7000", [assemble_a9(HELLO, address=address)])
    assert (machine.run("1ms"), machine.console) == ("exit", "hi")


@pytest.mark.parametrize("address", [0x3_0000, 0x4000_0000, 0xE000_1000, 0xFFFC_0000])
def test_an_image_where_a_cpu_sees_no_memory_is_refused(assemble_a9, address):
    with pytest.raises(
        InputError, match=rf"image\.elf: the board has no memory .* {address:#010x}"
    ):
        Machine("zynq7000", [assemble_a9("nop", address=address)])


def test_an_elf_finds_the_chip_as_an_fsbl_leaves_it(assemble_a9):
    machine = Machine("zynq7000", [assemble_a9("1: wfi; b 1b")])
    assert machine.run() == "idle"
    slcr = machine.registers("slcr")
    assert (slcr["OCM_CFG"], slcr["SLCR_LOCKSTA"], slcr["BOOT_MODE"]) == (0x18, 1, 1)
    assert word(machine, 0xF800_6054) & 7 == 1  # DDR in normal operation
    assert machine.registers("cpu1")["pc"] >= 0xFFFF_FE00
    assert not machine.events


@pytest.mark.parametrize(("multiplier", "cycles"), [(26, 650_000), (16, 400_000)])
def test_the_board_file_sets_the_cpu_clock(assemble_a9, multiplier, cycles):
    board = load_board("zynq7000", {"clocks.arm_multiplier": multiplier})
    machine = Machine(board, [assemble_a9("b .")])
    machine.run("1ms")
    statistics = machine.statistics()
    assert statistics.cycles.query("core == 0")["cycles"].sum() == pytest.approx(cycles, rel=0.002)
    assert set(statistics.caches["cache"]) == {"l1i", "l1d", "l2"}


def test_cpu1_leaves_the_rom_on_an_event(assemble_a9):
    body = "poke 0xFFFFFFF0, second; dsb; sev; b .; second: mrc p15, 0, r4, c0, c0, 5; exit 0"
    machine = Machine("zynq7000", [assemble_a9(body)])
    assert machine.run("1ms") == "exit"
    assert machine.registers("cpu1")["r4"] == 0x8000_0001


@pytest.mark.parametrize(("control", "stop"), [(0x22, "time"), (0x20, "time"), (0, "exit")])
def test_cpu1_restarts_at_zero_once_it_has_its_clock(assemble_a9, control, stop):
    body = f"{UNLOCK_SLCR}; poke 0xF8000244, 0x22; poke 0xF8000244, {control}; b ."
    machine = Machine("zynq7000", [assemble_a9(body), assemble_a9("exit 0", "zero", 0)])
    assert machine.run("100us") == stop


@pytest.mark.parametrize(
    ("cause", "trigger"),
    [
        (19, "poke 0xF8000200, 1"),
        (17, "poke 0xF8F00620, 1000; poke 0xF8F00628, 9"),
        (16, "poke 0xF8005004, 0x920000; poke 0xF8005008, 0x1999; poke 0xF8005000, 0xABC003"),
    ],
)
def test_a_system_reset_clears_devices_and_starts_again(assemble_a9, cause, trigger):
    changes = "poke 0xF8000430, 0xFF; poke 0xE0200018, 0xFF; poke 0xF8F01000, 3"
    image = assemble_a9(f"{TWICE} {UNLOCK_SLCR}; {changes}; {trigger}; 2: wfi; b 2b")
    machine = Machine("zynq7000", [image])
    assert machine.run("5ms") == "exit"
    assert machine.registers("slcr")["REBOOT_STATUS"] >> 16 & 0xF == 1 << cause - 16
    assert [word(machine, a) for a in (0xF800_0430, 0xE020_0018, 0xF8F0_1000)] == [0, 0, 0]


def test_a_private_watchdog_can_reset_its_cpu_alone(assemble_a9):
    body = f"{UNLOCK_SLCR}; poke 0xF800024C, 1; poke 0xF8F00620, 1000; poke 0xF8F00628, 9; b ."
    machine = Machine("zynq7000", [assemble_a9(body), assemble_a9("exit 0", "zero", 0)])
    assert machine.run("1ms") == "exit"
    assert machine.registers("slcr")["SLCR_LOCKSTA"] == 0


def test_a_boot_image_boots_beside_others_and_again_after_a_reset(boot_bin, assemble_a9):
    image = boot_bin(f"{TWICE} {UNLOCK_SLCR}; poke 0xF8000200, 1; b .")
    machine = Machine("zynq7000", [assemble_a9("exit 1"), image])
    assert (machine.run("100ms"), machine.exit_status) == ("exit", 0)
    assert word(machine, MAILBOX) == 2
    assert word(machine, DDR) != 0


def test_a_boot_image_cut_anywhere_is_refused(boot_bin):
    image = boot_bin("exit 0")
    whole = image.read_bytes()
    (fsbl,) = struct.unpack_from("<I", whole, 0x30)
    for length, part in [(0x28, "boot header"), (fsbl + 4, "FSBL"), (-4, "partition 1")]:
        image.write_bytes(whole[:length])
        with pytest.raises(InputError, match=rf"any-name: {part}: truncated"):
            Machine("zynq7000", [image])


def test_a_boot_image_needs_a_zynq_that_boots_from_flash(boot_bin):
    image = boot_bin("exit 0")
    with pytest.raises(InputError, match=r"any-name: .*is for a zynq7000"):
        Machine("musca-a", [image])
    with pytest.raises(InputError, match=r"any-name: .*boot\.mode is 'sd'"):
        Machine(load_board("zynq7000", {"boot.mode": "sd"}), [image])


def test_a_lockdown_ends_the_run_for_good(boot_bin, cli, tmp_path):
    image = boot_bin("exit 0")
    machine = Machine(load_board("zynq7000", {"boot.secure_boot_only": True}), [image])
    assert machine.run("1s") == "lockdown"
    time = machine.time
    assert (machine.run("1s"), machine.time, machine.exit_status) == ("lockdown", time, None)

    fuse = "boot.secure_boot_only=true"
    result = cli("run", "--board", "zynq7000", image, "--set", fuse, "--json", "a.json")
    assert result.returncode == 1
    assert "lockdown" in result.stderr
    assert machine.events[-1].reason in result.stderr
    assert "secure-boot fuse" in result.stderr
    assert json.loads((tmp_path / "a.json").read_text())["stop"] == "lockdown"


def test_run_prints_the_console_and_reports_a_stand_in_once(assemble_a9, cli):
    image = assemble_a9(f"poke 0xE0002000, 1; poke 0xE0002000, 2; {HELLO}")
    result = cli("run", "--board", "zynq7000", image)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (0, "hi", 1)
    assert "write at 0xe0002000, in a part of usb0 that is not modelled" in result.stderr


def test_other_masters_are_named_in_events(assemble_a9):
    body = """
        poke 0xF8003D08, 0x00A00000; poke 0xF8003D0C, program; poke 0xF8003D04, 0
        poke 0xF8007080, 0x10; poke 0xF8007018, 0x40001; poke 0xF800701C, 0x180001
        poke 0xF8007020, 1; poke 0xF8007024, 1
        b .
    program:
        .byte 0xBC, 1; .word 0x00014205 @ CCR: one word, read as Non-secure
        .byte 0xBC, 0; .word 0x00180000 @ SAR
        .byte 0x04, 0x00                @ DMALD, DMAEND"""
    machine = Machine("zynq7000", [assemble_a9(body)])
    machine.run("100us")
    story = "\n".join(map(str, machine.events))
    assert "DMA channel 0 (Non-secure): read at 0x00180000 refused by" in story
    assert "devcfg (Secure): read at 0x00040000, where nothing is mapped" in story


def test_pins_beyond_the_first_bank_can_be_driven(assemble_a9):
    machine = Machine("zynq7000", [assemble_a9("b .")])
    machine.drive_pins(1 << 50 | 1 << 7)
    assert (word(machine, 0xE000_A060), word(machine, 0xE000_A064)) == (1 << 7, 1 << 18)
