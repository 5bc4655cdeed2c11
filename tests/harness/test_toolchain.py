"""What is cached or prebuilt is never used for other sources. tests/install tries a real wheel."""

import pytest

from twoworlds import InputError, _prebuilt, _toolchain, labs, load_board
from twoworlds._firmware import FIRMWARE

SECURE = 'void secure_main(void) { print("%s"); }'


def console(word):
    machine = labs.bare_metal("musca-a", SECURE % word, "void non_secure_main(void) {}")
    machine.run("1ms")
    return machine.console


def test_only_what_was_prebuilt_runs_without_a_compiler(tmp_path, monkeypatch):
    monkeypatch.setattr(_prebuilt, "PREBUILT", tmp_path / "prebuilt")
    with monkeypatch.context() as building:
        building.setattr(_toolchain, "prebuilding", True)
        console("stock")
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("TWOWORLDS_CACHE", str(tmp_path / "another cache"))
    assert console("stock") == "stock"
    with pytest.raises(InputError, match="apt-get install gcc-arm-none-eabi"):
        console("edited")


@pytest.mark.parametrize("option", ["-include{}/stdint.h", "-Wp,-include,{}/stdint.h", "-I{}"])
def test_our_source_is_compiled_again_when_a_user_s_header_changes(tmp_path, option):
    runtime = FIRMWARE.parent / "labs" / "runtime"
    flags = ("-mcpu=cortex-m33", "-mcmse", f"-I{FIRMWARE / 'drivers'}", option.format(tmp_path))
    for word in ("first", "second"):
        text = f"#pragma once\n#include_next <stdint.h>\nint {word}_version;\n"
        (tmp_path / "stdint.h").write_text(text)
        compiled = _toolchain.compile_source(runtime / "console.c", flags)
        assert f"{word}_version".encode() in compiled.read_bytes()


def test_a_header_holds_the_changed_parameter_under_the_file_s_name(cli, tmp_path):
    assert cli("header", "musca-a", "--set", "bridge.cycles=7", "--out", "mine.h").returncode == 0
    text = (tmp_path / "mine.h").read_text()
    assert "> mine{\n" in text
    assert '{"bridge.cycles", 7U, nullptr},' in text
    with pytest.raises(InputError, match="must be an identifier"):
        load_board().save_header(tmp_path / "musca-a.h")
