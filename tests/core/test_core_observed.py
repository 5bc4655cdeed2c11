"""What the core tells its user: events, registers, time and semihosting."""

import itertools

import pytest

import twoworlds
from case_images import numbers

OBSERVED = "special/observed.c"
SCRATCH = 0x3001_0000
FAILURE = 0xFFFF_FFFF


@pytest.mark.parametrize(
    ("source", "case", "access", "unit", "register", "function"),
    [
        ("attribution", "ns_reads_secure", "read", "SAU", "SAU_CTRL", "load"),
        ("attribution", "ns_reads_callable", "read", "SAU", "SAU_RLAR", "load"),
        ("attribution", "idau_beats_sau", "read", "IDAU", "NSCCFG", "load"),
        ("attribution", "mpc_gives_a_bus_error", "read", "isram2_mpc", "BLK_LUT", "load"),
        ("attribution", "mpc_hides_a_secure_block", "write", "isram2_mpc", "BLK_LUT", "store"),
        ("attribution", "ppc_hides_a_secure_port", "write", "APB0 PPC", "APBNSPPC0", "store"),
        ("attribution", "ppc_privilege", "read", "APB0 PPC", "APBSPPPC0", "ppc_privilege"),
        ("transitions", "entry_without_sg", "fetch", "SAU", "SAU_RLAR", "no_gateway"),
        ("transitions", "a_gateway_needs_nsccfg", "fetch", "IDAU", "NSCCFG", "gateway"),
        ("transitions", "plain_branch_to_ns", "fetch", "SAU", "SAU_RLAR", "ns_link"),
        ("returns", "ns_claims_to_be_secure", "return", "core", "EXC_RETURN", "ns_forger"),
        ("returns", "wrong_signature", "return", "core", "integrity signature", "ns_spoiler"),
        ("floating_point_cpu1", "vlstm_twice", "use", "core", "FPCCR_S", "vlstm_twice"),
        ("floating_point_cpu1", "ns_needs_nsacr", "use", "core", "NSACR", "ns_use"),
        ("faults", "mpu_read_only", "write", "MPU", "MPU_RBAR", "mpu_read_only"),
        ("faults", "mpu_overlap", "read", "MPU", "MPU_CTRL", "mpu_overlap"),
        ("faults", "mpu_execute_never", "fetch", "MPU", "MPU_RBAR", None),
        ("faults", "ns_stack_in_secure_memory", "write", "SAU", "SAU_CTRL", "ns_svc"),
        ("faults", "ns_vectors_in_secure_memory", "read", "SAU", "SAU_CTRL", "ns_svc"),
    ],
)
def test_a_refusal_names_who_decided(image, source, case, access, unit, register, function):
    event = image(f"compared/{source}.c").finished(case).events[0]
    assert (event.kind, event.access) == ("denied", access)
    assert (event.unit, event.register, event.function) == (unit, register, function)


def test_a_refusal_says_who_asked_for_what(image):
    machine = image("compared/attribution.c").finished("ns_writes_secure")
    [event] = machine.events
    assert (event.core, event.secure, event.address) == (0, False, SCRATCH)
    assert machine.registers()["sfar"] == SCRATCH


def test_permitted_accesses_cause_no_event(image):
    assert image("compared/transitions.c").finished("ways_to_return_from_blxns").events == []


def test_an_unmodelled_address_is_reported_once(image):
    machine = image(OBSERVED).finished("unmodelled")
    assert machine.console == "unmodelled: 0 0 0\n"
    assert sorted((event.kind, event.address) for event in machine.events) == [
        ("unmodelled", address) for address in (0x5010_3000, 0x5010_3004, 0xE000_2000)
    ]


@pytest.mark.parametrize("timing", [True, False], ids=["timed", "untimed"])
@pytest.mark.parametrize("case", ["lock_up", "vector_table_is_unmapped"])
def test_a_lock_up_stops_the_run(image, case, timing):
    machine = image(OBSERVED).machine(case, timing=timing)
    assert machine.run("1s") == "lockup"
    assert (machine.events[-1].kind, machine.events[-1].function) == ("lockup", case)


def test_an_nmi_ends_a_lock_up(image):
    machine = image(OBSERVED).machine("nmi_ends_a_lock_up")
    assert machine.run("1s") == "lockup"
    assert machine.run("1s") == "exit"
    assert machine.console == "nmi_ends_a_lock_up: 2\n"


@pytest.mark.parametrize(
    ("case", "settings", "ratio", "system_hertz"),
    [
        ("clocks", {}, 1, 50e6),
        ("clocks", {"clocks.main": "170MHz", "clocks.system_divider": 4}, 4, 42.5e6),
        ("clocks_divided_by_firmware", {}, 3, 50e6 / 3),
    ],
)
def test_each_core_follows_its_clock(image, case, settings, ratio, system_hertz):
    machine = image(OBSERVED).finished(case, board=twoworlds.load_board(settings=settings))
    cycles = numbers(machine.console.partition(":")[2])
    assert cycles == pytest.approx([100_000, ratio * 100_000], rel=0.02)
    # Starting and printing add a little to the two measurements.
    assert 200_000 < machine.time * system_hertz < 280_000


def test_an_urgent_exception_overtakes_one_being_stacked(image):
    """As SysTick comes later, it finds SVCall not yet raised, overtaken, running, then done."""
    seen = numbers(image(OBSERVED).line("late_arrival"))
    phases = [(state, len(list(cycles))) for state, cycles in itertools.groupby(seen)]
    assert [state for state, _ in phases] == [1, 2, 3, 1]
    assert phases[1][1] >= 8


def test_interrupts_split_a_load_multiple_and_abandon_a_division(image):
    struck = numbers(image(OBSERVED).line("long_instructions"))
    resumed_at = {note & 0xF for note in struck if note >> 8 == 0xE89C}
    assert resumed_at == {0, *range(5, 12)}
    assert sum(note >> 8 == 0xFBB2 for note in struck) >= 5


def test_semihosting_reaches_no_host_file(image, tmp_path):
    victim = tmp_path / "victim"
    victim.write_text("kept")
    machine = image(OBSERVED).machine("host_files")
    machine.write(SCRATCH, bytes(victim))
    machine.write(SCRATCH + 0x400, b"rm " + bytes(victim))
    machine.write(SCRATCH + 0x800, len(bytes(victim)).to_bytes(4, "little"))
    assert machine.run("1s") == "exit"
    assert numbers(machine.console.partition(":")[2]) == [FAILURE] * 5
    assert victim.read_text() == "kept"


def test_non_secure_code_prints_only_its_own_memory(image):
    assert image(OBSERVED).finished("secrets").console == "NNNNNsecrets: 0 2 2 2\n"


@pytest.mark.parametrize(("case", "status"), [("failure_exit", 1), ("exit_with_status", 42)])
def test_exit_status(image, case, status):
    assert image(OBSERVED).finished(case).exit_status == status
