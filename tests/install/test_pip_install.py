import json

import pandas as pd
import pytest
from installing import CHECKOUT, run

pytestmark = pytest.mark.full

LABS = sorted((CHECKOUT / "notebooks" / "labs").glob("[1-4]-*.ipynb"))
STOCK = ["tzm-native", "tzm-single", "tzm-multi", "tzm-amp", "rtzvisor"]
STOCK += ["urtz-native", "urtz-one-guest", "urtz-two-guests", "urtz-shared-uart"]
ADVICE = "apt-get install gcc-arm-none-eabi"


@pytest.fixture
def no_compiler(from_wheel, request):
    """The environment's own programs, and an empty cache."""
    return {"PATH": from_wheel.prefix / "bin", "TWOWORLDS_CACHE": f"cache of {request.node.name}"}


def script_of(lab):
    cells = json.loads(lab.read_bytes())["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")


@pytest.mark.parametrize("route", ["from_wheel", "from_git"])
def test_it_reproduces_the_contention_experiment(route, request):
    installed = request.getfixturevalue(route)
    installed.run("twoworlds", "reproduce", "tzm-contention", "--out", "the results")
    table = installed.home / "the results" / "results.csv"
    assert list(pd.read_csv(table)["verdict"]) == ["met"] * 16
    assert table.stat().st_uid != 0


def test_the_wheel_brings_its_own_systemc(from_wheel):
    (module,) = from_wheel.prefix.glob("lib/python*/site-packages/twoworlds/_core*.so")
    found = run("ldd", module)
    for library in ("libsystemc", "libboost_context", "libcapstone"):
        assert f"=> {module.parent}/{library}" in found


@pytest.mark.parametrize("lab", LABS, ids=lambda path: path.stem)
def test_a_first_lab_needs_no_compiler(from_wheel, no_compiler, lab):
    printed = from_wheel.run("python", "-c", script_of(lab), **no_compiler)
    assert "✗ Goal: not yet." in printed


@pytest.mark.parametrize("system", STOCK)
def test_a_stock_system_needs_no_compiler_and_takes_the_same_cycles(
    from_wheel, no_compiler, system
):
    def outcome(**env):
        from_wheel.run("twoworlds", "run", system, "--time", "25ms", "--json", "run.json", **env)
        return json.loads((from_wheel.home / "run.json").read_bytes())

    assert outcome(**no_compiler) == outcome()


def test_an_edited_lab_asks_for_the_compiler_and_then_uses_it(from_wheel, no_compiler):
    edited = (
        script_of(LABS[0]).replace("1234", "4321", 1) + "\nprint(labs.number(machine, 'guess'))"
    )
    assert ADVICE in from_wheel.run("python", "-c", edited, status=1, **no_compiler)
    cache = no_compiler["TWOWORLDS_CACHE"]
    assert from_wheel.run("python", "-c", edited, TWOWORLDS_CACHE=cache).endswith("4321\n")


@pytest.mark.parametrize("setting", ["optimize=O1", "partitions.ns_vm.data.size=8K"])
def test_an_edited_system_asks_for_the_compiler(from_wheel, no_compiler, setting):
    said = from_wheel.run("twoworlds", "run", "tzm-amp", "--set", setting, status=2, **no_compiler)
    assert ADVICE in said
    assert said.count("\n") == 1


def test_an_edited_header_of_the_package_asks_for_the_compiler(from_wheel, no_compiler):
    (header,) = from_wheel.prefix.glob("lib/*/*/twoworlds/firmware/drivers/musca_a.h")
    original = header.read_bytes()
    header.write_bytes(original + b"#error\n")
    try:
        assert ADVICE in from_wheel.run("twoworlds", "check", "tzm-amp", status=2, **no_compiler)
        assert "#error" in from_wheel.run("twoworlds", "check", "tzm-amp", status=2)
    finally:
        header.write_bytes(original)


def test_an_install_from_git_has_prebuilt_firmware_too(from_git):
    assert "ns_vm" in from_git.run("twoworlds", "check", "tzm-amp", PATH=from_git.prefix / "bin")
