"""The events that explain a refusal, and the warning for a line that outlives its rights."""

import pytest
from juno_images import SCRATCH

GUARDED = SCRATCH + 0x10_0000
CACHES, SECURITY = "alone/caches.c", "alone/security.c"


@pytest.mark.parametrize(
    ("case", "access", "address", "unit", "register"),
    [
        ("a_secure_region", "read", GUARDED, "TZC-400", "REGION_ID_ACCESS_1"),
        ("a_refusal_can_be_silent", "read", GUARDED, "TZC-400", "REGION_ID_ACCESS_1"),
        (
            "reading_and_writing_are_separate_rights",
            "write",
            GUARDED,
            "TZC-400",
            "REGION_ID_ACCESS_1",
        ),
        (
            "a_region_can_shut_out_the_secure_world",
            "read",
            GUARDED,
            "TZC-400",
            "REGION_ATTRIBUTES_1",
        ),
        ("trusted_sram", "read", 0x0403_FFFC, "Secure-only port", ""),
        ("secure_flash", "read", 0x0C00_0000, "Secure-only port", ""),
        ("the_normal_world_cannot_ring_the_secure_doorbell", "write", 0x2B1F_0308, "MHU", ""),
        (
            "a_timer_frame_is_secure_until_it_is_given_away",
            "read",
            0x2A83_0020,
            "memory-mapped timer",
            "CNTNSAR",
        ),
    ],
)
def test_a_refusal_names_who_decided(image, case, access, address, unit, register):
    event = image(SECURITY).finished(case).events[0]
    assert (event.kind, event.access, event.address) == ("denied", access, address)
    assert (event.unit, event.register) == (unit, register)


def test_fetches_and_walks_are_told_from_reads(image):
    events = image(SECURITY).finished("neither_code_nor_tables_come_from_a_secure_region").events
    assert [(event.access, event.address, event.secure) for event in events] == [
        (access, GUARDED, False) for access in ("fetch", "table walk", "table walk")
    ]


def test_a_refusal_says_who_asked(image):
    event = image(CACHES).finished("with_a_flush_it_aborts").events[0]
    assert (event.kind, event.core, event.secure, event.function) == ("denied", 0, False, "load")


@pytest.mark.parametrize(
    ("case", "access", "holder"),
    [
        ("without_a_flush_the_guest_still_reads", "read", "L1 data cache"),
        ("the_l2_too_is_asked_before_the_filter", "read", "L2 cache"),
        ("a_guest_still_runs_its_cached_code", "fetch", "L1 instruction cache"),
    ],
)
def test_a_hit_on_memory_that_has_become_secure_is_reported_once(image, case, access, holder):
    [event] = [event for event in image(CACHES).finished(case).events if event.kind == "stale"]
    assert (event.access, event.address, event.unit) == (access, GUARDED, "TZC-400")
    assert event.subject == holder


def test_why_knows_of_a_stale_line(image):
    machine = image(CACHES).finished("without_a_flush_the_guest_still_reads")
    assert "still holds the line" in str(machine.why(GUARDED))
    assert "still holds the line" not in str(machine.why(GUARDED + 0x100))


def test_a_refused_write_back_is_reported(image):
    [event] = image(CACHES).finished("a_refused_write_back_does_not_land").events
    assert (event.kind, event.access, event.address) == ("denied", "write-back", GUARDED)
    assert "data is lost" in str(event)


def test_a_hole_in_the_map_is_reported(image):
    event = image("alone/architecture.c").finished("el3_can_take_external_aborts").events[0]
    assert (event.kind, event.access, event.address) == ("unmapped", "read", 0x5000_0000)


@pytest.mark.parametrize(
    ("source", "case"),
    [(CACHES, "each_world_has_its_own_line"), ("alone/cores.c", "a_spinlock_sleeps_and_wakes")],
)
def test_permitted_accesses_cause_no_event(image, source, case):
    assert image(source).finished(case).events == []
