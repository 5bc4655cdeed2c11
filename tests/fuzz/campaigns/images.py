"""Damaged ELF, Intel HEX and raw files. What loads is run, and its symbols are used."""

import random
import struct
from contextlib import suppress
from pathlib import Path

from fuzz.mutation import any_word, damaged, few, word_near
from fuzz.oracle import Case
from fuzz.rig import Rig, examine
from twoworlds import InputError, Machine
from twoworlds._images import Image, read_image

_TRIES = 8  # for each machine, which costs far more than reading a file
_ODD_NAMES = [b"_Z", b"_ZN1a" + b"IP" * 3000, b"_Z1fS_S0_", b"\xff\xfe", b"<b>&", b"a\nb", b"("]


class Campaign:
    def __init__(self, folder: Path) -> None:
        self._rig = Rig(folder)

    def __call__(self, case: Case) -> None:
        rng = case.rng
        board = rng.choice(case.boards)
        sound = read_image(self._rig.players[board])
        kind = rng.choice(["elf", "elf", "elf", "hex", "hex", "raw"])
        accepted = []
        for number in range(_TRIES):
            path = case.folder / f"image{number}.{kind}"
            content, suffix = {"elf": _elf, "hex": _hex, "raw": _raw}[kind](rng, sound)
            path.write_bytes(damaged(rng, content) if rng.random() < 0.2 else content)
            try:
                read_image(f"{path}{suffix}")
                accepted.append(f"{path}{suffix}")
                case.reached[f"{kind}: read"] += 1
            except InputError as error:
                assert path.name in str(error), error
                case.reached[f"{kind}: refused"] += 1
        try:
            machine = Machine(self._rig.boards[board], accepted[: rng.choice([1, 2, _TRIES])])
        except InputError as error:
            assert "image" in str(error), error
            return
        case.confine()
        case.reached[f"{kind}: run"] += 1
        with suppress(InputError):  # a damaged symbol table is found when it is first needed
            machine.start_profile()
            for found in machine._symbols._all[:50]:
                with suppress(InputError):
                    machine.variable(found.name)
                with suppress(InputError):
                    str(machine.disassemble(found.name))
            machine.run("10us")
            examine(machine, rng)
            case.reached[f"{kind}: examined"] += 1


def _elf(rng: random.Random, sound: Image) -> tuple[bytes, str]:
    """With other values in the fields of its headers and its symbols."""
    content = bytearray(sound.elf)
    word, width = ("Q", 8) if content[4] == 2 else ("I", 4)
    header = struct.unpack_from(f"<2{word}4x5H", content, 24 + width)
    programs, sections, header_size, program_size, program_count, each, section_count = header
    tables = [(16, header_size - 16), (programs, program_size * program_count)]
    tables.append((sections, each * section_count))
    for number in range(section_count):
        at = sections + each * number
        kind, offset, size = struct.unpack_from(f"<4xI{2 * width}x2{word}", content, at)
        tables += [(offset, size), (offset, size), (at, each)] * (kind == 2)
        if kind == 3 and rng.random() < 0.15:  # longer names, at the end of the file
            names = content[offset : offset + size].replace(b"next_round", rng.choice(_ODD_NAMES))
            struct.pack_into(f"<2{word}", content, at + 8 + 2 * width, len(content), len(names))
            content += names
    for _ in few(rng):
        start, size = rng.choice(tables)
        at = start + rng.randrange(0, size, 4)
        (old,) = struct.unpack_from("<I", content, at)
        half = rng.choice([0xFFFF, 0xFFFF_0000, *[0xFFFF_FFFF] * 4])
        # Among them are the types and flags that make a library look further.
        new = rng.choice([word_near(rng, old), rng.randrange(20), old | 0x800, any_word(rng)])
        struct.pack_into("<I", content, at, old & ~half | new & half)
    return bytes(content), ""


def _hex(rng: random.Random, sound: Image) -> tuple[bytes, str]:
    """With other records, whose checksums are right."""
    records = [(5, 0, sound.entry.to_bytes(4, "big"))]
    for address, content in sound.segments:
        records.append((4, 0, (address >> 16).to_bytes(2, "big")))
        records += [(0, address + at, content[at : at + 64]) for at in range(0, len(content), 64)]
    records.append((1, 0, b""))
    for _ in few(rng):
        length = rng.choice([0, 2, 2, 4, 16, 255])
        data = (any_word(rng).to_bytes(4, "big") * 64)[:length]
        at = rng.randrange(len(records))
        kind = rng.choice([0, 0, 0, rng.randrange(7)])
        records[at : at + rng.randrange(2)] = [(kind, any_word(rng), data)]
    lines = []
    for kind, address, data in records:
        record = struct.pack(">BHB", len(data), address & 0xFFFF, kind) + data
        lines.append(f":{record.hex()}{-sum(record) % 256:02x}")
    return rng.choice(["\n", "\r\n", "\r", " \n\n", "\x0c"]).join(lines).encode(), ""


def _raw(rng: random.Random, sound: Image) -> tuple[bytes, str]:
    address, content = rng.choice(sound.segments)
    near = word_near(rng, rng.choice([address, 0xFC00_0000, 0xFFFC_0000, 0xFFFF_FFF0]))
    odd = ["", "-1", "1e99", "0x", f"{1 << 32}", "4GiB", "0.5", "\u0663", "9" * 5000, "1@2", "\0"]
    spelt = rng.choice([hex(address), hex(near), str(near), rng.choice(odd)])
    return content * rng.choice([0, 1, 1, 1, 500]), f"@{spelt}"
