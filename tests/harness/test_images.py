import random
import struct
import sys

import pytest

from twoworlds import InputError, Machine


def record(kind, offset, data=b""):
    body = bytes([len(data), offset >> 8, offset & 0xFF, kind]) + data
    return f":{body.hex()}{-sum(body) & 0xFF:02x}"


END = record(1, 0)


def test_several_images_of_each_kind_load_together(assemble, tmp_path):
    (tmp_path / "raw.bin").write_bytes(b"raw!")
    (tmp_path / "slot.hex").write_text(
        "\n".join([record(4, 0, b"\x00\x32"), record(0, 0, b"hex!"), END])
    )
    elf = assemble("exit 0")
    machine = Machine("musca-a", [elf, f"{tmp_path}/raw.bin@0x2000_0000", tmp_path / "slot.hex"])
    assert machine.read(0x3000_0000, 4) == b"raw!"
    assert machine.read(0x0032_0000, 5) == b"hex!\xff"  # beyond the window, in erased flash
    assert (machine.run("1ms"), machine.exit_status) == ("exit", 0)


def test_hex_bases_are_added_and_untidy_text_is_fine(tmp_path):
    records = [record(2, 0, b"\x00\x18"), "", record(0, 0x0180, b"ab"), record(5, 0, bytes(4)), END]
    (tmp_path / "a.hex").write_bytes(b"\xef\xbb\xbf" + "\r\n".join(records).encode() + b"\r\n\r\n")
    assert Machine("musca-a", [tmp_path / "a.hex"]).read(0x300, 2) == b"ab"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([record(0, 0, b"ab"), record(0, 2, b"cd")[:-2] + "00", END], "line 2.*checksum"),
        ([record(0, 0, b"ab")], "truncated"),
    ],
)
def test_damaged_hex_is_refused(tmp_path, lines, cause):
    (tmp_path / "a.hex").write_text("\n".join(lines))
    with pytest.raises(InputError, match=rf"a\.hex.*{cause}"):
        Machine("musca-a", [tmp_path / "a.hex"])


def test_an_elf_cut_anywhere_is_refused(assemble):
    elf = assemble("exit 0")
    whole = elf.read_bytes()
    for length in [4, 20, 52, 60, 90, len(whole) // 2, len(whole) - 1]:
        elf.write_bytes(whole[:length])
        with pytest.raises(InputError, match=r"image\.elf: .*truncated"):
            Machine("musca-a", [elf])


def test_a_damaged_elf_loads_or_is_refused(assemble):
    elf = assemble("exit 0")
    whole, generator, refused = elf.read_bytes(), random.Random(1), 0
    for _ in range(60):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[generator.randrange(4, 84)] = generator.randrange(256)
        elf.write_bytes(damaged)
        try:
            Machine("musca-a", [elf])
        except InputError:
            refused += 1
    assert 0 < refused < 60


def test_a_foreign_elf_is_refused():
    with pytest.raises(InputError, match=r"ELF header: it is for 64-bit .* runs 32-bit"):
        Machine("musca-a", [sys.executable])


def test_a_segment_outside_memory_is_refused(assemble):
    with pytest.raises(InputError, match=r"image\.elf: the board has no memory .* at 0x08000000"):
        Machine("musca-a", [assemble("nop", address=0x0800_0000)])


@pytest.mark.parametrize("name", ["x" * 5000, "x" * 5000 + "@0x0", "a\0b", "a\0b@0x0"], ids=len)
def test_a_name_that_no_file_can_have_is_refused(name):
    with pytest.raises(InputError, match=r"name too long|no file can have this name"):
        Machine("musca-a", [name])


def test_segments_that_share_their_bytes_count_against_the_limit(assemble, monkeypatch):
    monkeypatch.setattr("twoworlds._images.LARGEST_IMAGE", 1 << 20)
    elf = assemble("b .")
    content = bytearray(elf.read_bytes())
    struct.pack_into("<I", content, 28, len(content))  # e_phoff
    struct.pack_into("<H", content, 44, 1000)  # e_phnum
    elf.write_bytes(content + struct.pack("<8I", 1, 0, 0, 0, 32_000, 32_000, 5, 4) * 1000)
    with pytest.raises(InputError, match=r"segments 0 to 32: .* the limit is 1 MiB"):
        Machine("musca-a", [elf])
