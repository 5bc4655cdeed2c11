"""Tasks, threads, messages and interrupts."""

import pytest
from nizza_rig import Rig

SEND, CALL, REPLY, RECEIVE, NOTIFY, COMPLETE, ALARM, NOW, START, EXIT = range(10)
VM, FROM_INTERRUPT, FROM_ALARM, FROM_NOTICE = range(32, 36)
BAD_ARGUMENT, FORBIDDEN, GONE, NO_ROOM = (2**32 - n for n in range(1, 5))
SERVER, CLIENT, STRANGER = 1, 2, 3
UART0, UART0_IRQ, TTC0_IRQ = 0xE000_0000, 59, 42


@pytest.fixture
def rig():
    return Rig("tasks.toml")


def test_a_call_waits_for_its_reply(rig):
    rig.client.start("invoke", CALL, SERVER, 1, 2, 3, 4)
    assert rig.server.do("invoke", RECEIVE)[:5] == [CLIENT, 1, 2, 3, 4]
    assert rig.stranger.do("invoke", REPLY, CLIENT)[0] == FORBIDDEN
    assert rig.client.busy
    assert rig.server.do("invoke", REPLY, CLIENT, 5, 6, 7, 8)[0] == 0
    assert rig.client.finish()[:5] == [SERVER, 5, 6, 7, 8]
    assert rig.server.do("invoke", REPLY, CLIENT)[0] == FORBIDDEN


def test_a_send_waits_only_for_the_receiver(rig):
    rig.client.start("invoke", SEND, SERVER, 9)
    rig.machine.run("4ms")
    assert rig.client.busy
    assert rig.server.do("invoke", RECEIVE)[:2] == [CLIENT, 9]
    assert rig.client.finish()[0] == 0


def test_notices_wait_and_merge(rig):
    for _ in range(2):
        assert rig.server.do("invoke", NOTIFY, CLIENT)[0] == 0
    assert rig.client.do("invoke", RECEIVE)[:2] == [FROM_NOTICE, 1 << SERVER]
    assert rig.client.do("sleep", 1000)[0] == FROM_ALARM


def test_calls_need_rights_and_sense(rig):
    for call, error in {
        (SEND, SERVER): FORBIDDEN,
        (CALL, SERVER): FORBIDDEN,
        (NOTIFY, SERVER): FORBIDDEN,
        (CALL, VM, rig.stranger.scratch): FORBIDDEN,
        (COMPLETE, 0, UART0_IRQ): FORBIDDEN,
        (COMPLETE, 0, 1 << 31): FORBIDDEN,
        (CALL, STRANGER): BAD_ARGUMENT,
        (SEND, 31): BAD_ARGUMENT,
        (NOTIFY, -1): BAD_ARGUMENT,
        (EXIT + 1,): BAD_ARGUMENT,
        (START,): NO_ROOM,
    }.items():
        assert rig.stranger.do("invoke", *call)[0] == error, call


def test_threads_run_by_priority(rig):
    threads = rig.threads
    assert threads.words("started") == threads.words("served") == [23, 22, 21]
    assert threads.words("refusals") == [FORBIDDEN, NO_ROOM]
    assert threads["restarted"] < VM
    assert threads["spins"] > 1000
    assert 0 < threads["preempted_at"] < 1000  # ticks of 2 ns


def test_equals_share_the_core(rig):
    puppets = (rig.server, rig.client, rig.stranger)
    before = [puppet["polls"] for puppet in puppets]
    rig.machine.run("9ms")
    polls = [puppet["polls"] - count for puppet, count in zip(puppets, before, strict=True)]
    assert polls == pytest.approx([polls[0]] * 3, rel=0.05)


def test_an_interrupt_is_a_message_until_it_is_completed(rig):
    for offset, value in ((0x00, 0x14), (0x04, 0x20), (0x18, 8), (0x20, 1), (0x08, 1)):
        rig.server.do("store", UART0 + offset, value)
    rig.machine.send("x", "uart0")
    assert rig.server.do("sleep", 100_000)[0] == FROM_ALARM
    for _ in range(2):  # nothing clears its cause
        assert rig.server.do("invoke", COMPLETE, 0, UART0_IRQ)[0] == 0
        assert rig.server.do("invoke", RECEIVE)[:2] == [FROM_INTERRUPT, UART0_IRQ]
        assert rig.server.do("sleep", 1000)[0] == FROM_ALARM


@pytest.mark.parametrize(
    ("command", "target", "fault"),
    [
        ("load", "client", "data abort"),
        ("store", "hypervisor", "data abort"),
        ("jump", "console", "prefetch abort"),
        ("store", 0xF800_0430, "data abort"),
        ("load", 0xE000_1000, "data abort"),
        ("use_the_vfp", 0, "undefined instruction"),
        ("call_the_monitor", 0, "undefined instruction"),
    ],
)
def test_a_task_that_strays_ends_alone(rig, command, target, fault):
    regions = {region.owner: region.address for region in rig.system._layout.values()}
    rig.client.start("invoke", CALL, SERVER)
    assert rig.server.do("invoke", RECEIVE)[0] == CLIENT
    rig.server.start(command, regions.get(target, target))
    assert rig.client.finish()[0] == GONE
    assert rig.client.do("invoke", SEND, SERVER)[0] == GONE
    assert rig.faults["fault"].dropna().to_dict() == {"server": fault}
