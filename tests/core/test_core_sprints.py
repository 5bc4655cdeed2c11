"""The core's fast way must give what its exact way gives. A profile forces the exact way."""

import pytest

import twoworlds

ON, ALSO_IN_HANDLERS = 0x01, 0x21
SRAM, SRAM_BYTES = 0x2000_0000, 128 << 10
BOARDS = {
    "stock": {},
    "divided": {"clocks.system_divider": 2, "pipeline.prefetch_words": 4},
    "slow code": {
        "memories.esram.wait_states": 1,
        "ports.code.arbitration": "fixed-priority",
        "ports.code.handover_cycles": 1,
    },
}


def outcome(machine):
    statistics = machine.statistics()
    tables = (statistics.cycles, statistics.stalls, statistics.caches)
    return {
        "statistics": [table.to_dict("records") for table in tables],
        "registers": [dict(machine.registers(core)) for core in ("cpu0", "cpu1")],
        "cache lines": machine.cache_lines().to_dict("records"),
        "memory": machine.read(SRAM, SRAM_BYTES),
    }


def compare(image, case, board="stock", *, time="6ms", **options):
    board = twoworlds.load_board("musca-a", BOARDS[board])
    fast, exact = (image("special/busy.c").machine(case, board=board, **options) for _ in range(2))
    exact.start_profile()
    for piece in ("1234us", "7us", time):
        assert fast.run(piece) == exact.run(piece) == "time"
        assert outcome(fast) == outcome(exact)
    assert fast.statistics().cycles["exceptions"].sum() > 50


@pytest.mark.parametrize("caches", [0, ON, ALSO_IN_HANDLERS])
@pytest.mark.parametrize("calm", [0x7, 0x7F])
def test_one_core(image, caches, calm):
    compare(image, "one_core", cache_settings=caches, calm=calm)


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("cpu1_cache", [0, ALSO_IN_HANDLERS])
@pytest.mark.parametrize("calm", [0xF, 0x1FF])
def test_two_cores(image, board, cpu1_cache, calm):
    compare(image, "two_cores", board, cache_settings=ALSO_IN_HANDLERS | cpu1_cache << 8, calm=calm)


@pytest.mark.parametrize("case", ["one_core", "two_cores"])
def test_without_timing(image, case):
    compare(image, case, timing=False, calm=0x1F)


@pytest.mark.full
@pytest.mark.parametrize("seed", range(1, 25))
def test_many_seeds(image, seed):
    caches = [ON, ALSO_IN_HANDLERS][seed % 2] | [0, ON, ALSO_IN_HANDLERS][seed // 2 % 3] << 8
    settings = {"seed": seed, "cache_settings": caches, "calm": (8 << seed % 7) - 1}
    compare(image, "two_cores", list(BOARDS)[seed // 6 % 3], time="40ms", **settings)
