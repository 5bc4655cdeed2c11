"""Guests with code and data of their own in the OCM."""

import pytest
from urtz_rig import HERE, Rig

import twoworlds

SECRET = 0x5EC2E7
OCM = {"size": "8KiB", "functions": ["main"], "data": True}


@pytest.mark.parametrize("policy", ["full", "none"])
def test_a_guest_s_pages_are_open_only_while_it_runs(policy):
    settings = {"partitions.alice.ocm": {**OCM, "data": False}, "hypervisor.cache_policy": policy}
    system = twoworlds.load_system(HERE / "puppets.toml", settings)
    rig = Rig(system)
    pages = system._layout["alice", "ocm"]
    word = rig.machine.address_of("ocm_end", "alice") & ~3  # in a page that she caches
    assert pages.address <= rig.machine.address_of("main", "alice") < word
    rig.alice.do("store", word, SECRET)
    entry = rig.machine.address_of("table", "bob") + 4 * 0xFFF
    rig.machine.write(entry, (0xFFF0_1C0E).to_bytes(4, "little"))  # cached, to hit her lines
    assert rig.bob.fault_on("load", word) == "data abort"
    rig.run(4)  # for his restart
    assert rig.bob.fault_on("store", word, 0) == "imprecise abort"
    assert rig.server.fault_on("load", word) == "data abort"
    assert rig.alice.do("load", word) == SECRET


def test_two_guests_run_with_their_data_there():
    ocm = {f"partitions.{name}.ocm": OCM for name in ("first", "second")}
    machine = twoworlds.Machine.from_system(twoworlds.load_system("urtz-two-guests", ocm))
    machine.run("45ms")
    assert "first ticks 10" in machine.console
    assert "second ticks 10" in machine.uart_output("uart0")
    first, second = (machine.address_of("ticks", name) for name in ("first", "second"))
    assert 0xFFFF_B000 <= second < 0xFFFF_D000 <= first < 0xFFFF_F000
    assert machine.events == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ocm": {"size": "64KiB"}}, r"ocm\.size.*16 slices"),
        ({"ocm": {"size": "8KiB"}, "slices": 14}, r"ocm\.size.*16 slices"),
        ({"ocm": {"size": "1KiB"}}, r"multiple of 4096"),
        ({"ocm": OCM, "kind": "task"}, r"ocm.*for guests"),
    ],
)
def test_pages_that_cannot_be_had_are_refused(settings, message):
    with pytest.raises(twoworlds.InputError, match=message):
        twoworlds.load_system(
            "urtz-two-guests", {f"partitions.first.{k}": v for k, v in settings.items()}
        )
