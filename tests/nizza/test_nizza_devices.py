"""The VMM's devices, as a guest's drivers use them and misuse them."""

import random
import struct

import pytest
from nizza_rig import ABI, DIRECT, SECRET, Rig, Ring

import twoworlds

UART0_IRQ = 59
MAC = bytes.fromhex("024e697a7a61")
PEER = bytes([192, 0, 2, 1])
# Alice alone, so that she need not wait for her turns.
ALONE = (("partitions.bob", None),)


@pytest.fixture
def rig():
    return Rig(settings=ALONE)


def outside(rig, length):
    """Buffers that are not wholly alice's."""
    alice = rig.alice
    return [*rig.hide_secrets("alice"), alice.base - 4, alice.end - length + 4, 2**32 - 4]


def arp_request(n):
    asking = MAC + bytes([192, 0, 2, n]) + bytes(6) + PEER
    return b"\xff" * 6 + MAC + bytes.fromhex("0806 0001 0800 0604 0001") + asking


def test_unknown_requests_are_refused(rig):
    assert rig.alice.read(ABI.VM_VERSION) == ABI.VERSION
    refused = [(0, 0), (ABI.IDLE + 1, 0), (ABI.READ, 0x700), (ABI.WRITE, -4), (ABI.READ, 0x101)]
    refused += [(call, device << 8 | 0xFC) for call in (ABI.READ, ABI.WRITE) for device in range(7)]
    for request in refused:
        assert rig.alice.do("request", *request)[:2] == [ABI.UNKNOWN, 0]
    counts = twoworlds.vm_counts(rig.machine).loc["alice"]
    assert (counts["refused"], counts["call_exits"]) == (len(refused), len(refused) + 1)
    assert rig.alice.read(ABI.VM_CALL_EXITS) == len(refused) + 2


def test_the_timer_keeps_its_period(rig):
    alice = rig.alice
    assert alice.read(ABI.TIMER_HZ) == 500_000_000
    assert alice.write(ABI.TIMER_PERIODIC, ABI.TIMER_SHORTEST - 1) == ABI.INVALID
    assert alice.write(ABI.TIMER_ONCE, ABI.TIMER_LONGEST + 1) == ABI.INVALID
    alice.do("count_ticks", 50_000)
    rig.machine.run("5ms")
    assert alice.write(ABI.TIMER_PERIODIC, 0) == ABI.OK
    rig.machine.run("1ms")
    assert alice["interrupts"] == alice.read(ABI.VM_INJECTED_TIMER) == 50


def test_an_interrupt_waits_while_it_is_masked(rig):
    alice = rig.alice
    alice.write(ABI.TIMER_ONCE, ABI.TIMER_SHORTEST)
    assert alice.read(ABI.IRQ_CLAIM) == ABI.IRQ_NONE
    alice.write(ABI.IRQ_UNMASK, ABI.TIMER_IRQ)
    alice.write(ABI.IRQ_MASK, ABI.TIMER_IRQ)
    assert alice.read(ABI.IRQ_CLAIM) == ABI.IRQ_NONE
    alice.write(ABI.IRQ_UNMASK, ABI.TIMER_IRQ)
    assert [alice.read(ABI.IRQ_CLAIM) for _ in range(2)] == [ABI.TIMER_IRQ, ABI.IRQ_NONE]


def test_only_its_own_devices_interrupts_are_a_guests(rig):
    for number in (29, 42, 54, 82, 91, ABI.IRQ_COUNT, -1):
        for register in (ABI.IRQ_UNMASK, ABI.IRQ_COMPLETE):
            assert rig.alice.write(register, number) == ABI.INVALID


def test_an_assigned_devices_interrupt_comes_through_the_vmm(rig):
    rig.alice.do("listen_to_the_uart", True)
    rig.machine.send("abc", "uart0")
    rig.machine.run("1ms")
    assert rig.alice.words("interrupts")[UART0_IRQ] == rig.alice.read(ABI.VM_INJECTED) == 3


def test_an_idle_guest_gives_its_time_away():
    rig = Rig()
    alice, bob = rig.alice, rig.bob
    alice.write(ABI.IRQ_UNMASK, ABI.TIMER_IRQ)
    alice.write(ABI.TIMER_ONCE, 5_000_000)
    alice.start("request", ABI.IDLE)
    rig.machine.run("3ms")
    for _ in range(20):
        before = bob["polls"]
        rig.machine.run("200us")
        assert bob["polls"] != before
    assert alice.busy
    assert alice.finish()[0] == ABI.OK


def test_the_serial_line_belongs_to_the_first_vm():
    rig = Rig()
    rig.bob.write(ABI.SERIAL_DATA, ord("b"))
    rig.alice.write(ABI.IRQ_UNMASK, ABI.SERIAL_IRQ)
    rig.machine.send("hi")
    rig.machine.run("1ms")
    assert rig.machine.console == "b"
    assert rig.bob.read(ABI.SERIAL_DATA) == ABI.SERIAL_EMPTY
    assert rig.alice.read(ABI.IRQ_CLAIM) == ABI.SERIAL_IRQ
    assert [rig.alice.read(ABI.SERIAL_DATA) for _ in range(3)] == [*b"hi", ABI.SERIAL_EMPTY]


def test_the_disk_keeps_what_is_written(rig):
    alice, content = rig.alice, random.Random(1).randbytes(1024)
    ring, buffer = Ring(alice, ABI.BLOCK_RING, alice.scratch), alice.scratch + 0x1001
    assert alice.read(ABI.BLOCK_SECTORS) == 128
    rig.machine.write(buffer, content)
    ring.offer(buffer, 1024, ABI.BLOCK_WRITE | 126)
    ring.offer(buffer, 1536, 125)
    alice.write(ABI.BLOCK_NOTIFY)
    assert [ring.outcome(n)[0] for n in range(ring.finished)] == [ABI.OK] * 2
    assert rig.machine.read(buffer, 1536) == bytes(512) + content
    alice.write(ABI.IRQ_UNMASK, ABI.BLOCK_IRQ)
    assert alice.read(ABI.IRQ_CLAIM) == ABI.BLOCK_IRQ


def test_the_disk_checks_each_request(rig):
    alice = rig.alice
    ring, buffer = Ring(alice, ABI.BLOCK_RING, alice.scratch), alice.scratch + 0x1000
    requests = [(address, 512, 0) for address in outside(rig, 512)]
    requests += [(buffer, 100, 0), (buffer, 1024, 127), (buffer, 512, 1 << 23), (buffer, -512, 1)]
    for address, length, sector in requests:
        for direction in (0, ABI.BLOCK_WRITE):
            ring.offer(address, length % 2**32, sector | direction)
    alice.write(ABI.BLOCK_NOTIFY)
    assert [ring.outcome(n)[0] for n in range(ring.finished)] == [ABI.INVALID] * ring.offered
    assert not any(rig.alice_vmm.bytes("disk"))

    rig.machine.write(ring.address, struct.pack("<I", ring.offered + ABI.RING_SLOTS + 1))
    alice.write(ABI.BLOCK_NOTIFY)
    assert ring.finished == ring.offered


@pytest.mark.parametrize(
    "register", ["BLOCK_RING", "NETWORK_SEND_RING", "NETWORK_RECEIVE_RING", "SCREEN_BUFFER"]
)
def test_rings_and_frame_buffers_lie_in_the_guest(rig, register):
    odd = [rig.alice.scratch + 2] if "RING" in register else []
    for address in outside(rig, 1024) + odd:
        assert rig.alice.write(getattr(ABI, register), address) == ABI.INVALID


def test_the_screen_shows_the_rows_that_are_updated(rig):
    alice, picture = rig.alice, random.Random(2).randbytes(1024)
    assert (alice.read(ABI.SCREEN_WIDTH), alice.read(ABI.SCREEN_HEIGHT)) == (32, 16)
    assert alice.write(ABI.SCREEN_UPDATE, 1 << 16) == ABI.INVALID
    rig.machine.write(alice.scratch, picture)
    alice.write(ABI.SCREEN_BUFFER, alice.scratch)
    for first, rows in ((14, 3), (0xFFFF, 1), (1, 0xFFFF)):
        assert alice.write(ABI.SCREEN_UPDATE, rows << 16 | first) == ABI.INVALID
    assert alice.write(ABI.SCREEN_UPDATE, 2 << 16 | 14) == ABI.OK
    assert rig.alice_vmm.bytes("pixels") == bytes(896) + picture[896:]


def rings(alice):
    return (
        Ring(alice, ABI.NETWORK_SEND_RING, alice.scratch),
        Ring(alice, ABI.NETWORK_RECEIVE_RING, alice.scratch + 0x800),
    )


def test_frames_wait_in_the_secure_driver_until_the_guest_has_room(rig):
    alice, count = rig.alice, 60  # more than the channel holds
    sending, receiving = rings(alice)
    buffers = [alice.scratch + 0x1000 + 0x800 * n for n in range(count)]
    assert alice.read(ABI.NETWORK_MAC_LOW).to_bytes(4, "little") == MAC[:4]
    assert alice.read(ABI.NETWORK_MAC_HIGH).to_bytes(2, "little") == MAC[4:]
    for n, buffer in enumerate(buffers):
        rig.machine.write(buffer, arp_request(2 + n))
        sending.offer(buffer, 42)
    alice.write(ABI.NETWORK_NOTIFY)
    rig.machine.run("1ms")
    assert (sending.finished, receiving.finished) == (count, 0)

    for buffer in buffers:
        receiving.offer(buffer, ABI.FRAME_LONGEST)
    alice.write(ABI.NETWORK_NOTIFY)
    rig.wait(lambda: receiving.finished == count)
    for n, buffer in enumerate(buffers):
        reply = rig.machine.read(buffer, 42)
        assert receiving.outcome(n) == (ABI.OK, 60)
        assert (reply[:6], reply[28:32], reply[41]) == (MAC, PEER, 2 + n)
    alice.write(ABI.IRQ_UNMASK, ABI.NETWORK_IRQ)
    assert alice.read(ABI.IRQ_CLAIM) == ABI.NETWORK_IRQ


def test_the_network_checks_each_buffer(rig):
    alice = rig.alice
    sending, receiving = rings(alice)
    good, places = alice.scratch + 0x1000, rig.hide_secrets("alice")
    rig.machine.write(good, arp_request(2))
    for ring, lengths in ((sending, (13, 1515)), (receiving, (0, 1513))):
        for address in outside(rig, 1514):
            ring.offer(address, 1514)
        for length in lengths:
            ring.offer(good, length)
        ring.offer(good, 1514)
    alice.write(ABI.NETWORK_NOTIFY)
    rig.wait(lambda: receiving.finished == receiving.offered)
    for ring in (sending, receiving):
        statuses = [ring.outcome(n)[0] for n in range(ring.finished)]
        assert statuses == [ABI.INVALID] * (ring.offered - 1) + [ABI.OK]
    assert {rig.machine.read(address, len(SECRET)) for address in places} == {SECRET}


def test_a_vm_without_devices_finds_none():
    bob = Rig().bob
    for register in (ABI.BLOCK_SECTORS, ABI.NETWORK_PRESENT, ABI.SCREEN_WIDTH):
        assert bob.read(register) == 0
    assert bob.write(ABI.NETWORK_NOTIFY) == ABI.UNKNOWN


def test_a_refused_access_halts_the_vm_and_is_explained():
    rig = Rig(settings=DIRECT)
    rig.alice.start("load", rig.realtime.base)
    rig.machine.run("1ms")
    assert not rig.alice.is_running()
    assert "alice is halted" in rig.machine.console
    assert list(rig.faults.loc["alice", ["fault", "address"]]) == ["data abort", rig.realtime.base]
    assert "TZ_DDR_RAM" in str(rig.machine.events[0])
