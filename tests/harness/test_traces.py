"""Traces and recordings tell what the cores did, and change nothing."""

import itertools
import json
import signal
import subprocess
import sys
import time
from collections import defaultdict

import pytest

from twoworlds import InputError, Machine
from twoworlds._trace import recording

# An SVC whose handler pends PendSV, which then tail-chains. After that, a read of nothing.
M33 = """
    ldr r0, =0xE000ED08; ldr r1, =table; str r1, [r0]
    svc 0
    bl work
    ldr r0, =0x70000000; ldr r0, [r0]
    .thumb_func
work: bx lr
    .thumb_func
call: ldr r0, =0xE000ED04; ldr r1, =1 << 28; str r1, [r0]; bx lr
    .thumb_func
later: bx lr
    .thumb_func
fault: wfi; b fault
    .ltorg; .balign 512
table: .word 0, 0, 0, fault, 0, 0, 0, 0, 0, 0, 0, call, 0, 0, later
"""
# An SVC whose handler makes an SMC, which comes back Non-secure.
A9 = """
    ldr r0, =table; mcr p15, 0, r0, c12, c0, 0
    ldr r0, =monitor; mcr p15, 0, r0, c12, c0, 1
    poke 0xF8000008, 0xDF0D; poke 0xF8000430, 1
    cps #0x1F
    svc 0
1:  wfi; b 1b
call: mov r4, lr; .arch_extension sec; smc 0; movs pc, r4
leave: mov r0, #1; mcr p15, 0, r0, c1, c1, 0; movs pc, lr
    .ltorg; .balign 32
table: nop; nop; b call
    .balign 32
monitor: nop; nop; b leave
"""


def parse(path):
    """Spans and instants by unit and track, and counters by unit. It checks the format too."""
    names, opened, tracks, latest = {}, {}, defaultdict(list), defaultdict(float)
    for event in json.loads(path.read_text()):
        key = (event["pid"], event.get("tid"))
        if event["ph"] == "M":
            names[key] = event["args"]["name"]
            continue
        unit = names[event["pid"], None]
        if event["ph"] in "BEC":
            assert event["ts"] >= latest[key]
            latest[key] = event["ts"]
        if event["ph"] == "B":
            assert key not in opened
            opened[key] = event
        elif event["ph"] == "E":
            begun = opened.pop(key)
            tracks[unit, names[key]].append((begun["name"], begun["ts"], event["ts"]))
        elif event["ph"] == "i":
            tracks[unit, names[key]].append((event["name"], event["ts"], event.get("args")))
        else:
            assert event["ph"] == "C"
            tracks[unit, "stalls"].append((event["args"], event["ts"]))
    return tracks, opened


def names_on(tracks, track, unit="cpu0"):
    return [entry[0] for entry in tracks[unit, track]]


def test_a_cortex_m33_s_exceptions_functions_refusals_and_sleep(assemble, cli, tmp_path):
    image = assemble(M33, name='we"ird')
    done = cli("run", "--board", "musca-a", image, "--trace", "t.json", "--trace-functions")
    assert done.returncode == 0, done.stderr
    tracks, unfinished = parse(tmp_path / "t.json")
    assert not unfinished
    assert names_on(tracks, "exception") == ["SVCall", "PendSV", "HardFault"]
    assert names_on(tracks, "raised")[0] == "PendSV (Secure)"
    assert names_on(tracks, "world") == ["Secure", "asleep"]
    assert names_on(tracks, "world", "cpu1") == ["asleep"]
    assert names_on(tracks, "partition") == ['we"ird.elf']
    functions = ["_start", "call", "later", "_start", "work", "_start", "fault"]
    assert names_on(tracks, "function") == functions
    [(name, _, more)] = tracks["cpu0", "refused"]
    assert name == "read: unmapped"
    assert "0x70000000" in more["detail"]


def test_a_cortex_a9_s_exceptions_and_worlds(assemble_a9, tmp_path):
    machine = Machine("zynq7000", [assemble_a9(A9.replace("mov r0, #1;", "mov r0, #0;"))])
    with machine.record() as nested:
        machine.run("1ms")
    assert list(nested.spans.query("track == 'exception'")["name"]) == ["SVC", "SMC", "SVC"]

    machine = Machine("zynq7000", [assemble_a9(A9)])
    with machine.trace(tmp_path / "t.json"):
        machine.run("1ms")
    tracks, _ = parse(tmp_path / "t.json")
    assert names_on(tracks, "world") == ["Secure", "Non-secure", "asleep"]
    assert not tracks["cpu0", "function"]


@pytest.mark.parametrize(
    ("system", "length", "partitions", "interrupt"),
    [
        ("tzm-single", "6ms", {"loader", "hypervisor", "s_vm", "ns_vm"}, "SysTick (Non-secure)"),
        ("urtz-two-guests", "13ms", {"hypervisor", "first", "second"}, "ID 69 (ttc1)"),
    ],
)
def test_a_system_s_trace_agrees_with_its_statistics(
    system, length, partitions, interrupt, tmp_path
):
    plain, traced = Machine.from_system(system), Machine.from_system(system)
    plain.run(length)
    with traced.trace(tmp_path / "t.json", every="20us"), traced.record() as recorded:
        traced.run(length)
    statistics = plain.statistics()
    assert traced.statistics().cycles.equals(statistics.cycles)
    assert traced.statistics().stalls.equals(statistics.stalls)

    tracks, _ = parse(tmp_path / "t.json")
    assert set(names_on(tracks, "partition")) == partitions
    assert interrupt in names_on(tracks, "raised") + names_on(tracks, "raised", "board")
    cycles = statistics.cycles.query("core == 0").set_index("state")["cycles"]
    for world in ("Secure", "Non-secure", "asleep"):
        spent = sum(end - start for name, start, end in tracks["cpu0", "world"] if name == world)
        share = cycles[world.lower()] / cycles.sum()
        assert spent / (plain.time * 1e6) == pytest.approx(share, abs=0.002)
    levels = tracks["cpu0", "stalls"]
    lost = sum(sum(a.values()) * (t1 - t0) for (a, t0), (_, t1) in itertools.pairwise(levels))
    stalled = statistics.stalls.query("core == 0")["cycles"].sum() / cycles.sum()
    assert lost / (plain.time * 1e8) == pytest.approx(stalled, rel=0.02)
    spans = recorded.spans.query("unit == 'cpu0' and track == 'partition'")
    assert list(spans["name"]) == names_on(tracks, "partition")


def test_a_recording_can_start_late_and_again_and_stops_when_full(monkeypatch):
    machine = Machine.from_system("tzm-single")
    for start in (5.5e-3, 6.5e-3):  # between ticks
        machine.run(f"{round((start - machine.time) * 1e6)}us")
        with machine.record() as late:
            machine.run("100us")
        worlds = late.spans.query("track == 'world'").sort_values("unit")
        assert list(worlds["name"]) == ["Non-secure", "asleep"]
        assert (late.start, late.end) == pytest.approx((start, start + 1e-4), abs=1e-6)
    monkeypatch.setattr(recording, "_MOST_ROWS", 20)
    with machine.record() as short:
        machine.run("20ms")
    assert short.full
    assert short.spans["end"].max() < short.end + 1e-6 < machine.time - 0.01


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_a_whole_trace_or_none(tmp_path, ending):
    path = tmp_path / "t.json"
    command = [sys.executable, "-m", "twoworlds", "run", "tzm-single", "--trace", path]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None and sum(p.stat().st_size for p in tmp_path.glob(".*/*")) < 20_000:
            time.sleep(0.05)
        run.send_signal(ending)
    if ending == signal.SIGKILL:
        assert not path.exists()
    else:
        tracks, unfinished = parse(path)
        assert not unfinished
        assert "Non-secure" in names_on(tracks, "world")


def test_bad_requests_are_refused(cli, tmp_path):
    machine = Machine()
    with pytest.raises(InputError, match="cannot write a trace"):
        machine.trace(tmp_path)
    for every in ("0s", "often"):
        with pytest.raises(InputError, match="every"):
            machine.trace(tmp_path / "t.json", every=every)
    assert not (tmp_path / "t.json").exists()
    assert cli("run", "tzm-single", "--trace-functions").returncode == 2
