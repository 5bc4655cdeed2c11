"""System files for the Juno, and the programs that they can run."""

import re

import pytest
from tkvm_rig import ATTACH, PUPPETS, UNKNOWN_CALL, Rig

import twoworlds
from twoworlds import InputError, Machine, load_system
from twoworlds._measure import evaluate
from twoworlds._tkvm.system_file import PROGRAMS

RTOS, NORMAL = "partitions.rtos", "partitions.normal"
THREAD_METRIC = sorted(name for name in PROGRAMS["rtos"] if name.startswith("thread-metric/"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"hypervisor": {"kind": "tkvm", "fiq": "el3"}}, "'rtos', 'monitor-rtos' or 'monitor'"),
        ({"hypervisor": {"kind": "tkvm", "preemt": False}}, "did you mean 'preempt'"),
        ({"hypervisor": "kvm"}, "should be 'tkvm'"),
        ({RTOS: None}, "this key is required"),
        ({"partitions.third": {"program": "idle"}}, "unknown key"),
        ({f"{RTOS}.program": "hello"}, "unknown program"),
        ({f"{RTOS}.tick": "1us"}, "from 20us to 1s"),
        ({f"{RTOS}.sources": ["absent.c"]}, "there is no file absent.c"),
        ({f"{RTOS}.marks.late": {"interrupt": "tock"}}, "did you mean 'tick'"),
        ({f"{NORMAL}.program": None}, "it needs a `program`"),
        ({f"{NORMAL}.linux": {}}, "this is for a bare-metal program"),
        ({f"{NORMAL}.size": "64MiB"}, "this is for `linux`"),
        (
            {NORMAL: {"linux": {"cpus": 2}}, "hypervisor": {"kind": "tkvm", "caches": False}},
            "starts no other core",
        ),
        ({"board": "zynq7000"}, "needs a juno"),
        ({"memories.dram.size": "1GiB"}, "of dram at 0x80000000"),
    ],
)
def test_a_bad_system_is_refused(settings, message):
    with pytest.raises(InputError, match=rf"dual-os\.toml.*{re.escape(message)}"):
        load_system("dual-os", settings)


def test_without_the_compiler_it_says_what_to_install(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="apt-get install gcc-aarch64-linux-gnu"):
        twoworlds.build(load_system("dual-os", {f"{RTOS}.defines": {"NEVER_BUILT": 1}}))


def test_a_program_that_is_too_big_is_refused(tmp_path):
    (tmp_path / "big.c").write_text("volatile char big[12 << 20]; int main(void) { big[0]++; }")
    with pytest.raises(InputError, match=r"partitions\.rtos.*bytes too big"):
        twoworlds.build(load_system("dual-os", {RTOS: {"sources": [str(tmp_path / "big.c")]}}))


def test_every_stage_runs_in_turn_and_then_both_worlds():
    machine = Machine.from_system("dual-os")
    stages = [("bl1_main", "bl1"), ("bl2_main", "bl2"), ("bl31_main", "bl31")]
    for function, image in (*stages, ("main", "rtos"), ("main", "normal")):
        assert machine.run_to(function, image, time="100ms") == "breakpoint"
    assert machine.run("100ms", until="normal ticks 10\n") == "output"
    assert machine.console == "hello from the Normal world\nnormal ticks 10\n"
    assert int.from_bytes(machine.variable("periods", "rtos"), "little") in range(10, 14)
    assert machine.events == []


def test_without_a_tee_its_calls_are_unknown(tmp_path):
    sources = [str(PUPPETS.with_name(name)) for name in ("normal.c", "hold.S")]
    text = load_system("dual-os", {NORMAL: {"sources": sources}})._document.edited_text()
    (tmp_path / "system.toml").write_text(text)
    assert Rig(tmp_path / "system.toml").normal.do("call", ATTACH) == UNKNOWN_CALL


def test_a_crash_of_the_rtos_is_reported_on_its_console():
    rig = Rig()
    rig.rtos.start("store", rig.rtos.address("main"), 0)
    rig.wait(lambda: "the RTOS has crashed\n" in rig.machine.uart_output("uart1"), 20)
    assert f"FAR {rig.rtos.address('main'):#x}" in rig.machine.uart_output("uart1")


def test_the_example_meets_its_budgets_and_has_no_layouts(tmp_path):
    system = load_system(twoworlds.new(tmp_path, "juno"), {"measure.time": "10ms"})
    result = evaluate(system)
    assert result.overruns == ()
    assert result.metrics["tick.rate"] == result.metrics["step.rate"] == pytest.approx(2000)
    assert result.metrics["log.rate"] > 0
    with pytest.raises(InputError, match="no memory layouts"):
        twoworlds.explore(system)


@pytest.mark.parametrize(
    "program",
    [
        pytest.param(name, marks=() if name.endswith("_preemption") else pytest.mark.full)
        for name in THREAD_METRIC
    ],
)
def test_thread_metric_scores(program):
    rtos = {"program": program, "defines": {"WINDOW_MS": 2, "WARM_UP_MS": 1}, "console": "uart0"}
    machine = Machine.from_system(load_system("dual-os", {RTOS: rtos}))
    assert machine.run("100ms", until="\n") == "output"
    assert re.match(r"score [1-9]\d+\n", machine.console)


def test_a_hypervisor_that_is_given_by_its_kind_alone_takes_settings(tmp_path):
    system = load_system("dual-os", {"hypervisor.fiq": "monitor"})
    edited = tmp_path / "edited.toml"
    edited.write_text(system._document.edited_text())
    assert system._file.hypervisor.fiq == "monitor"
    assert load_system(edited)._file == system._file
