import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from installing import CHECKOUT, run

pytestmark = pytest.mark.full


def build(project, folder, prefix, *options):
    run(
        "cmake",
        "-G",
        "Ninja",
        "-S",
        project,
        "-B",
        folder,
        f"-DCMAKE_PREFIX_PATH={prefix}",
        *options,
    )
    run("cmake", "--build", folder)
    return folder


@pytest.fixture(scope="module")
def from_cmake(place, source):
    """Moved after it is installed, and without its build folder."""
    folder = build(source, source / "build/cmake", "", "-DTWOWORLDS_WERROR=OFF")
    run("cmake", "--install", folder, "--prefix", place / "first prefix")
    shutil.rmtree(source / "build")
    return (place / "first prefix").rename(place / "second prefix")


@pytest.mark.parametrize("route", ["from_wheel", "from_cmake"])
def test_the_example_s_firmware_gets_its_interrupts(route, request, source, from_wheel, tmp_path):
    prefix = from_wheel.prefix if route == "from_wheel" else request.getfixturevalue(route)
    command = f"-Dtwoworlds_COMMAND={from_wheel.prefix / 'bin/twoworlds'}"
    options = [command] if route == "from_cmake" else []
    folder = build(source / "examples/fpga-peripheral", tmp_path / "a build", prefix, *options)
    printed = run(folder / "simulate", cwd=folder, env={"PATH": ""})
    assert "1001 / 7 = 143, by interrupt 1\n65536 / 256 = 256, by interrupt 2\n" in printed
    # Each division takes 5 us, and the guest's exit ends the run.
    assert 10e6 < int(re.search(r"stopped at (\d+) ps", printed)[1]) < 100e6


def test_the_rest_of_the_interface(from_wheel, tmp_path):
    folder = build(Path(__file__).with_name("client"), tmp_path, from_wheel.prefix)
    from_wheel.run("twoworlds", "build", "tzm-native", "--out", "native")
    flatten = ["arm-none-eabi-objcopy", "-Iihex", "-Obinary", from_wheel.home / "native/flash.hex"]
    run(*flatten, folder / "flash.bin")
    printed = run(folder / "client", cwd=folder)
    assert re.findall(r"refused: (.*)", printed) == [
        "a design can have only one board",
        "this board has no FPGA port 0",
        "call sc_start(SC_ZERO_TIME) before load() and set_entry()",
        "absent.bin: it is missing, empty or unreadable",
        "flash.bin: it does not fit any memory at that address",
    ]
    in_python = from_wheel.run("twoworlds", "run", "tzm-native", "--time", "150ms")
    assert "score" in in_python
    assert printed.endswith(in_python)


def test_one_message_names_all_that_is_missing(tmp_path):
    programs = tmp_path / "bin"
    programs.mkdir()
    for program in Path("/usr/bin").iterdir():
        if not program.name.startswith(("cargo", "arm-none-eabi")):
            (programs / program.name).symlink_to(program)
    env = {"PATH": programs, "PKG_CONFIG_LIBDIR": os.devnull}
    said = run(
        *("cmake", "-S", CHECKOUT, "-B", tmp_path / "build", "-DSKBUILD=2"),
        *("-DCMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF", "-DCMAKE_PREFIX_PATH=/usr"),
        "-DPKG_CONFIG_USE_CMAKE_PREFIX_PATH=OFF",
        *("-DCMAKE_IGNORE_PATH=/usr/bin", f"-DPython_EXECUTABLE={sys.executable}"),
        status=1,
        env=env,
    )
    assert said.count("CMake Error") == 1
    assert "install cargo-web gcc-arm-none-eabi libnewlib-arm-none-eabi libsystemc-dev\n" in said
