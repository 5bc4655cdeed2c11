"""A user's sources, objects and libraries, with marks and budgets."""

import json
import re
import subprocess

import pytest

from twoworlds import InputError, Machine, MeasurementError, build, load_system, new
from twoworlds._measure import evaluate

CONTROL = "partitions.control"
SHORT = {"measure.time": "20ms"}
TARGETS = {
    "musca-a": ["-mcpu=cortex-m33", "-mthumb"],
    "zynq7000": ["-mcpu=cortex-a9", "-marm", "-mfpu=vfpv3", "-mfloat-abi=hard"],
}


@pytest.fixture(scope="module")
def starters(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starters") / "moteur à essai (2)"
    return {board: new(folder / board, board) for board in TARGETS}


def bare_metal(folder, main, marks, **keys):
    (folder / "main.c").write_text(f'#include "guest.h"\n{main}\n')
    partition = {"os": "bare-metal", "sources": [str(folder / "main.c")], "marks": marks} | keys
    settings = {f"partitions.s_vm.{key}": value for key, value in partition.items()}
    window = {"warm_up": "5ms", "time": "10ms"}
    return load_system(
        "tzm-native", {**settings, "partitions.s_vm.program": None, "measure": window}
    )


@pytest.mark.parametrize("board", TARGETS)
def test_the_example_holds_its_speed_within_its_budgets(starters, board):
    result = evaluate(load_system(starters[board]))
    assert result.overruns == ()
    figures = result.metrics
    assert figures["loop.rate"] == pytest.approx(figures["step.rate"], rel=0.05)
    assert figures["loop.rate"] == pytest.approx(figures["tick.rate"], rel=0.05)
    assert 0 < figures["step.min"] <= figures["step.mean"] <= figures["step.max"]
    assert figures["log.rate"] > 0
    machine = Machine.from_system(starters[board])
    machine.run("200ms")
    assert int(machine.console.split()[-1]) == pytest.approx(1500, abs=40)


def test_new_replaces_nothing(cli, tmp_path):
    (tmp_path / "main.c").write_text("mine")
    result = cli("new", ".")
    assert (result.returncode, result.stderr) == (2, "twoworlds: main.c already exists\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("board", TARGETS)
def test_objects_and_libraries_are_linked_by_their_content(starters, tmp_path, board):
    (tmp_path / "include").mkdir()
    (tmp_path / "include" / "parts.h").write_text("int first(void), second(void);")
    (tmp_path / "main.c").write_text(
        '#include "guest.h"\n#include <parts.h>\n'
        'int main(void) { report("sum", first() + second()); for (;;); }'
    )

    def precompile(name, value):
        text = f"int {name}(void) {{ return {value}; }}".encode()
        command = ["arm-none-eabi-gcc", *TARGETS[board], "-xc", "-c", "-", "-o", f"{name}.o"]
        subprocess.run(command, input=text, cwd=tmp_path, check=True)

    settings = {
        f"{CONTROL}.sources": [str(tmp_path / name) for name in ("lib.a", "main.c", "first.o")],
        f"{CONTROL}.include_folders": [str(tmp_path / "include")],
    }
    precompile("first", 100)
    for value in (20, 3):
        precompile("second", value)
        subprocess.run(["arm-none-eabi-ar", "rcs", "lib.a", "second.o"], cwd=tmp_path, check=True)
        machine = Machine.from_system(load_system(starters[board], settings))
        machine.run("100ms", until="\n")
        assert machine.console.split() == ["sum", str(100 + value)]


def test_a_changed_assembly_file_is_assembled_again(tmp_path):
    sources = [str(tmp_path / name) for name in ("main.c", "value.s")]
    main = 'extern int value; int main(void) { report("value", value); for (;;); }'
    for value in ("1", "2"):
        (tmp_path / "value.s").write_text(f".global value\n.balign 4\nvalue: .word {value}\n")
        machine = Machine.from_system(bare_metal(tmp_path, main, {}, sources=sources))
        machine.run("100ms", until="\n")
        assert machine.console.split() == ["value", value]


def test_marks_agree_with_the_firmwares_own_timer(tmp_path):
    main = """
        #define TIMER ((struct timer*)TIMER0_BASE)
        volatile uint32_t count = -60U, late;
        __attribute__((noinline)) void wait(void) { while (TIMER->value > 2000); }
        IRQ_HANDLER(TIMER0_IRQ) {
            late = 7000 - TIMER->value; TIMER->intstatus = 1; count++; wait();
        }
        int main(void) {
            enable_irq(TIMER0_IRQ, 0);
            TIMER->reload = 6999; TIMER->ctrl = TIMER_ENABLE | TIMER_INTERRUPT;
            for (;;);
        }"""
    marks = {
        "wait": {"function": "wait"},
        "irq": {"interrupt": "timer0"},
        "count": {"counter": "count"},  # which wraps around in the window
    }
    system = bare_metal(tmp_path, main, marks, devices=["timer0"])
    figures, cycle = evaluate(system).metrics, 1 / 50e6
    assert figures["count.rate"] == pytest.approx(50e6 / 7000, rel=1e-4)
    assert figures["wait.mean"] / cycle == pytest.approx(5000, abs=60)
    machine = Machine.from_system(system)
    machine.run("10ms")
    late = int.from_bytes(machine.variable("late"), "little")
    assert late - 12 <= figures["irq.mean"] / cycle < late


def test_guests_that_take_turns_are_measured_apart():
    """They share the tick's timer, and each counts for only half of the time."""
    marks = {"tick": {"interrupt": "tick", "handler": "on_tick"}, "ticks": {"counter": "ticks"}}
    figures = evaluate(load_system("urtz-two-guests", {"partitions.first.marks": marks})).metrics
    assert figures["tick.max"] < 20e-6
    assert figures["ticks.rate"] == pytest.approx(figures["tick.rate"], abs=11)
    assert figures["tick.rate"] == pytest.approx(500, abs=20)


def test_a_budget_for_what_never_happens_is_blown(tmp_path):
    main = (
        "volatile int no; __attribute__((noinline)) void f(void) { no++; }"
        "int main(void) { for (;;) if (no) f(); }"
    )
    marks = {
        "f": {"function": "f", "budget": {"max": "1s"}},
        "no": {"counter": "no", "budget": {"rate": "1/s"}},
    }
    assert [str(overrun) for overrun in evaluate(bare_metal(tmp_path, main, marks)).overruns] == [
        "f.max has a budget of 1 s, and never happened",
        "no.rate is 0 Hz, under its budget of 1 Hz",
    ]


def test_a_lock_up_is_no_measurement(tmp_path):
    system = bare_metal(tmp_path, 'int main(void) { __asm__("cpsid f; udf #0"); }', {})
    with pytest.raises(MeasurementError, match=r"(?s)locked up .* in main"):
        evaluate(system)


def test_run_names_a_blown_budget_and_fails(cli, starters, tmp_path):
    arguments = ("run", starters["musca-a"], "--time", "30ms", "--json", "run.json")
    assert cli(*arguments).returncode == 0
    result = cli(*arguments, "--set", f"{CONTROL}.marks.step.budget.max=1000ns")
    assert result.returncode == 1
    figure = re.search(r"step.max is (\S+) us, over its budget of 1 us", result.stderr)[1]
    metrics = json.loads((tmp_path / "run.json").read_text())["metrics"]
    assert metrics["step.max"] == pytest.approx(float(figure) * 1e-6)


def test_a_prebuilt_image_is_profiled_by_function_and_cause(cli, assemble):
    loop = ".type spin, %function\nspin: b spin\n.size spin, . - spin"
    result = cli("run", "--board", "musca-a", assemble(loop), "--time", "1ms", "--profile")
    assert re.match(r"spin .* wait states [1-9]", result.stdout.strip().splitlines()[2])


def test_a_prebuilt_image_cannot_be_moved(starters):
    image = build(load_system(starters["musca-a"])).elf_files["control"]
    with pytest.raises(InputError, match="cannot be moved"):
        load_system(image)
    with pytest.raises(InputError, match=r"control.sources .* cannot be moved"):
        load_system(starters["musca-a"], {f"{CONTROL}.sources": [str(image)]})


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("marks.step.function", "control_stpe", "did you mean 'control_step'?"),
        ("marks.step.function", "clamp", "inlined"),
        ("marks.step.function", "steps", "'steps' is not a function"),
        ("marks.loop.counter", "control_step", "a counter is a uint32_t"),
        ("marks.step.counter", "steps", "just one of"),
        ("marks.step.budget.mx", "1us", "did you mean 'max'?"),
        ("marks.step.budget.max", 5, "a time with its unit"),
        ("marks.loop.budget.max", "1us", "can only be a `rate`"),
        ("marks.tick.interrupt", "timer0", "control has no such interrupt"),
        ("marks.log", {"counter": "steps"}, "already has a mark"),
        ("include_folders", ["gone"], "there is no folder gone"),
        ("sources", ["controller.h"], "must end in one of"),
    ],
)
def test_a_bad_key_is_named(starters, key, value, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        evaluate(load_system(starters["musca-a"], {f"{CONTROL}.{key}": value}))


@pytest.mark.parametrize("stock", ["tzm-native", "tzm-single", "tzm-amp", "tzm-multi"])
def test_the_stock_marks_see_work_and_change_no_firmware(stock):
    system = load_system(stock, SHORT)
    bare = system.with_settings({f"partitions.{p}.marks": None for p in system._file.partitions})
    assert build(bare).flash.read_bytes() == build(system).flash.read_bytes()
    rates = [rate for name, rate in evaluate(system).metrics.items() if name.endswith(".rate")]
    assert len(rates) == 2
    assert min(rates) > 900
