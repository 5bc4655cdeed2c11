"""The TEE's rules, each tried by a Normal world or an application that breaks it."""

import random
import struct

import pytest
from tee_rig import (
    ATTACH,
    BUSY,
    CLOSE,
    COLLECT,
    DENIED,
    DETACH,
    FROM_APPLICATION,
    FROM_TEE,
    IDENTIFY,
    INVALID,
    INVOKE,
    KEYS,
    MESSAGE,
    OK,
    OPEN,
    PAGE,
    SECURE_FLASH,
    SUBMIT,
    TWIN,
    UNKNOWN,
    WINDOW,
    Error,
    Probe,
    Raw,
    Rig,
    value,
)

NONE = Raw(0)
FREE = 0xA000_0000


@pytest.fixture(scope="module")
def shared():
    return Rig()


@pytest.fixture
def rig(shared):
    yield shared
    for number in range(8):
        shared.call(DETACH, number)


@pytest.mark.parametrize("part", ["values", "temporary", "allocated", "registered", "errors"])
def test_the_client_api(part):
    assert Rig().normal.do(f"check_{part}") == 0, "the line of tee/api.c that failed"


def test_an_answer_comes_with_an_interrupt_and_its_clients_bit(rig):
    two, five = rig.client(2), rig.client(5)
    before = rig.normal["interrupts"]
    two.open()
    assert rig.call(COLLECT) == 1 << 2
    assert rig.normal["interrupts"] == before + 1
    two.open(), five.open()
    assert [rig.call(COLLECT), rig.call(COLLECT)] == [1 << 2 | 1 << 5, 0]


def test_only_the_kernel_manages_clients(rig):
    session = rig.client(1).open()
    for client in (1, 2, 8, 2**32 - 1):
        for call in ((ATTACH, 2, FREE, PAGE), (DETACH, 1), (COLLECT,), (IDENTIFY, 1, 5, 5)):
            assert rig.call(*call, client=client) == DENIED
    assert [rig.call(SUBMIT, client=client) for client in (0, 2, 8, 2**32 - 1)] == [DENIED] * 4
    assert rig.call(IDENTIFY + 1) == UNKNOWN
    assert session(Probe.IDENTITY, 20)[0] == bytes(20)


def test_an_identity_is_given_once(rig):
    assert rig.call(IDENTIFY, 1, 5, 5) == INVALID
    client = rig.client(1)
    assert [rig.call(IDENTIFY, 1, *halves) for halves in ((0, 0), (1, 2), (3, 4))] == [
        INVALID,
        OK,
        DENIED,
    ]
    assert client.open()(Probe.IDENTITY, 20)[0] == struct.pack("<I2Q", 4, 1, 2)


def test_a_window_is_whole_pages_of_normal_dram_that_nobody_else_has(rig):
    taken = rig.client(1).window
    for address, size in (
        *((secure, PAGE) for secure in (0xFF00_0000, 0xFFFF_F000, 0x0400_0000, SECURE_FLASH)),
        *((0xFEFF_F000, 2 * PAGE), (0x7FFF_F000, 2 * PAGE), (0x7FF7_0000, PAGE)),
        *((FREE + 2**32, PAGE), (-PAGE, 2 * PAGE), (FREE, -PAGE), (FREE, (64 << 20) + PAGE)),
        *((FREE, 0), (FREE + 8, PAGE), (FREE, PAGE + 8)),
        *((taken, PAGE), (taken + WINDOW - PAGE, 2 * PAGE), (taken - PAGE, 2 * WINDOW)),
    ):
        assert rig.call(ATTACH, 2, address, size) == INVALID, hex(address)
    assert rig.call(ATTACH, 8, FREE, PAGE) == rig.call(ATTACH, 2 + 2**32, FREE, PAGE) == INVALID
    assert rig.call(ATTACH, 1, FREE, PAGE) == BUSY
    assert rig.call(ATTACH, 2, taken + WINDOW, PAGE) == rig.call(ATTACH, 3, 0xFEFF_F000, PAGE) == OK


def test_messages_and_references_stay_in_the_window(rig):
    client = rig.client(1)
    session = client.open()
    for offset in (4, WINDOW - MESSAGE.size + 8, WINDOW, 2**32, -8):
        assert client.submit(offset) == INVALID
    for offset, size in ((WINDOW, 1), (WINDOW - 1, 2), (8, 2**32 - 4), (2**32 - 1, 1), (2**31, 0)):
        answer = session.invoke(Probe.INCREMENT, Raw(7, offset, size))
        assert answer.refusal == Error.BAD_PARAMETERS
    client.write(WINDOW - 1, b"ab")
    session(Probe.INCREMENT, Raw(7, WINDOW - 1, 1))
    assert client.read(WINDOW - 1, 2) == b"bb"


def test_the_largest_window_can_be_lent_four_times_at_once(rig):
    client, size = rig.client(1), 64 << 20
    client.detach()
    assert rig.call(ATTACH, 1, client.window, size) == OK
    session, whole = client.open(), Raw(7, 1, size - 1)
    session(Probe.RANDOM, Raw(6, size - 8, 8), whole, whole, whole)
    assert any(client.read(size - 8, 8))


def test_another_version_is_refused_and_only_its_head_is_written(rig):
    client = rig.client(1)
    client.compose(OPEN, 0, 0, version=2)
    assert client.submit() == OK
    answer = client.answer()
    assert (answer.refusal, answer.session) == (Error.BAD_FORMAT, 0)


def test_a_session_is_its_clients_alone(rig):
    session, thief = rig.client(1).open(), rig.client(2)
    thief.open()
    for request in (INVOKE, CLOSE):
        for id in (session.id, 0):
            assert thief.request(request, id, Probe.COUNT, value()).refusal == Error.ACCESS_DENIED
    assert session(Probe.COUNT, value())[0] == 101
    session.close()
    assert session.invoke(Probe.COUNT, value()).refusal == Error.ACCESS_DENIED


def test_a_client_cannot_use_up_the_sessions_of_another(rig):
    greedy = rig.client(1)
    sessions = [greedy.open() for _ in range(4)]
    assert greedy.request(OPEN, 0, 0).refusal == Error.OUT_OF_MEMORY
    sessions.append(rig.client(2).open())
    assert [session(Probe.COUNT, value())[0] for session in sessions] == [101] * 5


def test_a_detached_client_leaves_nothing(rig):
    client = rig.client(1, b"first")
    session = client.open()
    for _ in range(7):
        session(Probe.COUNT, value())
    client.detach()
    assert (rig.call(COLLECT), client.submit(), rig.call(DETACH, 1)) == (0, DENIED, INVALID)
    heir = rig.client(1)
    assert heir.request(INVOKE, session.id, Probe.COUNT, value()).refusal == Error.ACCESS_DENIED
    assert heir.request(OPEN, 0, 0, application=KEYS).result == Error.ACCESS_DENIED
    assert heir.open()(Probe.LOAD, b"closed", 4)[1] == struct.pack("<I", 107)


def spin(client):
    client.write(PAGE, bytes(4))
    client.compose(INVOKE, client.open().id, Probe.SPIN, Raw(7, PAGE, 4))
    assert client.submit() == OK
    client.rig.wait(lambda: any(client.read(PAGE, 4)))


def test_a_window_is_never_touched_once_it_is_detached(rig):
    client, waiting = rig.client(1), rig.client(2)
    spin(client)
    assert client.submit() == BUSY
    waiting.compose(OPEN, 0, 0)
    assert waiting.submit() == OK
    waiting.detach(), client.detach()
    left, log = client.read(0, 2 * WINDOW), rig.log
    rig.machine.run("3ms")
    assert (client.read(0, 2 * WINDOW), rig.call(COLLECT), rig.log) == (left, 0, log)
    assert rig.client(1).open()(Probe.COUNT, value())[0] == 101


def test_a_message_is_read_once(rig):
    spinner, client = rig.client(1), rig.client(2)
    session = client.open()
    spin(spinner)
    client.write(PAGE, b"a")
    client.compose(INVOKE, session.id, Probe.INCREMENT, Raw(7, PAGE, 1))
    assert client.submit() == OK
    client.compose(INVOKE, session.id, Probe.PANIC, Raw(7, WINDOW, 1))
    assert not client.is_answered
    spinner.detach()
    assert client.answer().result == 0
    assert client.read(PAGE, 1) == b"b"


@pytest.mark.parametrize(
    "fiq", ["rtos", *(pytest.param(f, marks=pytest.mark.full) for f in ("monitor-rtos", "monitor"))]
)
def test_an_endless_command_is_stopped_and_costs_the_rtos_no_tick(fiq):
    rig = Rig() if fiq == "rtos" else Rig(fiq=fiq)
    client = rig.client(1)
    spin(client)
    time, periods = rig.machine.time, rig.rtos["periods"]
    assert client.answer().refusal == Error.TARGET_DEAD
    milliseconds = 1000 * (rig.machine.time - time)
    assert 48 < milliseconds < 60
    assert abs(rig.rtos["periods"] - periods - milliseconds) <= 1
    assert rig.rtos["tick_worst_lateness"] < 50 * 20  # 20 us
    assert "probe was killed" in rig.log and "for its time" in rig.log


def assert_killed(client, *command):
    session = client.open()
    assert session.invoke(*command).refusal == Error.TARGET_DEAD, command
    assert session.invoke(Probe.COUNT, value()).refusal == Error.TARGET_DEAD
    session.close()


def test_an_application_reaches_nothing_but_its_own(rig):
    client = rig.client(1)
    bystander, twin = client.open(), client.open(TWIN)
    _, lent, own, _ = bystander(Probe.LOCATE, b"lent", value(), value())
    assert bystander(Probe.READ, b"lent", value(lent))[1].to_bytes(8, "little")[:4] == b"lent"
    assert bystander(Probe.READ, NONE, value(own))[1] % 2**32 == 100
    twins = twin(Probe.LOCATE, NONE, value(), value())[2]
    kernel = [rig.rtos.address(name) for name in ("tee_call", "memories", "tee-keys")]
    for address in (*kernel, twins, client.window, SECURE_FLASH, 0x7FE6_0000, lent):
        assert_killed(client, Probe.READ, NONE, value(address))
    for address in (lent - 4, lent + PAGE):
        assert_killed(client, Probe.READ, b"lent", value(address))
    code = own & -(2 << 20)
    for address in (lent, code, kernel[1]):
        assert_killed(client, Probe.WRITE, b"lent", value(address))
    returns = struct.pack("<I", 0xD65F_03C0)
    for address in (lent, own, kernel[0]):
        assert_killed(client, Probe.JUMP, returns, value(address))
        assert f"probe was killed at {address:#x} for a fault" in rig.log
    assert bystander(Probe.COUNT, value())[0] == twin(Probe.COUNT, value())[0] == 101


def test_an_application_that_misbehaves_dies_alone(rig):
    client = rig.client(1)
    bystander = client.open()
    for instruction in range(8):
        assert_killed(client, Probe.PRIVILEGED, value(instruction))
    assert_killed(client, Probe.RECURSE)
    assert_killed(client, Probe.PANIC)
    assert "for a panic, with code 0xc0de" in rig.log
    for sizes in (65, 441 << 32, 0x8000 << 32):
        assert bystander.invoke(Probe.OVERSIZE, value(sizes)).result == Error.BAD_PARAMETERS
    assert bystander(Probe.COUNT, value())[0] == 101


def test_storage_is_private_to_its_application(rig):
    client = rig.client(1)
    probe, twin = client.open(), client.open(TWIN)
    probe(Probe.STORE, b"name", b"the secret")
    assert twin.invoke(Probe.LOAD, b"name", 64).result == Error.ITEM_NOT_FOUND
    twin(Probe.STORE, b"name", b"another")
    assert rig.client(2).open()(Probe.LOAD, b"name", 64)[1] == b"the secret"
    assert probe.invoke(Probe.STORE, b"big", bytes(257)).result == Error.STORAGE_NO_SPACE

    stored = SECURE_FLASH + rig.machine.read(SECURE_FLASH, 1 << 19).index(b"the secret")
    for address in (stored & -4, rig.rtos.address("memories"), 0x7FE6_0000):
        faults = rig.normal["faults"]
        rig.normal.do("load", address)
        assert rig.normal["faults"] == faults + 1


def test_random_numbers_differ_between_sessions(rig):
    client = rig.client(1)
    first, second = client.open(), client.open()
    assert len({session(Probe.RANDOM, 32)[0] for session in (first, second, first)}) == 3


def test_garbage_is_answered_and_harms_nobody(rig):
    client, neighbour = rig.client(1, b"garbage"), rig.client(2)
    bystander, sessions = neighbour.open(), [client.open(KEYS).id]
    around = rig.machine.read(client.window - PAGE, PAGE), neighbour.read(0, WINDOW)
    chance, outcomes, log = random.Random(1), set(), rig.log

    def word(*likely):
        return chance.choice(likely) if chance.random() < 0.9 else chance.getrandbits(32)

    for _ in range(400):
        types = word(0x61, 0x651, 0x51, 0x751, chance.getrandbits(16))
        head = word(1), 0, 0, 0, word(OPEN, *[INVOKE] * 8, CLOSE), word(*sessions, bystander.id)
        numbers = [word(0, 7, 65, PAGE, WINDOW - 1, WINDOW, 2**32 - 1) for _ in range(8)]
        client.write(0, MESSAGE.pack(*head, word(1, 2, 3, 4), types, KEYS.bytes, *numbers))
        assert client.submit() == OK
        answer = client.answer()
        outcomes.add((answer.origin, answer.result))
        if answer.result == 0:
            sessions = [*sessions[-2:], answer.session]
    assert outcomes >= {
        *((FROM_TEE, e) for e in (Error.BAD_FORMAT, Error.BAD_PARAMETERS, Error.ACCESS_DENIED)),
        *((FROM_APPLICATION, e) for e in (0, Error.BAD_PARAMETERS, Error.ITEM_NOT_FOUND)),
    }
    assert around == (rig.machine.read(client.window - PAGE, PAGE), neighbour.read(0, WINDOW))
    assert (rig.log, bystander(Probe.COUNT, value())[0]) == (log, 101)
