import json

import pytest

ECHO = """
    ldr r0, =0x50102000; movw r1, #0x301; str r1, [r0, #0x30]
1:  ldr r1, [r0, #0x18]; tst r1, #0x10; bne 1b
    ldr r1, [r0]; eor r2, r1, #0x20; str r2, [r0]
    cmp r1, #'z'; bne 1b
    exit 0
"""


@pytest.mark.parametrize(
    ("body", "status"), [("exit 0", 0), ("exit 1", 1), ("b .", 0), ("cpsid f; udf #0", 1)]
)
def test_run_exits_as_the_guest_does(cli, assemble, body, status):
    assert cli("run", "--board", "musca-a", assemble(body), "--time", "1ms").returncode == status


def test_the_console_is_standard_input_and_output(cli, assemble):
    assert cli("run", "--board", "musca-a", assemble(ECHO), stdin="xyz").stdout == "XYZ"


def test_input_keeps_waking_a_sleeping_guest(cli, assemble):
    receive_interrupt = """
        ldr r0, =0x50102000; movs r1, #0x10; str r1, [r0, #0x38]
        ldr r3, =0xE000E104; mov r4, #1 << 13; str r4, [r3]; cpsid i"""
    sleepy = ECHO.replace("1:  ", "1:  str r4, [r3, #0x180]; wfi; ")
    image = assemble(receive_interrupt + sleepy)
    for limit in ([], ["--time", "1s"]):
        result = cli("run", "--board", "musca-a", image, *limit, stdin="a" * 300 + "z")
        assert result.stdout == "A" * 300 + "Z"


def test_unmodelled_addresses_are_reported_once_and_refusals_on_request(cli, assemble):
    body = """
        ldr r0, =0x50108000; ldr r1, [r0]; ldr r1, [r0]
        ldr r0, =0x50080070; movs r1, #1; str r1, [r0]
        ldr r0, =0x50000000; ldr r1, [r0]
        exit 0"""
    quiet = cli("run", "--board", "musca-a", assemble(body)).stderr.splitlines()
    assert len(quiet) == 1
    assert "read at 0x50108000, in a part of rtc that is not modelled" in quiet[0]
    explained = cli("run", "--board", "musca-a", assemble(body), "--explain").stderr
    assert "read at 0x50000000 refused by APB0 PPC (APBNSPPC0 = 0x00000001)" in explained


def test_a_built_flash_image_runs_like_its_system(cli, tmp_path):
    assert cli("build", "tzm-amp", "--out", "out").returncode == 0
    assert {"flash.hex", "hypervisor.elf", "ns_vm.ld"} <= {
        path.name for path in (tmp_path / "out").iterdir()
    }
    image = cli(
        "run", "--board", "musca-a", "out/flash.hex", "--time", "140ms", "--json", "image.json"
    )
    system = cli("run", "tzm-amp", "--time", "140ms", "--json", "system.json")
    assert image.stdout == system.stdout
    assert image.stdout.startswith("score ")
    statistics = json.loads((tmp_path / "image.json").read_text())
    assert statistics == json.loads((tmp_path / "system.json").read_text())
    assert statistics["stalls"][0].keys() == {
        "core",
        "port",
        "target",
        "cause",
        "culprit",
        "cycles",
    }


def test_check_shows_the_memory_map(cli):
    lines = cli("check", "tzm-amp", "--set", "partitions.ns_vm.data.size=8K").stdout.splitlines()
    assert ["isram3", "0x20018000-0x20019fff", "8", "KiB", "non-secure", "ns_vm", "data"] in [
        line.split() for line in lines
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("check tzm-ampp", "did you mean 'tzm-amp'?"),
        ("check missing.toml", "missing.toml: No such file"),
        ("check tzm-amp --set nonsense", "expected PATH=VALUE"),
        ("check tzm-amp --set bridge.cycles=-1", "bridge.cycles"),
        ("run tzm-native --time 5", "a time with its unit"),
        ("run a.elf", "images need a board"),
        ("run --board nucleo a.elf", "no such file or stock board"),
        ("run BOOT.BIN", "images need a board"),
        ("calibrate zynq7000 --set fitted={}", "nothing to calibrate"),
        ("reproduce nothing", "no experiment starts with 'nothing'"),
        ("build tzm-native --out /dev/null/out", "Not a directory"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, arguments, cause):
    result = cli(*arguments.split())
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr
