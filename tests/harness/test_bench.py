"""`twoworlds bench` compares equal work, and reports it. No test here depends on a time."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path

import pytest

import twoworlds
from twoworlds import InputError, Machine, MeasurementError
from twoworlds._bench import _cases, _chosen
from twoworlds._bench.case import Case
from twoworlds._bench.comparison import Comparison, bare_metal_jobs
from twoworlds._bench.images import JUNO, MUSCA_A, ZYNQ
from twoworlds._bench.simulators import on_qemu, on_twoworlds
from twoworlds._bench.systems import sorting_guest, two_busy_cores

full = pytest.mark.full
with_switches = pytest.mark.parametrize("target", [MUSCA_A, ZYNQ], ids=lambda t: t.board)


def names(*wanted, full=False):
    return [case.name for case in _chosen(_cases(quick=True), wanted, full)]


@pytest.mark.parametrize(
    ("target", "workload", "rounds"),
    [
        *((target, "switches", 100) for target in (MUSCA_A, ZYNQ)),
        *(pytest.param(target, "thread-metric", 100, marks=full) for target in (MUSCA_A, ZYNQ)),
        *(
            pytest.param(target, workload, 1, marks=full)
            for target in (MUSCA_A, ZYNQ, JUNO)
            for workload in ("compute", "memory")
        ),
    ],
    ids=lambda value: getattr(value, "board", None),
)
def test_both_simulators_print_one_checksum_that_depends_on_the_work(target, workload, rounds):
    jobs = bare_metal_jobs(target, workload, rounds)
    for ours, theirs in zip(jobs.ours, jobs.theirs, strict=True):
        expected = on_qemu(jobs.qemu_options, theirs.work, jobs.qemu).output
        assert re.fullmatch(r"checksum \d+\n", expected)
        assert on_twoworlds(jobs.board, ours.work, timing=True).output == expected
        assert on_twoworlds(jobs.board, ours.work, timing=False).output == expected
        assert on_twoworlds(jobs.board, ours.start_up, timing=True).output != expected


@with_switches
def test_each_round_of_switches_visits_the_non_secure_world(target):
    machine = Machine(target.board, [bare_metal_jobs(target, "switches", 5).ours[0].work])
    switches = 0
    while machine.run_to_world_switch() == "world switch":
        switches += 1
    assert switches == 5 * {"musca-a": 6, "zynq7000": 2}[target.board]


def test_unequal_work_is_refused():
    jobs, longer = (bare_metal_jobs(MUSCA_A, "switches", rounds) for rounds in (100, 101))
    unfair = Comparison("unfair", lambda: replace(jobs, theirs=longer.theirs), quick=True)
    with pytest.raises(MeasurementError, match=r"checksums are \d+, but \d+ on QEMU"):
        unfair.case(timing=True).measure()


def test_cases_are_chosen_by_parts_of_their_names():
    assert names("compute/zynq7000") == ["zynq7000/compute/timed", "zynq7000/compute/untimed"]
    assert names("sweep", "musca-a/memory/timed") == ["musca-a/memory/timed", "sweep"]
    linux = ["zynq7000/linux/timed", "zynq7000/linux/untimed"]
    assert names("linux") == linux
    assert sorted(set(names(full=True)) - set(names())) == linux
    assert linux[0] not in names("zynq7000") and linux[0] in names("zynq7000", full=True)


def test_mistaken_names_are_refused():
    with pytest.raises(InputError, match="unknown case 'compte'; did you mean 'compute'"):
        twoworlds.bench("zynq7000/compte")
    with pytest.raises(InputError, match="no case has all the parts of 'musca-a/linux'"):
        twoworlds.bench("musca-a/linux")


def test_a_missing_qemu_is_named_before_anything_runs(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt-get install qemu-system-arm"):
        twoworlds.bench(on_progress=lambda *_: pytest.fail("it started"))


def test_verdicts():
    floor, ceiling = Case("", "", print, at_least=2), Case("", "", print, at_most=2)
    assert [floor.verdict(value) for value in (1, 3)] == ["missed", "met"]
    assert [ceiling.verdict(value) for value in (1, 3)] == ["met", "missed"]
    assert floor.verdict(math.nan) == "not measured"


def test_the_command_prints_a_markdown_table_and_writes_json(cli, tmp_path):
    done = cli("bench", "--quick", "musca-a/switches/untimed", "one-bank", "--json", "bench.json")
    assert done.returncode == 0, done.stderr
    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in done.stdout.splitlines()]
    content = json.loads((tmp_path / "bench.json").read_text())
    assert content["format"] == 1
    assert [row[0] for row in table[2:]] == [row["case"] for row in content["cases"]]
    banked = content["cases"][1]
    assert banked["value"] == pytest.approx(banked["reference_seconds"] / banked["seconds"])
    assert table[3][1:3] == [f"{banked['value']:.2f} x real time", "at least 0.5"]


def test_the_documented_table_has_every_case():
    page = (Path(__file__).parents[2] / "docs" / "speed.md").read_text()
    rows = re.findall(r"^\| ([a-z][\w/-]+) +\|", page, re.MULTILINE)
    assert rows == names(full=True)


@full
@pytest.mark.parametrize("layout", ["common", "one-bank"])
def test_both_cores_are_busy_and_contend_only_on_one_bank(layout):
    machine = Machine.from_system(two_busy_cores(layout))
    machine.run("50ms")
    statistics = machine.statistics()
    cycles = statistics.cycles.query("state != 'asleep'").groupby("core")["cycles"].sum()
    assert cycles[1] > 0.5 * cycles[0] > 1e6
    waits = statistics.stalls.query("cause == 'contention' and port.str.startswith('isram')")
    assert (waits["cycles"].sum() > 10_000) == (layout == "one-bank")


@full
def test_the_sorting_guest_sorts_within_its_run():
    machine = Machine.from_system(sorting_guest())
    machine.run("5s", until="runs")
    assert "runs" in machine.console


@full
def test_the_other_cases_give_a_figure():
    table = twoworlds.bench("new-machine", "footprint", "sweep", "linux", quick=True)
    memory = table.set_index("case").filter(like="footprint", axis=0)
    assert list(memory["verdict"]) == ["met"] * 4
    assert (table.query("unit != 'MB' and verdict != 'not measured'")["value"] > 0).all()
