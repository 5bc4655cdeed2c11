"""What one turn of a loop costs, by the cycle counter, against what the board file says."""

import itertools
import subprocess

import pytest

from twoworlds import Machine, load_board

BOARD = load_board("zynq7000").parameters()
CACHED, UNCACHED, DEVICE, ORDERED, PAGES = (0x1000_0000 + (n << 26) for n in range(5))
UART_STATUS = 0xE000_102C
L2_HIT = 4 + 5 + BOARD["l2.hit"]  # with the latencies that PROGRAM sets

# Four kinds of memory in sections, and a megabyte of 4 KiB pages that all show one frame.
PROGRAM = """
    .syntax unified; .fpu neon; .global _start
    .macro set address, value; movw r0, #:lower16:\\address; movt r0, #:upper16:\\address
        movw r1, #:lower16:\\value; movt r1, #:upper16:\\value; str r1, [r0]; .endm
_start:
    set 0xF8F02108, 0x111; set 0xF8F0210C, 0x121; set 0xF8F02100, 1
    ldr r0, =table; mcr p15, 0, r0, c2, c0, 0
    mov r0, #1; mcr p15, 0, r0, c3, c0, 0; mcr p15, 0, r0, c9, c12, 0
    mov r0, #1 << 31; mcr p15, 0, r0, c9, c12, 1
    mov r0, #0xF00000; mcr p15, 0, r0, c1, c0, 2
    mov r0, #1 << 30; vmsr fpexc, r0
    ldr r0, ={control}; mcr p15, 0, r0, c1, c0, 0; isb
    mov r11, #2
again:
    ldr r0, ={address}; mov r1, r0; mov r2, #0; {before}
    ldr r10, ={turns}
    dsb; mrc p15, 0, r12, c9, c13, 0
    .balign 32
1:  {body}
    subs r10, #1; bne 1b
    dsb; mrc p15, 0, r9, c9, c13, 0; sub r9, r12
    subs r11, #1; bne again
    wfi
function: bx lr
    .ltorg; .balign 16384
table:
    .set n, 0
    .rept 4096
    .if n < 0x140; .word n << 20 | 0x1C0E
    .elseif n < 0x180; .word n << 20 | 0x1C02
    .elseif n < 0x1C0 || n >= 0xE00; .word n << 20 | 0xC06
    .elseif n < 0x200; .word n << 20 | 0xC02
    .else; .word pages + 1
    .endif
    .set n, n + 1
    .endr
pages: .rept 256; .word 0x1000007E; .endr
"""


@pytest.fixture
def run(tmp_path):
    names = itertools.count()

    def run(body, *, address=CACHED, before="", turns=1000, control=0xC5187D, settings=None):
        source = tmp_path / f"{next(names)}.s"
        source.write_text(PROGRAM.format(**locals()))
        elf = source.with_suffix(".elf")
        compiler = ["arm-none-eabi-gcc", "-mcpu=cortex-a9", "-nostdlib", "-Wl,-Ttext=0x100000"]
        subprocess.run([*compiler, source, "-o", elf], check=True)
        machine = Machine(load_board("zynq7000", settings), [elf])
        assert machine.run() == "idle"
        assert machine.registers()["r11"] == 0
        return machine

    return run


@pytest.fixture
def cost(run):
    """Of a turn, the second time that the loop is run."""

    def cost(body, turns=1000, **options):
        return run(body, turns=turns, **options).registers()["r9"] / turns

    return cost


def about(cycles):
    return pytest.approx(cycles, abs=0.15, rel=0.02)


def test_independent_instructions_go_two_at_a_time(cost):
    assert cost("add r2, #1; add r3, #1;" * 8) == about(9)


@pytest.mark.parametrize(
    ("instruction", "latency"),
    [
        ("add r2, #1", 1),
        ("add r2, r3, r2, lsl #2", 2),
        ("mul r2, r2, r3", BOARD["pipeline.multiply"]),
        ("umull r2, r3, r2, r4", BOARD["pipeline.multiply"] + 1),
        ("ldr r0, [r0]", BOARD["pipeline.load"]),
        ("vadd.f32 s0, s0, s1", BOARD["pipeline.float_add"]),
        ("vmul.f64 d0, d0, d1", BOARD["pipeline.float_multiply"] + 1),
        ("vdiv.f64 d0, d0, d1", BOARD["pipeline.double_divide"]),
        ("vadd.i32 d16, d16, d1", BOARD["pipeline.neon"]),
    ],
)
@pytest.mark.parametrize("copies", [1, 8])
def test_a_chain_takes_its_latency_within_a_block_and_across(cost, instruction, latency, copies):
    assert cost(f"{instruction};" * copies, before="str r0, [r0]") == pytest.approx(
        latency * copies, abs=1.1
    )


def test_loads_share_one_unit_and_move_two_registers_at_once(cost):
    assert cost("ldr r2, [r0]; ldr r3, [r0];" * 4) == about(8)
    assert cost("ldm r0, {r1-r8};" * 4) == about(16)


def test_only_a_branch_without_a_pattern_is_mispredicted(cost):
    turn = "mla r2, r2, r4, r5; tst {}; beq 2f; nop; 2:"
    seed = "ldr r4, =1664525; ldr r5, =1013904223; add r2, r11"
    regular = cost(turn.format("r10, #1"), before=seed, turns=20_000)
    random = cost(turn.format("r2, #1 << 30"), before=seed, turns=20_000)
    assert regular < 7
    assert 0.4 < (random - regular) / BOARD["pipeline.mispredict"] < 0.8


def test_calls_and_returns_are_foreseen_unless_prediction_is_off(cost):
    calls = "bl function; bl function"
    assert cost(calls) == about(5)
    assert cost(calls, control=0xC5107D) == about(5 + 5 * BOARD["pipeline.mispredict"])


@pytest.mark.parametrize(("pages", "level"), [(32, 0), (64, 1), (256, 2)])
def test_each_tlb_has_its_reach(run, pages, level):
    walk = f"add r2, #1; and r2, #{pages - 1}; ldr r3, [r0, r2, lsl #12]"
    machine = run(walk, address=PAGES, turns=2048)
    stalls = machine.statistics().stalls.query("cause == 'data TLB miss'")
    in_core = stalls.query("target == 'core'").cycles.sum() / 4096
    assert in_core == pytest.approx(
        sum([0, BOARD["tlb.micro_miss"], BOARD["tlb.walk"]][: level + 1]), abs=0.2
    )
    assert (stalls.query("target == 'ddr'").cycles.sum() / 4096 > 100) == (level == 2)


def test_misses_overlap_unless_each_needs_the_last(cost):
    apart, chained = "ldr r3, [r0], #32", "ldr r3, [r0], #32; add r0, r3"
    in_l2 = {"turns": 8192}
    assert cost(chained, **in_l2) == pytest.approx(L2_HIT + BOARD["pipeline.load"], abs=1.5)
    assert cost(apart, **in_l2) == about(BOARD["l2.line"])
    assert cost(apart, settings={"l1.misses": 1}, **in_l2) == about(L2_HIT)
    in_ddr = {"turns": 65536}
    assert cost(chained, **in_ddr) > 3 * cost(apart, **in_ddr) > 3 * BOARD["l2.line"]


def test_memory_types_cost_in_their_order(cost):
    kinds = (CACHED, UNCACHED, DEVICE, ORDERED)
    cached, uncached, device, ordered = (cost("str r2, [r0], #4", address=a) for a in kinds)
    assert cached < 2 * uncached < device < ordered / 3
    cached, uncached, device, ordered = (cost("ldm r0!, {r2-r5}", address=a) for a in kinds)
    assert 5 * cached < uncached < device / 4
    assert device == ordered


def test_a_barrier_waits_for_a_posted_write(cost):
    work = "str r2, [r0]; {};" + "mul r3, r3, r3;" * 12
    assert cost(work.format("nop"), address=DEVICE) == pytest.approx(48, abs=2)
    assert cost(work.format("dsb"), address=DEVICE) > 100


def test_a_peripheral_costs_its_bus(cost):
    bus = BOARD["buses.io.cycles"] + BOARD["buses.io.latency_cycles"]
    assert cost("ldr r2, [r0]", address=UART_STATUS) == pytest.approx(
        6 * bus + BOARD["l2.miss"], abs=4
    )


def test_flushing_the_l2_costs_each_tag_and_more_for_each_dirty_line(cost):
    flush = "set 0xF8F027FC, 0xFF; 2: ldr r1, [r0]; cmp r1, #0; bne 2b"
    dirty = "mov r3, #8192; 3: str r3, [r0], #32; subs r3, #1; bne 3b"
    empty = cost(flush, turns=1)
    assert empty == about(16384 * (4 + BOARD["l2.maintenance"]))
    burst, row = (BOARD[f"memories.ddr.{key}"] * 650 / 1050 for key in ("cycles", "row_cycles"))
    assert burst < (cost(flush, turns=1, before=dirty) - empty) / 8192 < burst + row
