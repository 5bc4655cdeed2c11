"""What an event says: who, what, which unit, which register, and who last wrote that."""

import json

import pytest

from twoworlds import Machine

# Both open some memory, go on in the Non-secure world at `guest`, and exit on any fault.
MUSCA = r"""
    .macro poke address, value:vararg
    ldr r0, =\address; ldr r1, =\value; str r1, [r0]
    .endm
    poke 0xE000ED08, vectors
    poke 0x5008401C, 15
    poke 0xE000EDDC, 0x20008000; poke 0xE000EDE0, 0x2000FFE1
    poke 0xE000EDD8, 1; poke 0xE000EDDC, 0x40000000; poke 0xE000EDE0, 0x4FFFFFE1
    poke 0xE000EDD0, 1
    .thumb_func
setup:
    {setup}
    ldr r0, =0x2000F000; msr msp_ns, r0; ldr r0, =0x20008000; blxns r0
    .thumb_func
fault:
    exit 0
    .ltorg
    .balign 128
vectors:
    .word 0, 0, 0, fault
guest:
    {guest}
    bx lr
    .ltorg
    .space 128
"""
ZYNQ = """
    poke 0xF8000008, 0xDF0D; poke 0xF8000430, 1
    ldr r0, =vectors; mcr p15, 0, r0, c12, c0, 0
    .type setup, %function
setup:
    {setup}
    cps #0x16; mov r0, #0x31; mcr p15, 0, r0, c1, c1, 0; isb
    ldr r0, =vectors; mcr p15, 0, r0, c12, c0, 0
    mov r0, #0xD3; msr spsr_cxsf, r0; ldr lr, =guest; movs pc, lr
    .type guest, %function
guest:
    {guest}
    dsb; isb
fault:
    exit 0
    .ltorg
    .balign 32
vectors:
    .rept 8; b fault; .endr
"""
FPU = ".fpu neon; mov r0, #0xF00000; mcr p15, 0, r0, c1, c0, 2; mov r0, #1 << 30; vmsr fpexc, r0"
NSACR = "ldr r0, ={}; mcr p15, 0, r0, c1, c1, 2"
CALLABLE = "poke 0xE000EDE0, 0x4FFFFFE3"
WIDER = "poke 0xE000EDE0, 0x5FFFFFE1"
LOCK = "poke 0xF8000004, 0x767B"
ONE_OPEN = "poke 0xF8F01084, 1 << 9"  # interrupt 41


def finished(machine):
    assert machine.run("1ms") == "exit"
    return machine.events


@pytest.fixture
def on_musca(assemble):
    def run(setup, guest):
        machine = Machine("musca-a", [assemble(MUSCA.format(setup=setup, guest=guest))])
        machine.write(0x2000_8000, machine.read(machine.address_of("guest"), 128))
        return finished(machine)

    return run


@pytest.fixture
def on_zynq(assemble_a9):
    return lambda setup, guest: finished(
        Machine("zynq7000", [assemble_a9(ZYNQ.format(setup=setup, guest=guest))])
    )


def history(event):
    return event.writer.function if event.writer else "never" if event.never_written else None


@pytest.mark.parametrize(
    ("setup", "guest", "register", "words", "writer", "silent"),
    [
        ("", "poke 0x20000000, 1", "SAU_CTRL", "no enabled region covers", "_start", False),
        (CALLABLE, "poke 0x40000008, 1", "SAU_RLAR", "region 1 makes", "setup", False),
        (WIDER, "poke 0x50000008, 1", "NSCCFG", "bit 28 is set", "never", False),
        ("", "poke 0x40001008, 1", "APBNSPPC0", "bit 1 is clear", "never", True),
        ("poke 0x50080070, 1; poke 0x50000008, 1", "", "APBNSPPC0", "bit 0 is set", "setup", True),
        ("poke 0x3000A000, 1", "", "BLK_LUT", "block 1 is set", "_start", True),
        ("poke 0x50084000, 1 << 31; poke 0x5008401C, 0", "", "CTRL", "bit 31 locks", "setup", True),
        ("poke 0x50080000, 1; poke 0x50080070, 1", "", "SPCSECCTRL", "bit 0 locks", "setup", True),
        (
            "poke 0xE000ED9C, 0x30001004; poke 0xE000EDA0, 0x30001001; poke 0xE000ED94, 5"
            "; poke 0x30001000, 1",
            *("", "MPU_RBAR", "region 0 is read-only", "setup", False),
        ),
        ("poke 0xE000E380, 8", "poke 0xE000E100, 0x18", "NVIC_ITNS", "IRQ 4 is", "setup", True),
        ("", "poke 0xE000E404, 0x8000", "NVIC_ITNS", "IRQ 5 is clear", "never", True),
        ("", "poke 0xE000EDD0, 2", "", "only Secure accesses", None, True),
    ],
)  # fmt: skip
def test_a_refusal_on_the_musca(on_musca, setup, guest, register, words, writer, silent):
    [event] = on_musca(setup, guest)
    assert (event.register, history(event), event.silent) == (register, writer, silent)
    assert words in event.explain()
    assert (event.mode, event.instruction) == ("privileged thread", "str r1, [r0]")


@pytest.mark.parametrize(
    ("setup", "guest", "register", "words", "writer", "silent"),
    [
        ("", "poke 0x0C000000, 1", "TZ_DDR_RAM", "bit 3 is clear", "_start", False),
        ("poke 0xF8000404, 1", "poke 0x21000, 1", "TZ_OCM_RAM1", "bit 1 is clear", "setup", False),
        ("", "poke 0xE0001000, 1", "security6_apb_slaves", "bit 7 is clear", "never", False),
        ("poke 0xF8900028, 0x3B", "poke 0xF8002030, 1", "security_apb", "bit 2 is", "setup", False),
        ("poke 0xF8F00054, 1", "poke 0xF8F00600, 1", "SNSAC", "bit 4 is clear", "setup", True),
        ("", "poke 0xF8F02900, 1", "aux_control", "bit 26 is clear", "never", False),
        (f"{LOCK}; poke 0xF8000430, 3", "", "SLCR_LOCKSTA", "0xDF0D", "setup", True),
        (ONE_OPEN, "poke 0xF8F01104, 3 << 9", "ICDISR", "interrupt 42 is clear", "setup", True),
        (ONE_OPEN, "poke 0xF8F01428, 0x8080", "ICDISR", "interrupt 40 is clear", "setup", True),
        ("", "poke 0xF8F01108, 1 << 18", "ICDISR", "interrupt 82 is clear", "never", True),
        ("", "poke 0xF8F01F00, 0x10003", "ICDISR", "interrupt 3 is clear", "never", True),
        ("poke 0xF8F00104, 0x40", "poke 0xF8F00104, 0xF0", "ICCPMR", "Secure half", "setup", True),
        ("", "poke 0xF8004D08, 1", "TZ_DMA_NS", "the manager is Secure", "never", True),
        ("", "mrc p15, 0, r0, c1, c1, 0", "", "read of SCR refused by CP15", None, False),
        ("", "mcr p15, 0, r0, c1, c0, 1", "NSACR", "bit 18 is clear", "never", False),
        ("", FPU, "NSACR", "use of the FPU refused", "never", False),
        ("", ".fpu neon; vmov s0, r0", "NSACR", "`vmov s0, r0`", "never", False),
        (NSACR.format(0x8C00), f"{FPU}; veor d0, d0", "NSACR", "use of NEON", "setup", False),
    ],
)  # fmt: skip
def test_a_refusal_on_the_zynq(on_zynq, setup, guest, register, words, writer, silent):
    [event] = on_zynq(setup, guest)
    assert (event.register, history(event), event.silent) == (register, writer, silent)
    assert words in event.explain()
    assert (event.mode, event.function) == ("supervisor", "guest" if guest else "setup")


@pytest.mark.parametrize(
    ("setup", "guest"),
    [
        (ONE_OPEN, "poke 0xF8F01104, 1 << 9; poke 0xF8F01428, 0x8000"),
        (NSACR.format(0xC00), ".fpu neon; vmov s0, r0"),  # its own CPACR forbids that
        ("", "mrc p15, 0, r0, c1, c1, 2; udf #0"),
    ],
)  # fmt: skip
def test_what_a_guest_does_within_its_rights_is_no_event(on_zynq, setup, guest):
    assert on_zynq(setup, guest) == []


def test_a_dma_channel_is_told_who_closed_its_memory(on_zynq):
    program = """
        poke 0xF8003D08, 0x00A00000; poke 0xF8003D0C, program; poke 0xF8003D04, 0
        mov r0, #0x1000; 1: subs r0, #1; bne 1b
        b 2f
    program:
        .byte 0xBC, 1; .word 0x00014205 @ CCR: one word, read as Non-secure
        .byte 0xBC, 0; .word 0x08000000 @ SAR
        .byte 0x04, 0x00, 0, 0          @ DMALD, DMAEND
    2:"""
    event = on_zynq(program, "")[0]
    assert (event.actor, event.instruction, history(event)) == ("DMA channel 0", "", "_start")
    assert "bit 2 is clear" in event.rule


def test_the_command_line_explains_and_saves_it_all(cli, assemble_a9, tmp_path):
    image = assemble_a9(ZYNQ.format(setup="", guest="mov r2, #1 << 27; ldr r3, [r2, #4]"))
    result = cli("run", "--board", "zynq7000", image, "--explain", "--json", "run.json")
    [saved] = json.loads((tmp_path / "run.json").read_text())["events"]
    writer = saved["writer"]
    assert 0 < writer["time"] < saved["time"]
    assert result.stderr.splitlines() == [
        f"twoworlds: {saved['time'] * 1e3:.6f} ms: CPU0 (Non-secure, 0x0010004c in guest): "
        "read at 0x08000004 refused by TZASC (TZ_DDR_RAM = 0x00000001)",
        "    The core was in supervisor mode, executing `ldr r3, [r2, #4]`.",
        "    TZASC: bit 2 is clear, so this 64 MiB segment is Secure.",
        "    TZ_DDR_RAM was last written by CPU0 (Secure, 0x00100014 in _start) "
        f"at {writer['time'] * 1e3:.6f} ms.",
    ]
