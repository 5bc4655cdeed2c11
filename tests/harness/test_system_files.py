import tomllib
from unittest.mock import Mock

import pytest

from twoworlds import InputError, Machine, build, load_system
from twoworlds._document import parse_setting

AMP = "systems/tzm-amp.toml"
S_VM_CODE = 'code = { memory = "esram", size = "32KiB" }'
NS_VM_DATA = 'data = { memory = "isram3", size = "16KiB" }'


@pytest.mark.parametrize(
    ("old", "new", "place", "cause"),
    [
        ("core = 1", "croe = 1", "ns_vm.croe", "unknown key; did you mean 'core'?"),
        (NS_VM_DATA, 'data = { memory = "isram3", sise = "16KiB" }', "data.sise", "mean 'size'?"),
        ("core = 1", "core = 2", "ns_vm.core", "0 or 1, not 2"),
        ('program = "idle"', 'program = "idel"', "ns_vm.program", "did you mean 'idle'?"),
        ('program = "idle"', 'sources = ["gone.c"]', "ns_vm.sources", "no file gone.c"),
        (
            NS_VM_DATA,
            'data = { memory = "isram9", size = "16KiB" }',
            "data.memory",
            "unknown memory",
        ),
        (NS_VM_DATA, 'data = { memory = "qspi", size = "16KiB" }', "data.memory", "flash"),
        (NS_VM_DATA, 'data = { memory = "isram3", size = "16 apples" }', "data.size", "not a size"),
        (NS_VM_DATA, 'data = { memory = "isram3", size = "40KiB" }', "data.size", "does not fit"),
        (
            NS_VM_DATA,
            'data = { memory = "isram3", size = "12KiB" }',
            "data.size",
            "MPC of isram3 cannot express",
        ),
        (
            NS_VM_DATA,
            'data = { memory = "isram3", size = "8KiB", offset = "4KiB" }',
            "data.offset",
            "8 KiB block",
        ),
        (
            S_VM_CODE,
            'code = { memory = "qspi", size = "32KiB", offset = 0 }',
            "code.offset",
            "overlaps loader.code",
        ),
        (
            S_VM_CODE,
            'code = { memory = "esram", size = "2KiB" }',
            "s_vm.code.size",
            "code does not fit: it needs",
        ),
        (
            NS_VM_DATA.replace("3", "0"),
            'data = { memory = "isram0", size = "4KiB" }',
            "s_vm.data.size",
            "data does not fit",
        ),
        (
            "software_interrupt = 31",
            "software_interrupt = 30",
            "ns_vm.software_interrupt",
            "belongs to s_vm",
        ),
        (
            "software_interrupt = 31",
            'devices = ["uart1"]',
            "ns_vm.devices",
            "already belongs to s_vm",
        ),
        (
            "software_interrupt = 31",
            'devices = ["uart0"]',
            "ns_vm.devices",
            "one port of the AHBEXP0 PPC",
        ),
        (
            "software_interrupt = 31",
            'devices = ["system_control"]',
            "ns_vm.devices",
            "cannot be given",
        ),
        ("software_interrupt = 31", 'tick = "1"', "ns_vm.tick", "a time with its unit"),
        ("format = 1", "format = 2", "format", "reads format 1"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_cause(edited, old, new, place, cause):
    path = edited(AMP, old, new)
    with pytest.raises(InputError) as refusal:
        build(load_system(path))
    line = max(n for n, text in enumerate(path.read_text().splitlines(), 1) if text == new)
    assert str(refusal.value).startswith(f"{path}:{line}: ")
    assert f"{place}: " in str(refusal.value)
    assert cause in str(refusal.value)


def test_overlapping_regions_name_each_other():
    settings = {"partitions.s_vm.code.offset": "8KiB", "partitions.ns_vm.code.offset": "32KiB"}
    with pytest.raises(
        InputError, match=r"ns_vm\.code\.offset.*overlaps partitions\.s_vm\.code, at 0x2000-0x9fff"
    ):
        load_system("tzm-amp", settings)


def test_broken_toml_names_the_line(edited):
    with pytest.raises(InputError, match=r"mine\.toml: not valid TOML.*line 3"):
        load_system(edited(AMP, 'board = "musca-a"', "board = musca-a"))


@pytest.mark.parametrize("size", ['"32K"', '"32 KiB"', '"32kb"', "0x8000", '"0x8000"', "32_768"])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n")])
def test_spellings_and_encodings_mean_the_same(edited, size, encoding, newline):
    path = edited(AMP, '"32KiB"', size)
    path.write_text(path.read_text(), encoding=encoding, newline=newline)
    assert load_system(path).memory_map().equals(load_system("tzm-amp").memory_map())


def test_regions_are_at_their_worlds_alias_and_on_mpc_blocks():
    regions = (
        load_system("tzm-amp", {"hypervisor.code.size": "5KiB"})
        .memory_map()
        .set_index(["owner", "part"])
    )
    assert regions.loc["s_vm", "code"]["address"] == 0x1000_1400
    assert regions.loc["ns_vm", "code"]["address"] == 0x0000_A000


def own_program(edited, tmp_path):
    (tmp_path / "mine.c").write_text(
        '#include "guest.h"\n#include "answer.h"\nint main(void) { report("answer", ANSWER); }\n'
    )
    return edited(AMP, 'program = "thread-metric/basic"', 'os = "bare-metal"\nsources = ["mine.c"]')


def test_the_cache_notices_a_changed_header(edited, tmp_path):
    system = own_program(edited, tmp_path)
    for answer in (1, 2):
        (tmp_path / "answer.h").write_text(f"#define ANSWER {answer}\n")
        machine = Machine.from_system(system)
        machine.run("20ms")
        assert machine.console == f"answer {answer}\n"


def test_a_compiler_error_is_passed_on(edited, tmp_path):
    with pytest.raises(
        InputError, match=r"(?s)s_vm\.sources: it does not compile.*mine\.c:2.*answer\.h"
    ):
        build(load_system(own_program(edited, tmp_path)))


def test_a_second_build_makes_nothing_new():
    first = build(load_system("tzm-single"))
    made = first.flash.stat().st_mtime_ns
    assert build(load_system("tzm-single")) == first
    assert first.flash.stat().st_mtime_ns == made


@pytest.mark.parametrize("name", ["x" * 5000 + ".c", "a\0b.c"], ids=["long", "nul"])
@pytest.mark.parametrize(
    "key", ["board", "cflags", "partitions.ns_vm.sources", "partitions.ns_vm.include_folders"]
)
def test_a_name_that_the_host_cannot_take_is_blamed_on_its_key(key, name):
    value = {"board": name, "cflags": ["-D\0"]}.get(key, [name])
    with pytest.raises(InputError, match=rf"tzm-amp\.toml: {key}"):
        load_system("tzm-amp", {key: value})


def test_an_unknown_board_is_blamed_on_its_line(edited):
    with pytest.raises(InputError, match=r"mine\.toml:3: board: nucleo: no such file"):
        load_system(edited(AMP, '"musca-a"', '"nucleo"'))


@pytest.mark.parametrize("value", ["9" * 5000, "[" * 5000], ids=["long", "deep"])
def test_a_value_beyond_the_parser_is_refused(edited, value):
    with pytest.raises(InputError, match="not valid TOML"):
        load_system(edited(AMP, "core = 1", f"core = {value}"))
    assert parse_setting(f"key={value}") == ("key", value)


def test_the_line_is_found_in_a_long_file_without_parsing_it_for_each_line(edited, monkeypatch):
    path = edited(AMP, "core = 1", "# remark\n" * 2000 + "core = 2")
    line = path.read_text().splitlines().index("core = 2") + 1
    loads = Mock(wraps=tomllib.loads)
    monkeypatch.setattr(tomllib, "loads", loads)
    with pytest.raises(InputError, match=rf"mine\.toml:{line}: "):
        load_system(path)
    assert loads.call_count < 50
