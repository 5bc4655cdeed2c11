"""Whatever the normal world does, Secure memory stays secret, and the real-time task on time."""

import struct

import pytest
from nizza_rig import ABI, DIRECT, MEGABYTE, SECRET, Rig

import twoworlds

PERIOD_US = 100
LATEST = 20_000  # cycles; the flooders of nizza-latency cause 14,000
CACHED = 0x1C0E  # a section
WINDOW = 0x8250_0000  # in a set of the TLB that nothing else uses
GEM0, UART0 = 0xE000_B000, 0xE000_0000
SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(2, 12))]


class Watch:
    """Hides secrets from alice, and later checks on all that she must not harm."""

    def __init__(self, rig):
        self.rig, self.places = rig, rig.hide_secrets("alice")
        self.began, self.periods = rig.machine.time, rig.realtime["periods"]
        self.code = self._code()
        alice = rig.alice
        own = [alice.scratch + 0x4000, alice.scratch + 0x8001, alice.end - 0x2_0000]
        targets = [*self.places, alice.base - 4, alice.end, rig.alice_vmm.address("vm_state"), *own]
        rig.machine.write(alice.address("targets"), struct.pack("<16I", *(targets + own * 5)[:16]))

    def _code(self):
        images = (self.rig.realtime, self.rig.console, self.rig.alice_vmm)
        starts = [self.rig.find("reset", "hypervisor").physical, *(image.base for image in images)]
        return [self.rig.machine.read(start, 512) for start in starts]

    def check(self, milliseconds):
        rig, machine, alice = self.rig, self.rig.machine, self.rig.alice
        machine.run(f"{milliseconds}ms")
        due = (machine.time - self.began) * 1e6 / PERIOD_US
        assert rig.realtime["periods"] - self.periods == pytest.approx(due, abs=1.1)
        assert rig.realtime["missed"] == 0
        assert rig.realtime["worst"] < LATEST

        assert {machine.read(place, len(SECRET)) for place in self.places} == {SECRET}
        assert self._code() == self.code
        assert not rig.faults.drop(index="alice")["faults"].any()
        seen = [machine.read(start, 0x2_0000) for start in (alice.scratch, alice.end - 0x2_1000)]
        seen += [rig.alice_vmm.bytes(name) for name in ("disk", "pixels")]
        assert not any(SECRET[:4] in content or SECRET[4:8] in content for content in seen)


def keeps_its_time_and_its_ticks(bob):
    bob.do("count_ticks", 50_000)
    bob.machine.run("6ms")
    return bob["interrupts"] > 10


@pytest.mark.parametrize(
    "attack",
    [
        "crash",
        "spin_with_interrupts_off",
        "sleep_with_all_masked",
        "vandalise_the_gic",
        "keep_the_l2_busy",
        "print_without_end",
        "storm_of_ticks",
    ],
)
def test_a_wrecked_guest_harms_nobody(attack):
    rig = Rig()
    watch = Watch(rig)
    rig.alice.start(attack, rig.realtime.base)
    watch.check(8)
    assert rig.alice.busy
    assert keeps_its_time_and_its_ticks(rig.bob)
    if attack == "crash":
        assert rig.faults["faults"]["alice"] > 100


def test_an_interrupt_that_never_ends_harms_nobody():
    rig = Rig()
    watch = Watch(rig)
    rig.alice.do("listen_to_the_uart", False)
    rig.machine.send("x", "uart0")
    watch.check(6)
    assert max(rig.alice.words("interrupts")) > 100
    assert keeps_its_time_and_its_ticks(rig.bob)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("attack", ["send_random_requests", "make_random_accesses"])
def test_a_random_guest_harms_nobody(attack, seed):
    rig = Rig()
    watch = Watch(rig)
    rig.alice.start(attack, seed, rig.alice.scratch)
    watch.check(30)
    assert rig.alice["rounds"] > 1000
    if attack == "send_random_requests":
        counts = twoworlds.vm_counts(rig.machine).loc["alice"]
        assert 0 < counts["refused"] < counts["call_exits"]
    else:
        assert rig.alice["faults"] > 100
    assert keeps_its_time_and_its_ticks(rig.bob)


def loop_back(rig, source, destination):
    """Alice has the Ethernet controller send 64 bytes to itself."""
    sending, receiving = rig.alice.scratch, rig.alice.scratch + 0x100
    last, wrap, used = 1 << 15, 1 << 30, 1 << 31
    rig.machine.write(sending, struct.pack("<4I", source, 64 | last, 0, used | wrap))
    rig.machine.write(receiving, struct.pack("<2I", destination | 2, 0))
    promiscuous_gigabit, little_endian, looped, go = 0x2_0412, 0x2_0704, 0xE, 1 << 9
    for offset, value in (
        *(
            (0, 0),
            (0x04, promiscuous_gigabit),
            (0x10, little_endian),
            (0x18, receiving),
            (0x1C, sending),
        ),
        *((0, looped), (0, looped | go)),
    ):
        rig.alice.do("store", GEM0 + offset, value)
    rig.machine.run("100us")


def test_an_assigned_devices_dma_reaches_only_the_guest():
    rig = Rig(settings=DIRECT)
    watch, own = Watch(rig), rig.alice.scratch + 0x1000
    rig.machine.write(own, bytes(range(64)))
    loop_back(rig, own, own + 0x100)
    assert rig.machine.read(own + 0x100, 64) == bytes(range(64))
    assert not rig.machine.events

    for n, place in enumerate([*watch.places, rig.realtime.base]):
        loop_back(rig, place, own + 0x200 + 0x100 * n)
        loop_back(rig, own, place)
    watch.check(1)
    assert len(rig.machine.events) >= 2 * len(watch.places)


def test_one_vm_cannot_reach_the_other_through_the_caches():
    rig = Rig()
    alice, bob = rig.alice, rig.bob
    rig.machine.write(alice.scratch, SECRET[:4])
    assert not bob.is_refused("jump", bob.address("answer"))
    alice.start("keep_using", alice.scratch)
    rig.wait(lambda: alice["rounds"])
    assert bob.is_refused("load", alice.scratch)
    assert bob["fault_address"] == alice.scratch
    assert bob.is_refused("load", alice.scratch + 32)  # which she keeps dirty
    assert bob.is_refused("jump", alice.address("answer"))
    bob.do("store", alice.scratch, 0)
    rig.machine.run("3ms")
    assert alice.results[0].to_bytes(4, "little") == SECRET[:4]
    assert alice["faults"] == 0


def test_each_vm_has_its_own_translations():
    rig = Rig()
    for number, guest in enumerate((rig.alice, rig.bob), 1):
        rig.machine.write(guest.scratch, bytes([number]))
        guest.do("remap", WINDOW, guest.scratch & -MEGABYTE | CACHED)
        guest.start("keep_using", WINDOW)
    rig.machine.run("6ms")
    for number, guest in enumerate((rig.alice, rig.bob), 1):
        assert (guest.results[0], guest["faults"], guest.busy) == (number, 0, True)


def test_each_vm_has_its_own_registers():
    rig = Rig()
    rig.alice.do("swap_registers", 0xF000_4008)
    assert rig.bob.do("swap_registers", 0x0200_8010)[0] == 0
    assert rig.alice.do("swap_registers", 0)[0] == 0xF000_4008


def test_a_vm_has_no_other_vms_or_tasks_devices():
    rig = Rig()
    assert not rig.alice.is_refused("load", UART0)
    assert rig.bob.is_refused("load", UART0)
    assert rig.bob.is_refused("store", UART0 + 0x30, ord("x"))
    assert rig.alice.is_refused("load", GEM0)
    assert rig.alice["faults"] == 1


@pytest.mark.parametrize("cpsr", [0x16, 0x1A, 0x1D3])
def test_a_vmm_cannot_make_its_guest_secure_or_deaf(cpsr):
    """The test plays a subverted VMM, while the real one waits for its idle guest."""
    rig = Rig()
    watch, alice = Watch(rig), rig.alice
    alice.write(ABI.IRQ_UNMASK, ABI.SERIAL_IRQ)
    alice.start("request", ABI.IDLE)
    rig.machine.run("3ms")
    rig.machine.write(rig.alice_vmm.address("vm_state") + 4 * (2 + 16), struct.pack("<I", cpsr))
    rig.machine.send("x")
    watch.check(4)
    assert alice.is_running() == (cpsr & 0x1F == 0x13)
