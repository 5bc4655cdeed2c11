"""FreeRTOS on the Zynq, and the two experiments that run on it."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from urtz_rig import HERE

import twoworlds
from twoworlds import InputError, Machine, load_board, load_system
from twoworlds._images import read_image
from twoworlds._lab import Lab
from twoworlds.experiments import urtz_mibench, urtz_thread_metric
from twoworlds.experiments._tzm import TESTS
from twoworlds.experiments._urtz import NATIVE, PERIODS, on_freertos


@pytest.fixture
def lab():
    with ThreadPoolExecutor(1) as executor:
        yield Lab(executor, load_board("zynq7000"), quick=False)


@pytest.mark.parametrize(("timekeeping", "milliseconds"), [("frozen", 21), ("tickless", 10.5)])
def test_two_guests_switch_tasks_on_their_virtual_ticks(timekeeping, milliseconds):
    settings = {"hypervisor.timekeeping": timekeeping}
    for term, name in ((1, "first"), (5, "second")):
        guest = {
            "os": "freertos",
            "program": None,
            "sources": [str(HERE / "freertos_tasks.c")],
            "defines": {"TERM": term},
            "budget": "1500us",
        }
        settings |= {f"partitions.{name}.{key}": value for key, value in guest.items()}
    machine = Machine.from_system(load_system("urtz-two-guests", settings))
    machine.run("35ms")
    for uart in ("uart0", "uart1"):
        found = {k: int(v) for k, v in map(str.split, machine.uart_output(uart).splitlines())}
        assert found["microseconds"] / 1000 == pytest.approx(milliseconds, rel=0.2)
        assert found["right"] > 5
        assert found["wrong"] == 0
    assert machine.events == []


def test_a_guest_differs_from_the_native_program_in_one_byte(lab):
    systems = (
        on_freertos(lab, switching, "thread-metric/interrupt", {})
        for switching in (NATIVE, ("full", "1ms"))
    )
    native, guest = (read_image(twoworlds.build(s).elf_files["guest"]).segments for s in systems)
    assert [address for address, _ in native] == [address for address, _ in guest]
    native, guest = (b"".join(content for _, content in image) for image in (native, guest))
    assert sum(a != b for a, b in zip(native, guest, strict=True)) == 1


def test_at_any_period_thread_metric_loses_the_time_of_the_switches():
    settings = {"hypervisor.measure": True, "partitions.guest.budget": "1ms"}
    machine = Machine.from_system(load_system("urtz-one-guest", settings))
    machine.run("10ms")
    share = twoworlds.switch_samples(machine)["total"].median() / (2.5 * 650_000)

    results = twoworlds.reproduce(urtz_thread_metric.over("2500us"), quick=True)
    losses = 100 - results["urtz-thread-metric"].samples.pivot_table("percent", "program", "policy")
    assert list(losses["full"]) == pytest.approx([100 * share] * len(TESTS), rel=0.2)
    assert losses["confined"].between(0, losses["full"], "neither").all()


@pytest.mark.full
def test_a_period_that_is_shorter_than_a_switch_starves_the_guest():
    result = twoworlds.reproduce(urtz_thread_metric.over("20us"), quick=True)["urtz-thread-metric"]
    assert set(result.samples.query("policy == 'full'")["percent"]) == {0}
    assert result._repr_png_()


SWITCHINGS = [NATIVE, ("full", "20ms"), ("full", "1ms"), ("confined", "5ms")]


def cases(names):
    """Only one runs by default."""
    quick = (names[-1], ("full", "1ms"))
    return [
        pytest.param(name, how, marks=() if (name, how) == quick else pytest.mark.full)
        for name in names
        for how in SWITCHINGS
    ]


@pytest.mark.parametrize(("test", "switching"), cases(list(TESTS)))
def test_doubling_thread_metrics_window_changes_no_score(lab, test, switching):
    """With a second window of the same image, since another constant would move the code."""
    timing = urtz_thread_metric.timing(lab, PERIODS)
    machine = Machine.from_system(urtz_thread_metric.point(lab, test, switching, timing).system)
    machine.run(f"{2 * sum(timing.values()) + 30}ms")
    first, second = map(int, re.findall(r"score (\d+)", machine.console))
    assert first + second == pytest.approx(2 * first, rel=0.0005)


@pytest.mark.parametrize(("program", "switching"), cases(urtz_mibench.PROGRAMS))
def test_doubling_mibenchs_window_changes_no_speed(lab, program, switching):
    """By more than one switch in 20 does, that is."""
    runs = [(NATIVE, 1), (switching, 1), (switching, 2)]
    points = [
        urtz_mibench.point(lab, f"{program}_small", how, n * urtz_mibench.window_ms(lab, how))
        for how, n in runs
    ]
    measured = lab.measure(dict(enumerate(points)))
    native, short, long = map(urtz_mibench.runs_per_second, measured.values())
    assert long == pytest.approx(short, abs=(native - short) / 20, rel=0.001)
    assert short > 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"partitions.first.program": "automotive/qsort"}, 'needs a guest with os = "freertos"'),
        ({"partitions.driver.os": "freertos"}, "not for tasks"),
        (
            {"partitions.first.os": "freertos", "partitions.second.devices": ["ttc1"]},
            "FreeRTOS needs a tick",
        ),
    ],
)
def test_a_bad_system_is_refused(settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_system("urtz-shared-uart", settings)
