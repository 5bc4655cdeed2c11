"""The `linux` key, and the stock systems that have no TEE. Only `full` tests build a kernel."""

import re
from statistics import median

import pytest

from linux.console import Console
from twoworlds import InputError, Machine, build, load_system
from twoworlds._tkvm.linux_samples import linux_samples

LINUX = "partitions.normal.linux"


def with_linux(settings):
    return load_system("dual-os-linux", {f"{LINUX}.{key}": v for key, v in settings.items()})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"cpus": 5}, "cpus"),
        ({"selnux": True}, "did you mean 'selinux'"),
        ({"command_line": 'a"; b = "c'}, "command_line"),
        ({"programs": ["sing"]}, "did you mean 'sign'"),
        ({"programs": ["absent.c"]}, "there is no file absent.c"),
        ({"programs": ["tkvm.toml"]}, "must end in .c"),
        ({"programs": ["sign", "sign"]}, "the name sign is taken"),
        ({"vms.guest.files": ["absent"]}, "there is no file absent"),
        ({"vms.guest.size": "1500KiB"}, "guest.size"),
        ({"vms.guest.bare_metal": "exist"}, "did you mean 'exits'"),
        ({"vms.guest": {"bare_metal": "exits", "script": "ls"}}, "this is for a Linux guest"),
        ({"vms": {"longer_than_an_identity": {}}}, "longer_than_an_identity"),
        ({"vms": {f"vm{n}": {} for n in range(7)}}, "at most 6"),
    ],
)
def test_a_wrong_linux_is_refused(settings, message):
    with pytest.raises(InputError, match=rf"dual-os-linux\.toml.*{re.escape(message)}"):
        with_linux(settings)


def test_samples_are_read_in_cycles():
    console = "samples a cycles 7 8\r\nvm: samples b ticks@50 1 2\r\nsamples a cycles 9\r\n"
    unfinished = "samples a cycles 1"
    assert linux_samples(console + unfinished, hertz=700) == {"a": [7, 8, 9], "b": [14, 28]}


@pytest.mark.full
@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("programs", ["wrong.c"], r"(?s)linux\.programs.*wrong\.c:1:.*nothing"),
        ("vms.guest.bare_metal", "wrong.c", r"(?s)guest\.bare_metal.*wrong\.c:1:.*nothing"),
        ("vms.guest.bare_metal", "empty.bin", r"guest\.bare_metal.*is empty"),
        ("vms.guest.size", "8MiB", r"guest\.size.*needs at least"),
    ],
)
def test_what_cannot_be_built_is_blamed_on_its_key(tmp_path, key, value, message):
    (tmp_path / "wrong.c").write_text("int main(void) { return nothing; }")
    (tmp_path / "empty.bin").touch()
    if key != "vms.guest.size":
        value = [str(tmp_path / value[0])] if key == "programs" else str(tmp_path / value)
    with pytest.raises(InputError, match=message):
        build(with_linux({key: value}))


@pytest.mark.full
def test_a_guest_runs_the_user_s_program_on_the_user_s_file(tmp_path):
    (tmp_path / "twice.c").write_text(
        '#include <stdio.h>\nint main(void) { int n; scanf("%d", &n); printf("%d\\n", 2 * n); }'
    )
    (tmp_path / "number").write_text("21")
    guest = {
        "programs": [str(tmp_path / "twice.c")],
        "files": [str(tmp_path / "number")],
        "script": "twice < /files/number",
    }
    linux = Console(Machine.from_system(with_linux({"vms.guest": guest})))
    linux.wait_for_shell()
    assert linux.ask("vm guest").startswith("guest: 42\n")
    assert linux.ask("vm absent") == "usage: vm guest [IMAGE]"


@pytest.mark.full
def test_a_guest_s_request_costs_an_exit_and_a_world_switch():
    machine = Machine.from_system(load_system("tkvm-request"))
    assert machine.run("20s", until="Power down") == "output", machine.console[-2000:]
    samples = linux_samples(machine.console, machine.board._file.clocks.cpu)
    assert [len(values) for values in samples.values()] == [1000] * 4
    cycles = {name: median(values) for name, values in samples.items()}
    assert cycles["guest_smc"] == pytest.approx(cycles["guest_hvc"], rel=0.1)
    parts = cycles["guest_smc"] + cycles["world_switch"]
    assert cycles["guest_to_secure"] == pytest.approx(parts, rel=0.2)
