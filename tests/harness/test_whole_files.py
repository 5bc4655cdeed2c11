"""Neither a full disk nor a kill leaves a part of a file, and commands can share the cache."""

import hashlib
import json
import os
import re
import resource
import signal
import subprocess
import sys

import pytest

from twoworlds import _output, new

FULL = pytest.mark.full
SHORT = ("--set", "measure.warm_up=2ms", "--set", "measure.time=2ms")
COMMANDS = [
    pytest.param(("run", "tzm-native", "--time=1ms", "--json=out/s.json"), id="json"),
    pytest.param(("run", "tzm-native", "--time=1ms", "--trace=out/t.json"), id="trace", marks=FULL),
    pytest.param(("build", "tzm-native", "--out=out"), id="build", marks=FULL),
    pytest.param(("build", "urtz-secure-boot", "--out=out"), id="secure", marks=FULL),
    pytest.param(("reproduce", "tzm-size", "--quick", "--out=out"), id="reproduce", marks=FULL),
    pytest.param(
        ("calibrate", "../fit.toml", "--quick", "--out=out/b"), id="calibrate", marks=FULL
    ),
    pytest.param(
        ("sweep", "tzm-amp", *SHORT, "--vary=bridge.cycles=1,2", "--out=out"),
        id="sweep",
        marks=FULL,
    ),
    pytest.param(
        ("explore", "tzm-amp", *SHORT, "--layouts=1", "--out=out"), id="explore", marks=FULL
    ),
]
# Python ignores the signal that goes with RLIMIT_FSIZE. Left alone, that kills in mid-write.
MORTAL = (
    "import signal; from twoworlds._cli import main;"
    "signal.signal(signal.SIGXFSZ, signal.SIG_DFL); main()"
)
TINY = """
board = "musca-a"
measure = { warm_up = "2ms", time = "1ms" }

[partitions.app]
world = "secure"
os = "bare-metal"
sources = ["app.c"]
code = { memory = "esram", size = "8KiB" }
data = { memory = "isram0", size = "8KiB" }
marks.turns = { counter = "turns" }
"""


def start(folder, *arguments, largest=None, mortal=False, before=()):
    def limit():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if largest is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (largest, largest))

    program = ("-c", MORTAL) if mortal else ("-m", "twoworlds")
    return subprocess.Popen(
        [*before, sys.executable, "-B", *program, *arguments],
        cwd=folder,
        preexec_fn=limit,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def ending(process):
    """Its status, and its last line."""
    said = process.communicate(timeout=600)[1]
    return process.returncode, said.strip().rpartition("\n")[2]


def visible(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        str(path): (folder / path).read_bytes()
        for path in paths
        if not any(part.startswith(".") for part in path.parts)
    }


def sweep_of(folder):
    (folder / "app.c").write_text("volatile unsigned turns; int main(void) { for (;;) turns++; }")
    (folder / "system.toml").write_text(TINY)
    return ("sweep", "system.toml", "--vary=memories.isram0.wait_states=0,1,2")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_that_cannot_finish_writing_leaves_the_last_results(command, tmp_path, edited):
    edited("boards/zynq7000.toml", "[0, 8]", "[1, 1]").rename(tmp_path / "fit.toml")
    folder = tmp_path / "work"
    folder.mkdir()
    assert ending(start(folder, *command))[0] == 0
    results = visible(folder)
    if manifest := json.loads(results.get("out/manifest.json", "{}")):
        assert (manifest["format"], manifest["command"]) == (1, command[0])
        assert manifest["files"] == {
            name.removeprefix("out/"): hashlib.sha256(content).hexdigest()
            for name, content in results.items()
            if name != "out/manifest.json"
        }
    for name in results:
        (folder / name).write_text("older")
    older, largest = visible(folder), max(map(len, results.values())) // 2

    status, said = ending(start(folder, *command, largest=largest))
    assert status == 2
    assert re.fullmatch(r"twoworlds: \S+: File too large", said)
    assert said.split()[1][:-1] in results or "BOOT.BIN" in "".join(results)
    assert visible(folder) == older
    assert not list(folder.rglob(".*"))

    assert ending(start(folder, *command, largest=largest, mortal=True))[0] == -signal.SIGXFSZ
    assert visible(folder) == older


def test_new_can_be_tried_again(tmp_path):
    assert ending(start(tmp_path, "new", ".", largest=900, mortal=True))[0] == -signal.SIGXFSZ
    assert visible(tmp_path) == {}
    new(tmp_path).unlink()  # as if it had been killed before its last file was in place
    assert new(tmp_path).exists()


def test_only_what_the_dead_have_left_is_swept_away(tmp_path, monkeypatch):
    monkeypatch.setattr(_output, "_ABANDONED", -10)
    with _output.scratch_in(tmp_path) as living:
        (tmp_path / ".twoworlds-partial-dead").mkdir()
        (tmp_path / ".twoworlds-partial-dead" / "part").touch()
        _output._swept.clear()
        _output.write_whole(tmp_path / "file", b"")
        assert set(tmp_path.iterdir()) == {living, tmp_path / "file"}


def test_a_link_is_followed_and_standard_output_is_added_to(tmp_path, capfd):
    (tmp_path / "link").symlink_to("file")
    _output.write_whole(tmp_path / "link", b"new")
    assert (tmp_path / "file").read_bytes() == b"new"
    os.write(1, b"console, ")
    (tmp_path / "stdout").symlink_to("/proc/self/fd/1")
    _output.write_whole(tmp_path / "stdout", b"statistics")
    assert capfd.readouterr().out == "console, statistics"


def test_two_commands_share_a_cache_that_a_full_disk_and_a_kill_have_seen(tmp_path, monkeypatch):
    cache, sweep = tmp_path / "cache", sweep_of(tmp_path)
    monkeypatch.setenv("TWOWORLDS_CACHE", str(cache))
    build = ("build", "system.toml", "--out=built")
    assert ending(start(tmp_path, *build, largest=20, mortal=True))[0] == -signal.SIGXFSZ
    assert visible(cache) == {}
    status, said = ending(start(tmp_path, *build, largest=2000))  # the compiler runs out of room
    assert status == 2
    assert re.fullmatch(rf"twoworlds: {cache}/\w+/\w+\.o: File too large", said)

    both = [start(tmp_path, *sweep, f"--out={out}") for out in "ab"]
    assert [ending(process)[0] for process in both] == [0, 0]
    assert visible(tmp_path / "a") == visible(tmp_path / "b")
    assert visible(tmp_path / "a")["sweep.csv"].count(b",ok,") == 3
    assert len([json.loads(point) for point in visible(cache / "points").values()]) == 3


@pytest.mark.full
def test_a_sweep_stops_at_a_disk_that_is_really_full(tmp_path, monkeypatch):
    """The folder of points is a file system of one page, seen by this sweep alone."""
    points = tmp_path / "cache" / "points"
    points.mkdir(parents=True)
    monkeypatch.setenv("TWOWORLDS_CACHE", str(points.parent))
    script = 'mount -t tmpfs -o size=4k none "$0" && exec "$@"'
    small = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, points)
    if subprocess.run([*small, "true"]).returncode:
        pytest.skip("this user may not mount a file system")
    status, said = ending(start(tmp_path, *sweep_of(tmp_path), "--out=out", before=small))
    assert status == 2
    assert re.fullmatch(rf"twoworlds: {points}/\S+\.json: No space left on device", said)
    assert visible(tmp_path / "out") == {}
