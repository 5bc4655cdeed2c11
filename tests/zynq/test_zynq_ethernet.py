"""The peers of the board file, and what is reported of the Ethernet controllers."""

import pytest

from twoworlds import InputError, load_board

CASES = "alone/ethernet.c"
GUARDED = 0x0800_0000


@pytest.mark.parametrize(
    ("unit", "settings", "expected"),
    [
        (0, {"peers.gem0.megabits": 100}, "64 c0"),
        (0, {"peers.gem0.megabits": 10}, "a c0"),
        (0, {"peers.gem0.present": False}, "0 0"),
        (0, {"peers": {}}, "0 0"),
        (0, {"peers.gem0.address": "192.0.2.9"}, "3e8 0"),
        (0, {"peers.gem0.latency": "100ms"}, "3e8 0"),
        (1, {}, "0 0"),
        (1, {"peers.gem1.present": True, "peers.gem1.address": "192.0.2.1"}, "3e8 c0"),
    ],
)
def test_the_board_file_sets_the_peer(image, unit, settings, expected):
    board = load_board("zynq7000", settings)
    assert image(CASES).line("the_peer_answers", board=board, unit=unit) == expected


@pytest.mark.parametrize(
    ("case", "access"),
    [
        ("a_guest_cannot_send_secure_memory", "read"),
        ("a_guest_cannot_have_secure_descriptors_read", "read"),
        ("a_guest_cannot_receive_into_secure_memory", "write"),
    ],
)
def test_a_refusal_names_the_controller_and_the_register(image, case, access):
    [event] = image(CASES).finished(case).events
    assert (event.kind, event.access, event.address) == ("denied", access, GUARDED)
    assert (event.actor, event.secure, event.register) == ("gem0", False, "TZ_DDR_RAM")
    assert "gem0" in str(event)


def test_only_a_wrong_clock_is_reported(image):
    assert not image(CASES).finished("the_peer_answers").events
    [event] = image(CASES).finished("a_wrong_clock_garbles_what_is_sent").events
    assert (event.kind, event.unit) == ("unmodelled", "gem0")


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("megabits", 2500, "1000"),
        ("latency", "1s", "at most 100ms"),
        ("latency", 5, "a time with its unit"),
        ("address", "peer.example", "an IPv4 address"),
        ("address", "192.0.2", "an IPv4 address"),
        ("seed", -1, "greater than or equal"),
    ],
)
def test_an_impossible_peer_is_refused(key, value, cause):
    with pytest.raises(InputError, match=rf"peers\.gem0\.{key}.*{cause}"):
        load_board("zynq7000", {f"peers.gem0.{key}": value})
