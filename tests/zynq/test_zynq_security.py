"""The cache rules at each level, and the events that explain a refusal."""

import pytest
from zynq_images import HERE

from case_images import expectations

CACHE_RULES = "special/cache_rules.c"
LEVELS = pytest.mark.parametrize("levels", [1, 2, 3], ids=["l1", "l2", "both"])
GUARDED = 0x0800_0000


@LEVELS
@pytest.mark.parametrize("timing", [True, False], ids=["timed", "untimed"])
@pytest.mark.parametrize(("case", "expected"), expectations(HERE / CACHE_RULES).items())
def test_cache_rule(image, case, expected, timing, levels):
    assert image(CACHE_RULES).line(case, timing=timing, levels=levels) == expected


@LEVELS
@pytest.mark.parametrize(
    "case", ["a_refused_clean_does_not_land", "a_refused_eviction_does_not_land"]
)
def test_a_refused_write_back_is_reported(image, case, levels):
    looked, event = image(CACHE_RULES).finished(case, levels=levels).events
    assert looked.kind == "stale"
    assert (event.kind, event.access, event.address) == ("denied", "write-back", GUARDED)
    assert (event.secure, event.unit, event.register) == (False, "TZASC", "TZ_DDR_RAM")
    assert "data is lost" in str(event)


@LEVELS
@pytest.mark.parametrize(
    ("case", "access"),
    [
        ("without_a_flush_the_guest_still_reads", "read"),
        ("the_stale_line_hides_later_secrets", "read"),
        ("a_write_to_the_stale_line_does_not_land", "write"),
    ],
)
def test_a_hit_on_memory_that_has_become_secure_is_reported_once(image, case, access, levels):
    events = image(CACHE_RULES).finished(case, levels=levels).events
    [event] = [event for event in events if event.kind == "stale"]
    assert (event.access, event.address, event.unit) == (access, GUARDED, "TZASC")
    assert event.subject == ("L2 cache" if levels == 2 else "L1 data cache")
    assert event.writer.secure
    assert event.writer.time < event.time


@LEVELS
def test_why_knows_of_a_stale_line(image, levels):
    machine = image(CACHE_RULES).finished("without_a_flush_the_guest_still_reads", levels=levels)
    assert "still holds the line" in str(machine.why(GUARDED))
    assert "still holds the line" not in str(machine.why(GUARDED + 0x100))


@LEVELS
@pytest.mark.parametrize("case", ["with_a_flush_it_aborts", "after_an_eviction_it_aborts"])
def test_no_warning_once_the_line_has_gone(image, case, levels):
    assert [e.kind for e in image(CACHE_RULES).finished(case, levels=levels).events] == ["denied"]


def test_stale_code_is_reported(image):
    case = "a_guest_still_runs_cached_code_of_a_closed_segment"
    stale, denied = image("alone/stale.c").finished(case).events
    assert (stale.kind, stale.access, stale.subject) == ("stale", "fetch", "L1 instruction cache")
    assert (stale.address, stale.pc, denied.kind) == (GUARDED, 0x8000_0000, "denied")


@pytest.mark.parametrize(
    ("source", "case", "access", "address", "unit", "register"),
    [
        ("security", "ddr_segment", "read", GUARDED, "TZASC", "TZ_DDR_RAM"),
        ("aborts", "a_guest_cannot_hold_back_its_abort", "write", GUARDED, "TZASC", "TZ_DDR_RAM"),
        ("aborts", "second_level_walk", "table walk", GUARDED, "TZASC", "TZ_DDR_RAM"),
        ("stale", "a_guest_cannot_run_cached_secure_code", "fetch", GUARDED, "TZASC", "TZ_DDR_RAM"),
        ("security", "ocm_page", "read", 0x2_1000, "TZMA", "TZ_OCM_RAM1"),
        ("system", "a_moved_page_keeps_its_security", "read", 0xFFFC_1000, "TZMA", "TZ_OCM_RAM0"),
        ("security", "uart", "read", 0xE000_1000, "TZPC", "security6_apb_slaves"),
        ("security", "sdio0", "read", 0xE010_0000, "TZPC", "security2_sdio0"),
        ("security", "sdio1", "read", 0xE010_1000, "TZPC", "security3_sdio1"),
        ("security", "linear_flash", "read", 0xFC00_0000, "TZPC", "security4_qspi"),
        ("security", "static_memory", "read", 0xE200_0000, "TZPC", "security7_smc"),
        ("security", "fpga_port0", "read", 0x4000_0000, "TZPC", "security_fssw_s0"),
        ("security", "fpga_port1", "read", 0x8000_0000, "TZPC", "security_fssw_s1"),
        ("security", "ttc1", "read", 0xF800_2000, "TZPC", "security_apb"),
        ("security", "a_guest_cannot_open_ddr", "write", 0xF800_0430, "Secure-only port", ""),
        ("security", "slcr_lock", "write", 0xF800_0430, "SLCR", "SLCR_LOCKSTA"),
        ("security", "scl_freezes_the_reset_control", "write", 0xF800_0200, "SLCR", "SCL"),
        ("security", "snsac_private_timer", "read", 0xF8F0_0600, "SCU", "SNSAC"),
        ("security", "snsac_global_timer", "read", 0xF8F0_0200, "SCU", "SNSAC"),
        ("security", "snsac_scu", "write", 0xF8F0_0000, "SCU", "SNSAC"),
        ("l2", "guest_cannot_configure", "write", 0xF8F0_2100, "PL310", ""),
        ("l2", "guest_needs_leave_to_lock", "write", 0xF8F0_2900, "PL310", "aux_control"),
        ("l2", "guest_needs_leave_to_mask", "write", 0xF8F0_2214, "PL310", "aux_control"),
        ("dma", "guest_reads_secure_ddr", "read", GUARDED, "TZASC", "TZ_DDR_RAM"),
        ("dma", "guest_writes_secure_ddr", "write", GUARDED, "TZASC", "TZ_DDR_RAM"),
        ("dma", "guest_reads_secure_ocm", "read", 0x1000, "TZMA", "TZ_OCM_RAM0"),
        ("dma", "guest_commands_a_secure_manager", "write", 0xF800_4D08, "DMA", "TZ_DMA_NS"),
        ("dma", "guest_starts_a_secure_channel", "fetch", None, "DMA", "TZ_DMA_NS"),
        ("dma", "guest_uses_a_secure_event", "fetch", None, "DMA", "TZ_DMA_IRQ_NS"),
    ],
)
def test_a_refusal_names_who_decided(image, source, case, access, address, unit, register):
    event = image(f"alone/{source}.c").finished(case).events[0]
    assert (event.kind, event.access) == ("denied", access)
    assert (event.unit, event.register) == (unit, register)
    assert address in (event.address, None)


def test_a_refusal_says_who_asked(image):
    read, write, _ = image("alone/security.c").finished("ddr_segment").events
    for event, function in ((read, "load"), (write, "store")):
        assert (event.core, event.secure, event.function) == (0, False, function)
        assert event.register_value == 0x10


def test_a_hole_in_the_map_is_reported(image):
    [event] = image("alone/aborts.c").finished("load_from_nowhere").events
    assert (event.kind, event.access, event.address) == ("unmapped", "read", 0xF000_0004)


@pytest.mark.parametrize(
    ("source", "case"), [("dma", "non_secure_copy"), ("two_cores", "counters_with_the_l2")]
)
def test_permitted_accesses_cause_no_event(image, source, case):
    assert image(f"alone/{source}.c").finished(case).events == []
