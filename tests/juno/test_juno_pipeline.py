"""What one turn of a loop costs, by the cycle counter, against what the board file says."""

import itertools
import subprocess

import pytest

from case_images import stock_board
from twoworlds import Machine, load_board

BOARD = stock_board("juno").parameters()
DEVICE, UNCACHED, CACHED, PAGES = (0x2E00_0000, 0x5000_0000, 0x9000_0000, 0xC000_0000)
GIC_TYPE = 0x2C01_0004
CACHES_ON, CACHES_OFF = 0x30C5_1835, 0x30C5_0830

# Three kinds of memory in blocks, and a gigabyte of 4 KiB pages that all show one frame.
PROGRAM = """
    .global _start
_start:
    mov x0, #0x40; msr s3_1_c15_c2_1, x0; msr cptr_el3, xzr
    adr x0, table; msr ttbr0_el3, x0; ldr x0, =0xFF4404; msr mair_el3, x0
    ldr x0, =0x80803520; msr tcr_el3, x0; adr x0, vectors; msr vbar_el3, x0
    mov x0, #1; msr pmcr_el0, x0; mov x0, #1 << 31; msr pmcntenset_el0, x0
    ldr x0, ={control}; msr sctlr_el3, x0; isb
    ldr x4, =6364136223846793005; ldr x5, =1442695040888963407
    mov x2, #0; mov x11, #2
again:
    ldr x0, ={address}; ldr x10, ={turns}; {before}
    dsb sy; mrs x12, pmccntr_el0
    .balign 64
1:  {body}
    subs x10, x10, #1; b.ne 1b
    dsb sy; mrs x9, pmccntr_el0; sub x9, x9, x12
    subs x11, x11, #1; b.ne again
    wfi
function: ret
    .ltorg; .balign 0x800
vectors: .space 0x200; eret
    .balign 4096
table: .quad 0x401, 0x80000705, 0x80000709, middle + 3; .balign 4096
middle: .rept 512; .quad pages + 3; .endr
pages: .rept 512; .quad 0x9000070B; .endr
"""


@pytest.fixture
def run(tmp_path):
    names = itertools.count()

    def run(body, *, address=CACHED, before="", turns=1000, control=CACHES_ON, settings=None):
        source = tmp_path / f"{next(names)}.s"
        source.write_text(PROGRAM.format(**locals()))
        compiled, elf = source.with_suffix(".o"), source.with_suffix(".elf")
        subprocess.run(["aarch64-linux-gnu-as", source, "-o", compiled], check=True)
        layout = ["-n", "-Ttext=0x80000000"]
        subprocess.run(["aarch64-linux-gnu-ld", *layout, compiled, "-o", elf], check=True)
        machine = Machine(load_board("juno", settings) if settings else stock_board("juno"), [elf])
        assert machine.run("1s") in ("idle", "time")
        assert machine.registers()["x11"] == 0
        return machine

    return run


@pytest.fixture
def cost(run):
    """Of a turn, the second time that the loop is run."""

    def cost(body, turns=1000, **options):
        return run(body, turns=turns, **options).registers()["x9"] / turns

    return cost


def about(cycles):
    return pytest.approx(cycles, abs=0.15, rel=0.02)


def scatter(lines, shift=6):
    """Visits so many lines in an order with no stride. Each load needs the one before."""
    return (
        f"madd x2, x2, x4, x5; and x3, x2, #{lines - 1}; lsl x3, x3, #{shift}\n"
        "ldr x3, [x0, x3]; add x2, x2, x3"
    )


def test_independent_instructions_go_two_at_a_time(cost):
    assert cost("add x2, x2, #1; add x3, x3, #1;" * 7) == about(8)
    assert cost("add x2, x2, #1;" * 14) == pytest.approx(14.5, abs=0.6)


def test_loads_share_one_unit(cost):
    assert cost("ldr x2, [x0]; ldr x3, [x0];" * 4) == pytest.approx(8.5, abs=0.6)
    assert cost("ldr x2, [x0]; add x3, x3, #1;" * 4) == about(5)


@pytest.mark.parametrize(
    ("instruction", "parameter"),
    [
        ("add x2, x3, x2, lsl #7", "shifted"),
        ("mul x2, x2, x3", "multiply"),
        ("ldr x0, [x0]", "load"),
        ("fadd d0, d0, d1", "float_add"),
        ("fmul d0, d0, d1", "float_multiply"),
        ("fdiv s0, s0, s1", "float_divide"),
        ("fdiv d0, d0, d1", "double_divide"),
        ("add v0.4s, v0.4s, v1.4s", "neon"),
    ],
)
@pytest.mark.parametrize("copies", [1, 20])
def test_a_chain_takes_its_latency_within_a_block_and_across(cost, instruction, parameter, copies):
    latency = BOARD[f"pipeline.{parameter}"]
    chain = {"body": f"{instruction};" * copies, "before": "str x0, [x0]"}
    assert cost(**chain) == pytest.approx(latency * copies, abs=1.1)
    if copies > 1:
        slower = cost(**chain, settings={f"pipeline.{parameter}": latency + 2})
        assert slower == pytest.approx((latency + 2) * copies, abs=1.1)


def test_other_work_hides_a_loads_latency(cost):
    filler = "add x6, x6, #1;" * 2
    used_at_once = cost(f"ldr x2, [x0]; add x3, x2, #1; {filler}" * 3)
    assert cost(f"ldr x2, [x0]; {filler} add x3, x2, #1;" * 3) <= used_at_once - 3


@pytest.mark.parametrize("penalty", [BOARD["pipeline.mispredict"], 30])
def test_only_a_branch_without_a_pattern_is_mispredicted(cost, penalty):
    turn = "madd x2, x2, x4, x5; tbz {}, 2f; nop; 2:"
    options = {"turns": 20_000, "settings": {"pipeline.mispredict": penalty}}
    regular, random = (cost(turn.format(bit), **options) for bit in ("x10, #0", "x2, #60"))
    assert regular < 7
    assert 0.4 < (random - regular) / penalty < 0.9


def test_returns_are_foreseen_and_changing_targets_are_not(cost):
    calls = "bl function; bl function"
    assert cost(calls, settings={"pipeline.mispredict": 30}) == about(cost(calls))
    jump = "adr x6, 2f; and x7, x10, #{}; add x6, x6, x7, lsl #2; br x6; 2: nop"
    extra = cost(jump.format("1 << 20")) - cost(jump.format(1))
    assert -extra == pytest.approx(BOARD["pipeline.mispredict"], abs=1.5)


def test_an_exception_refills_the_pipeline(cost):
    usual = cost("svc 0")
    assert usual > BOARD["pipeline.exception"]
    slower = cost("svc 0", settings={"pipeline.exception": BOARD["pipeline.exception"] + 10})
    assert slower - usual == about(10)


@pytest.mark.parametrize(("pages", "level"), [(8, 0), (256, 1), (4096, 2)])
@pytest.mark.parametrize("settings", [{}, {"tlb.micro_miss": 5, "tlb.walk": 30}])
def test_each_tlb_has_its_reach(run, pages, level, settings):
    walk = f"add x2, x2, #1; and x3, x2, #{pages - 1}; lsl x3, x3, #12; ldr x3, [x0, x3]"
    stalls = run(walk, address=PAGES, turns=8192, settings=settings).statistics().stalls
    each = stalls.query("cause == 'data TLB miss'").cycles.sum() / 16384
    board = BOARD | settings
    steps = [0, board["tlb.micro_miss"], board["tlb.walk"] + board["l2.hit"]]
    assert each == pytest.approx(sum(steps[: level + 1]), abs=1, rel=0.05)


@pytest.mark.parametrize("hit", [BOARD["l2.hit"], 40])
def test_a_miss_in_l1_costs_the_l2s_latency(cost, hit):
    options = {"turns": 4096, "settings": {"l2.hit": hit}}
    assert cost(scatter(4096), **options) - cost(scatter(64), **options) == pytest.approx(
        hit, rel=0.05
    )


@pytest.mark.parametrize("latency", [BOARD["memories.dram.latency_cycles"], 200])
def test_a_miss_in_l2_costs_the_drams(cost, latency):
    options = {"turns": 2048, "settings": {"memories.dram.latency_cycles": latency}}
    dram = latency + BOARD["memories.dram.cycles"] + BOARD["memories.dram.row_cycles"]
    assert cost(scatter(1 << 20), **options) - cost(scatter(64), **options) == pytest.approx(
        BOARD["l2.hit"] + BOARD["l2.miss"] + dram * 700 / 800, abs=3
    )


def test_a_larger_l1_holds_more(cost):
    fitting = cost(scatter(256), turns=4096)
    assert cost(scatter(1024), turns=4096) > fitting + BOARD["l2.hit"] / 2
    assert cost(scatter(1024), turns=4096, settings={"l1.data.size": "128KiB"}) < fitting + 2


def test_a_stream_is_prefetched(cost):
    stream = {"body": "ldr x3, [x0], #64; add x0, x0, x3", "turns": 65536}
    assert 2 * cost(**stream) < cost(**stream, settings={"l1.prefetch": 0})


def test_code_that_outgrows_l1_comes_from_the_l2(cost):
    def each_line(kilobytes):
        lines = 16 * kilobytes
        return cost(f".rept {16 * lines}; add x2, x2, #1; .endr", turns=4) / lines

    assert each_line(16) == about(16)
    assert 16 + 1 < each_line(128) <= 16 + BOARD["l2.hit"] + 1


def test_memory_types_cost_in_their_order(cost):
    cached, uncached = (cost("ldr x2, [x0]", address=a) for a in (CACHED, UNCACHED))
    assert cached < 3
    assert uncached > BOARD["memories.dram.latency_cycles"] * 700 / 800
    assert cost("nop;" * 30, control=CACHES_OFF) > uncached


def test_a_barrier_waits_for_a_posted_write(cost):
    work = "str x2, [x0]; {};" + "mul x3, x3, x3;" * 25
    assert cost(work.format("nop"), address=DEVICE) == pytest.approx(100, abs=3)
    assert cost(work.format("dsb sy"), address=DEVICE) > 125


def test_a_peripheral_costs_its_bus(cost):
    bus = BOARD["buses.gic.cycles"] + BOARD["buses.gic.latency_cycles"]
    assert cost("ldr w2, [x0]", address=GIC_TYPE) == pytest.approx(
        bus * 700 / 400 + BOARD["l2.miss"], abs=4
    )
