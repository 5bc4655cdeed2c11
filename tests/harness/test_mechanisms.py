"""Each explanation of the contention figure: take its mechanism away, and its effect goes too."""

import pytest

from twoworlds import Machine, load_system
from twoworlds.experiments._tzm import LAYOUTS

WINDOW_CYCLES = 5_000_000


def cycles_per_word(layout, settings, level="O2", cpu1=False):
    changes = {**LAYOUTS[layout], "optimize": level, "partitions.ns_vm.start": cpu1, **settings}
    machine = Machine.from_system(load_system("tzm-amp", changes))
    machine.run("1s", until="\n")
    return WINDOW_CYCLES / 1024 / int(machine.console.split()[1])


def loss(layout, settings):
    return 100 * (
        1 - cycles_per_word(layout, settings) / cycles_per_word(layout, settings, cpu1=True)
    )


def test_a_port_for_qspi_removes_the_random_layouts_loss():
    assert loss("random", {}) > 4
    assert loss("random", {"memories.qspi.port": "qspi"}) == 0


def test_flash_costs_only_because_handlers_fill_no_line():
    assert cycles_per_word("pessimistic", {}) > 11.5
    assert cycles_per_word("pessimistic", {"caches.handlers": True}) == pytest.approx(11, abs=0.1)
    assert loss("random", {"caches.handlers": True}) < 0.3


def test_isram_code_is_slower_only_because_it_shares_the_system_bus():
    assert cycles_per_word("optimistic", {}) == pytest.approx(13, abs=0.1)
    on_the_code_bus = {"memories.isram1.base": 0x0100_0000, "caches.cpu0": False}
    assert cycles_per_word("optimistic", on_the_code_bus) == pytest.approx(11, abs=0.1)


def test_cached_code_is_slower_at_o0_only_because_of_its_literals():
    assert cycles_per_word("common", {}, "O0") == pytest.approx(33, abs=0.3)
    assert cycles_per_word("common", {"pipeline.code_bus_data": 0}, "O0") == pytest.approx(
        29, abs=0.3
    )


def test_the_losses_need_the_port_to_be_held_across_the_bridge():
    assert loss("random", {"ports.code.held_across_bridge": False}) < loss("random", {}) / 2


def test_fixed_priority_lets_cpu0_keep_the_port():
    assert (
        0 < loss("random", {"ports.code.arbitration": "fixed-priority"}) < loss("random", {}) / 1.5
    )
