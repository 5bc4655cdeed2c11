"""Messages, events, locks and donation, on the board."""

import itertools
import random

import pytest
from urtz_rig import MEGABYTE, URTZ, Rig

TEXT = random.Random(1).randbytes(URTZ.MAX_MESSAGE_BYTES)


@pytest.mark.parametrize("cached_arguments", [False, True])
def test_messages_cross_between_all_kinds_of_partition(cached_arguments):
    rig = Rig(cached_arguments=cached_arguments)
    pairs = [(rig.alice, rig.bob), (rig.alice, rig.server), (rig.server, rig.helper)]
    for n, ((sender, receiver), blocks) in enumerate(itertools.product(pairs, (False, True))):
        port, text = f"to_{receiver.name}", TEXT[n:]
        receive = (port, "receive_blocking", receiver.buffer + 1, len(TEXT))
        if blocks:
            receiver.start_call(*receive)
            rig.run()
            assert receiver.busy
        assert sender.call(port, "send", *sender.put(text)) == 0
        assert (receiver.finish() if blocks else receiver.call(*receive)) == len(text)
        assert receiver.get(len(text) + 1)[1:] == text
        assert receiver.sender == (0 if receiver is rig.server else URTZ.NONE)


def test_arguments_must_lie_in_the_callers_memory():
    rig = Rig()
    for address in (rig.bob.buffer, 0x1_0000, rig.alice.base + 64 * MEGABYTE - 2, -2):
        assert rig.alice.call("to_bob", "send", address, 4) == URTZ.BAD_ADDRESS
    assert rig.server.call("to_server", "receive", rig.server.physical, 4) == URTZ.BAD_ADDRESS


def test_a_guest_can_pass_uncached_buffers():
    rig = Rig()
    alice, address = rig.alice, rig.alice.base + MEGABYTE
    alice.do("uncache")
    rig.bob.start_call("to_bob", "receive_blocking", 0, 0)  # no guest switch will flush for it
    rig.run()
    for word in (11, 22):
        alice.do("store", address, word)
        alice.call("to_alice", "send", address, 4)
        alice.call("to_alice", "receive", address + 64, 4)
        assert alice.do("load", address + 64) == word


def test_a_donation_runs_down_its_chain_on_the_clients_time():
    rig = Rig()
    alice, server, helper = rig.alice, rig.server, rig.helper

    def polls_of_helper():
        before = helper["polls"]
        rig.run(2)
        return helper["polls"] - before

    alone = polls_of_helper()
    alice.start_call("to_server", "send_receive_donate", 0, 0, "to_alice", alice.buffer, 8)
    assert server.call("to_server", "receive_blocking", 0, 0) == 0
    reply = server.capability
    server.start_call("to_helper", "send_receive_donate", 0, 0, "to_server", 0, 0)
    assert helper.call("to_helper", "receive_blocking", 0, 0) == 0
    assert polls_of_helper() > 6 * alone  # 400 us of each cycle, where it had 50
    assert helper.call(helper.capability, "send", 0, 0) == 0
    assert server.finish() == 0
    assert alice.busy
    assert server.call(reply, "send", *server.put(b"done")) == 0
    assert (alice.finish(), alice.get(4)) == (4, b"done")
    assert server.call(reply, "send", 0, 0) == URTZ.NO_CAPABILITY


def test_a_client_outlives_its_server():
    rig = Rig()
    rig.alice.start_call("to_server", "send_receive_donate", 0, 0, "to_alice", 0, 0)
    rig.run()
    rig.server.fault_on("undefined")
    assert rig.alice.finish() == URTZ.STOPPED


@pytest.mark.parametrize("name", ["bob", "server"])
def test_a_queued_message_raises_an_event(name):
    rig = Rig()
    receiver, port = getattr(rig, name), f"to_{name}"
    assert receiver.do("handle_events") == 0
    assert receiver.call(port, "watch", 1) == 0
    for count in (1, 2):
        rig.alice.call(port, "send", 0, 0)
        rig.run()
        assert (receiver["events"], receiver["event_port"]) == (count, receiver.slot(port))
    assert receiver.is_running()
    assert [puppet["events"] for puppet in rig.puppets if puppet is not receiver] == [0, 0, 0]


def test_a_lock_blocks_until_it_is_released():
    rig = Rig()
    assert rig.alice.call("table", "lock") == 0
    rig.bob.start_call("table", "lock")
    rig.run(2)
    assert rig.bob.busy
    assert rig.alice.call("table", "unlock") == 0
    assert rig.bob.finish() == 0


def test_no_hypercall_is_lost_or_repeated_when_a_budget_ends_on_its_way_in():
    rig = Rig()
    for guest in (rig.alice, rig.bob):
        guest.start_call(f"to_{guest.name}", "receive_blocking", 0, 0)
    for task in (rig.server, rig.helper):
        task.start("echo", task.slot(f"to_{task.name}"), 2000)
    rig.run(200)
    assert (rig.server.finish(), rig.helper.finish()) == (2000, 2000)
