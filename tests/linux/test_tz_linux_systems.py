"""The `linux` key, and the experiment. Only the last test builds a kernel."""

import pytest

import twoworlds
from twoworlds import InputError, build, load_system
from twoworlds._experiment import published

TREE = {"file": "vm.dtb", "address": 0x0C00_0000}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"linux.program": "hello"}, "has no `program`"),
        ({"linux.device_tree": TREE}, "device_tree.*`linux` brings its own"),
        ({"ethernet.linux": {"script": "ls"}}, 'ethernet.linux.*needs kind = "vm"'),
        ({"linux.linux.command_line": 'a"; b = "c'}, "linux.command_line"),
        ({"linux.linux.scrpt": "ls"}, "did you mean 'script'"),
        ({"linux.linux.programs": ["absent.c"]}, "programs.*there is no file absent.c"),
        ({"linux.linux.programs": ["nizza-linux.toml"]}, r"programs.*must end in \.c"),
    ],
)
def test_a_wrong_linux_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        load_system("nizza-linux", {f"partitions.{key}": v for key, v in settings.items()})


def test_missing_tools_are_named_with_their_packages(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda tool: None if "gnueabihf" in tool else tool)
    packages = "gcc-arm-linux-gnueabihf libc6-dev-armhf-cross"
    with pytest.raises(InputError, match=f"^building Linux needs .*: apt-get install {packages}$"):
        build(load_system("nizza-linux"))


def test_a_quick_run_only_counts_lines_and_says_so():
    result = twoworlds.reproduce("nizza-linux", quick=True)["nizza-linux"]
    lines = result.rows.set_index("id")["simulated"].rename(lambda row: row.split("/", 2)[2])
    assert "skips the workloads" in result.note
    assert set(result.rows["unit"]) == {"lines"}
    assert 0 < lines["changed"] < lines["platform"] < lines.filter(like="driver").sum()
    assert lines.filter(like="driver").sum() < lines["added"]
    assert result.figure().axes


@pytest.mark.full
def test_a_program_that_does_not_compile_is_blamed_on_its_key(tmp_path):
    (tmp_path / "wrong.c").write_text("int main(void) { return nothing; }")
    settings = {"partitions.linux.linux.programs": [str(tmp_path / "wrong.c")]}
    with pytest.raises(InputError, match=r"(?s)linux\.programs.*wrong\.c:1:.*nothing"):
        build(load_system("nizza-linux", settings))


@pytest.mark.full
def test_overheads_and_exits_rank_as_in_the_paper():
    result = twoworlds.reproduce("nizza-linux")["nizza-linux"]
    expected = published()["id"]
    assert set(expected[expected.str.startswith("nizza-linux/")]) <= set(result.rows["id"])
    rows = result.rows.set_index("id")["simulated"].rename(lambda row: row.split("/", 1)[1])
    assert 0 < rows["arithmetic/overhead"] < 0.2 and abs(rows["syscall/overhead"]) < 2
    cases = ("audio", "mixed", "download")
    for row in ("overhead", "call_exits", "interrupt_exits", "injected", "secure/injected"):
        values = [rows[f"{case}/{row}"] for case in cases]
        assert values == sorted(set(values)), row
    assert rows["download/overhead"] < rows["download/secure/overhead"]
    assert rows["download/secure/injected"] < rows["download/injected"]
    assert list(rows.filter(like="injected_timer")) == pytest.approx([100] * 6, abs=10)
    assert rows["audio/call_exits"] == rows["audio/interrupt_exits"] == rows["audio/injected_timer"]
    assert len(result.figure().axes) == 8
