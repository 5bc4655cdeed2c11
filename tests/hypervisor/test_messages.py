"""Hypercalls, by SVC from the S-VM and through the gateway from guests."""

import pytest
from hypervisor_rig import (
    DENIED,
    INVALID,
    RECEIVE,
    SECURE_ALIAS,
    SEND,
    SLICE,
    STATUS,
    TICK,
    WOULD_BLOCK,
    YIELD,
    Rig,
    rtos,
)

MESSAGE = bytes(range(1, 65))
MPU_CTRL, MPU_RNR, MPU_RBAR, MPU_RLAR = (0xE000_ED94 + 4 * n for n in range(4))


@pytest.fixture(params=["single", "amp"])
def rig(request):
    return Rig(request.param)


def send(sender, receiver, message):
    sender.rig.machine.write(sender.symbols["buffer"], message)
    return sender.hypercall(SEND, receiver.id, "buffer", len(message))


def receive(receiver, sender):
    length = receiver.hypercall(RECEIVE, sender.id, "buffer", 128)
    return length if length < 0 else receiver.rig.machine.read(receiver.symbols["buffer"], length)


@pytest.mark.parametrize(
    ("configuration", "source", "destination", "settings"),
    [
        ("single", "s_vm", "guest", {}),
        ("single", "guest", "s_vm", {}),
        ("amp", "s_vm", "guest", {}),
        ("amp", "guest", "s_vm", {}),
        ("shared", "guest", "other", {}),
        ("shared", "other", "guest", {}),
        ("shared", "s_vm", "guest", {}),
        ("no-s-vm", "guest", "other", {}),
        ("no-s-vm", "guest", "other", {"partitions.other.core": 1}),
        ("no-s-vm", "other", "guest", {"partitions.other.core": 1}),
    ],
)
def test_a_mailbox_carries_one_message_and_announces_it(
    configuration, source, destination, settings
):
    rig = Rig(configuration, settings)
    sender, receiver = rig.vms[source], rig.vms[destination]
    for count, message in enumerate((b"x", MESSAGE[:13], MESSAGE), start=1):
        assert receive(receiver, sender) == WOULD_BLOCK
        assert send(sender, receiver, message) == 0
        assert send(sender, receiver, b"too soon") == WOULD_BLOCK
        rig.run(3 * SLICE)
        announced = {vm.id: vm["announcements"] for vm in rig.vms.values() if vm["announcements"]}
        assert announced == {receiver.id: count}
        assert receive(receiver, sender) == message
        rest = rig.machine.read(receiver.symbols["buffer"] + len(message), 64)
        assert rest == bytes(64)
    assert rig.machine.events == []


def foreign_addresses(rig):
    secret, top = rig.s_vm.symbols["buffer"], rig.guest.symbols["stack_top"]
    return {
        "Secure memory": secret,
        "its Non-secure alias": secret - SECURE_ALIAS,
        "the Secure alias of its own": rig.guest.symbols["buffer"] + SECURE_ALIAS,
        "the gateway": rig.hypervisor.symbols["gateway"] & ~1,
        "one byte past its end": top - 7,
        "one byte before its start": top - 16 * 1024 - 1,
        "the system control space": 0xE000_ED08,
        "its Non-secure view": 0xE002_ED08,
        "a Secure device": 0x5000_0000,
        "nothing": 0x6000_0000,
        "the end of memory": 2**32 - 8,
        "a wrap-around": 2**32 - 4,
    }


def test_a_guest_sends_only_from_its_own_memory(rig):
    for name, address in foreign_addresses(rig).items():
        assert rig.guest.hypercall(SEND, rig.s_vm.id, address, 8) == DENIED, name
    assert receive(rig.s_vm, rig.guest) == WOULD_BLOCK
    assert rig.guest.hypercall(SEND, rig.s_vm.id, rig.guest.symbols["stack_top"] - 8, 8) == 0


def test_a_guest_receives_only_into_its_own_memory(rig):
    rig.machine.write(rig.s_vm.symbols["buffer"] + 64, MESSAGE)
    assert rig.s_vm.hypercall(SEND, rig.guest.id, rig.s_vm.symbols["buffer"] + 64, 8) == 0
    for name, address in foreign_addresses(rig).items():
        assert rig.guest.hypercall(RECEIVE, rig.s_vm.id, address, 8) == DENIED, name
    assert rig.machine.read(rig.s_vm.symbols["buffer"], 8) == bytes(8)
    assert receive(rig.guest, rig.s_vm) == MESSAGE[:8]


def test_a_guest_cannot_pass_another_guests_memory():
    rig = Rig("shared")
    theirs = rig.other.symbols["buffer"]
    assert send(rig.s_vm, rig.guest, MESSAGE) == 0
    assert rig.guest.hypercall(SEND, rig.s_vm.id, theirs, 8) == DENIED
    assert rig.guest.hypercall(RECEIVE, rig.s_vm.id, theirs, 64) == DENIED


@pytest.mark.parametrize(("caller", "peer"), [("guest", "s_vm"), ("s_vm", "guest")])
def test_the_callers_own_mpu_is_obeyed(rig, caller, peer):
    caller, peer = rig.vms[caller], rig.vms[peer]
    buffer = caller.symbols["buffer"]
    read_only = buffer + 32
    # Regions that overlap allow nothing.
    for number, base in enumerate((read_only | 4, buffer + 96, buffer + 96)):
        caller.call("poke", MPU_RNR, number)
        caller.call("poke", MPU_RBAR, base)
        caller.call("poke", MPU_RLAR, base & ~31 | 1)
    caller.call("poke", MPU_CTRL, 5)
    assert send(peer, caller, MESSAGE) == 0
    assert caller.hypercall(RECEIVE, peer.id, buffer + 16, 64) == DENIED  # only its middle
    assert rig.machine.read(buffer, 128) == bytes(128)
    assert caller.hypercall(SEND, peer.id, buffer + 64, 33) == DENIED
    assert caller.hypercall(SEND, peer.id, read_only, 64) == 0


def test_an_unprivileged_caller_cannot_pass_privileged_memory(rig):
    guest = rig.guest
    buffer = guest.symbols["buffer"]
    # All but the buffer's first 32 bytes, which are left to the privileged default map.
    for number, (base, limit) in enumerate(((0, buffer - 32), (buffer + 32, 0x2FFF_FFE0))):
        guest.call("poke", MPU_RNR, number)
        guest.call("poke", MPU_RBAR, base | 2)
        guest.call("poke", MPU_RLAR, limit | 1)
    guest.call("poke", MPU_CTRL, 5)
    assert guest.hypercall(SEND, rig.s_vm.id, buffer, 8) == 0
    assert receive(rig.s_vm, guest) == bytes(8)
    guest.call("drop_privilege")
    assert guest.hypercall(SEND, rig.s_vm.id, buffer, 8) == DENIED
    assert guest.hypercall(SEND, rig.s_vm.id, buffer + 32, 8) == 0


@pytest.mark.parametrize(("caller", "peer"), [("guest", "s_vm"), ("s_vm", "guest")])
def test_bad_numbers_and_lengths_are_refused(rig, caller, peer):
    caller, peer = rig.vms[caller], rig.vms[peer]
    for length in (0, 65, 2**31, -1):
        assert caller.hypercall(SEND, peer.id, "buffer", length) == INVALID
    for partition in (2, 32, 256, -1):
        for call in (SEND, RECEIVE, STATUS):
            assert caller.hypercall(call, partition, "buffer", 8) == INVALID
    for call in (4, -1):
        assert caller.hypercall(call, peer.id, "buffer", 8) == INVALID
    assert send(peer, caller, MESSAGE) == 0
    assert caller.hypercall(RECEIVE, peer.id, "buffer", 63) == INVALID
    assert receive(caller, peer) == MESSAGE


def test_only_guests_end_a_slice(rig):
    assert rig.s_vm.hypercall(YIELD) == INVALID
    assert rig.guest.hypercall(YIELD) == 0


def test_only_the_peers_in_the_system_file_may_talk():
    rig = Rig("shared")
    for sender, receiver in ((rig.other, rig.s_vm), (rig.s_vm, rig.other), (rig.guest, rig.guest)):
        assert send(sender, receiver, MESSAGE) == DENIED
        assert receive(receiver, sender) == DENIED
        assert receiver["announcements"] == 0


@pytest.mark.parametrize("configuration", ["single", "amp"])
def test_tasks_that_preempt_each_other_can_all_make_hypercalls(configuration):
    rig = Rig(configuration, rtos("s_vm") | rtos("guest", callers=True))
    wakes = rig.guest["wakes"]
    rig.run(300 * TICK)
    assert rig.guest["wakes"] - wakes == pytest.approx(300, abs=1)
    assert rig.guest["calls"] > 1000
    assert rig.guest["mistakes"] == 0
    assert rig.machine.events == []


def test_a_guest_on_its_own_core_keeps_the_fpu_across_doorbells_and_hypercalls():
    rig = Rig("amp")
    rig.guest.call("set_float_register", 0x4049_0FDB)
    assert send(rig.s_vm, rig.guest, MESSAGE) == 0
    assert receive(rig.guest, rig.s_vm) == MESSAGE
    assert rig.guest["announcements"] == 1
    assert rig.guest.call("float_register") == 0x4049_0FDB
