"""Boots what bootgen makes, whole and spoilt."""

import hashlib
import struct
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from zynq_images import COMPILER

from twoworlds import InputError, Machine, load_board

STAGES = Path(__file__).parent / "boot"
PAYLOAD = 0x10_0000
BOOTED = "fsbl\npayload\ncpu1\n"
AES_KEY, HMAC_KEY, OTHER_KEY = (hashlib.sha256(bytes([n])).hexdigest() for n in range(3))
CIPHERTEXT = 0x8C  # where it starts in an encrypted partition


@dataclass(frozen=True)
class BootImage:
    content: bytes
    settings: dict[str, object]  # those of a chip that it was made for

    def word(self, offset: int) -> int:
        return int.from_bytes(self.content[offset : offset + 4], "little")

    def places(self) -> dict[str, int]:
        table = self.word(0x9C)
        fsbl, payload = 4 * self.word(table + 0x14), 4 * self.word(table + 0x54)
        return {
            "header": 0,
            "table": table,
            "fsbl": fsbl,
            "fsbl's end": fsbl + 4 * self.word(table),
            "certificate": 4 * self.word(table + 0x28),
            "payload": payload,
            "payload's end": payload + 4 * self.word(table + 0x40),
            "end": len(self.content),
        }

    def flipped(self, place: str, offset: int) -> "BootImage":
        content = bytearray(self.content)
        content[self.places()[place] + offset] ^= 1
        return replace(self, content=bytes(content))

    def cut(self, place: str, offset: int) -> "BootImage":
        return replace(self, content=self.content[: self.places()[place] + offset])


def bit_file() -> bytes:
    """A bitstream with two empty frames, in the container that Xilinx's tools write."""

    def write(register: int, *words: int) -> list[int]:
        return [0x3000_0000 | register << 13 | len(words), *words]

    frames, command, control, mask, no_operation = 2, 4, 5, 6, 0x2000_0000
    start, desynchronise = 5, 13
    words = [0xFFFF_FFFF] * 8 + [0xBB, 0x1122_0044, 0xFFFF_FFFF, 0xFFFF_FFFF, 0xAA99_5566]
    words += write(mask, 0x401) + write(control, 0x501) + write(frames, *[0] * 202)
    words += write(command, start) + write(command, desynchronise) + [no_operation] * 400
    fields = zip(
        b"abcd", [b"empty\0", b"7z010clg400\0", b"2020/01/01\0", b"00:00:00\0"], strict=True
    )
    return (
        bytes.fromhex("0009 0FF0 0FF0 0FF0 0FF0 00 0001")
        + b"".join(struct.pack(">BH", key, len(text)) + text for key, text in fields)
        + struct.pack(f">cI{len(words)}I", b"e", 4 * len(words), *words)
    )


class Workshop:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        for source, name, origin in [
            ("fsbl", "fsbl", 0),
            ("payload", "payload", PAYLOAD),
            ("payload", "in_place", 0xFC00_1700),
        ]:
            layout = [f"-Wl,--defsym=origin={origin}", "-T", STAGES / "stage.ld"]
            self._run(*COMPILER, "-nostdlib", *layout, STAGES / f"{source}.c", "-o", f"{name}.elf")
        for name in ("primary", "secondary"):
            self._run("openssl", "genrsa", "-traditional", "-out", f"{name}.pem", "2048")
        (folder / "aes.nky").write_text(
            f"Device xc7z010;\nKey 0 {AES_KEY};\nKey StartCBC {OTHER_KEY[:32]};\n"
            f"Key HMAC {HMAC_KEY};\n"
        )

    def make(self, kind: str, files: tuple[str, ...] = ("fsbl.elf", "payload.elf")) -> BootImage:
        """`kind` has any of the words signed, efuse, battery and in-place."""
        lines, attributes, options = [], [], []
        settings: dict[str, object] = {}
        for key, option in [("efuse", "efuse"), ("battery", "bbram")]:
            if key in kind:
                lines += ["[aeskeyfile] aes.nky"]
                attributes += ["encryption=aes"]
                options += ["-encrypt", option]
                settings[f"{key}_key"] = AES_KEY
        if "signed" in kind:
            lines += ["[pskfile] primary.pem", "[sskfile] secondary.pem"]
            attributes += ["authentication=rsa"]
            options += ["-efuseppkbits", "ppk.txt"]
        first = ["bootloader", "xip_mode"] if "in-place" in kind else ["bootloader"]
        for name in files:
            own = ", ".join(first + attributes if name == files[0] else attributes)
            lines += [f"[{own}] {name}" if own else name]
        (self.folder / "boot.bif").write_text("\n".join(["stages: {", *lines, "}"]))
        self._run("bootgen", "-arch", "zynq", "-image", "boot.bif", "-w", "-o", "out.bin", *options)
        if "signed" in kind:
            settings["rsa_required"] = True
            settings["ppk_hash"] = (self.folder / "ppk.txt").read_text().strip()
        return BootImage((self.folder / "out.bin").read_bytes(), settings)

    def boot(self, image: BootImage, **settings: object) -> Machine:
        (self.folder / "BOOT.BIN").write_bytes(image.content)
        fuses = {f"boot.{name}": value for name, value in (image.settings | settings).items()}
        machine = Machine(load_board("zynq7000", fuses), [self.folder / "BOOT.BIN"])
        machine.run("1s")
        return machine

    def flash(self, image: BootImage) -> Machine:
        """Boots with none of the loader's checks, as after programming a board's flash."""
        fuses = {f"boot.{name}": value for name, value in image.settings.items()}
        machine = Machine(load_board("zynq7000", fuses))
        machine.write(0xFC00_0000, image.content)
        machine.run("1s")
        return machine

    def _run(self, *command: str | Path) -> None:
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("boot"))


def assert_locked_down(machine: Machine, reason: str, console: str = "") -> None:
    (event,) = machine.events
    assert event.kind == "lockdown"
    assert reason in event.reason
    assert (machine.console, machine.exit_status) == (console, None)
    assert not any(machine.read(0, 192 << 10) + machine.read(PAYLOAD, 4096))


@pytest.mark.parametrize(
    "kind", ["plain", "signed", "efuse", "battery", "signed efuse", "signed battery"]
)
def test_every_kind_of_image_boots_through_both_stages(shop, kind):
    machine = shop.boot(shop.make(kind), secure_boot_only="efuse" in kind)
    assert (machine.console, machine.exit_status, machine.events) == (BOOTED, 0, [])
    booted_securely = machine.registers("devcfg")["CTRL"] >> 7 & 1
    assert booted_securely == (kind not in ("plain", "signed"))


@pytest.mark.parametrize("kind", ["plain", "efuse"])
def test_a_bitstream_raises_done(shop, kind):
    (shop.folder / "empty.bit").write_bytes(bit_file())
    machine = shop.boot(shop.make(kind, ("fsbl.elf", "empty.bit", "payload.elf")))
    assert machine.console == "fsbl\nfpga\npayload\ncpu1\n"


def test_an_fsbl_can_execute_in_place(shop):
    assert shop.boot(shop.make("in-place", ("in_place.elf",))).console == "payload\ncpu1\n"


def test_a_later_image_stands_in_for_a_damaged_one(shop):
    image = shop.make("signed")
    damaged = image.flipped("fsbl", 0).content.ljust(0x1_0000, b"\xff")
    machine = shop.boot(replace(image, content=damaged + image.content))
    assert (machine.console, machine.registers("devcfg")["MULTIBOOT_ADDR"]) == (BOOTED, 2)


def test_an_image_with_no_partition_table_may_count_its_header_in_its_length(shop):
    image = shop.make("plain", ("fsbl.elf",))
    content = bytearray(image.content[:0x8C0]) + struct.pack("<I", 0xEAFF_FFFE)
    fields = [0xAA99_5566, 0x584C_4E58, 0, 0, 0x8C0, len(content), 0, 0, len(content), 0]
    struct.pack_into("<11I", content, 0x20, *fields, ~sum(fields) & 0xFFFF_FFFF)
    struct.pack_into("<2I", content, 0x98, 0, 0)
    (shop.folder / "spl.bin").write_bytes(content)
    machine = Machine("zynq7000", [shop.folder / "spl.bin"])
    machine.run("2ms")
    assert machine.read(0, 4) == content[-4:]


@pytest.mark.parametrize(
    ("kind", "settings", "reason"),
    [
        ("efuse", {"efuse_key": OTHER_KEY, "battery_key": AES_KEY}, "HMAC is wrong"),
        ("battery", {"battery_key": OTHER_KEY, "efuse_key": AES_KEY}, "HMAC is wrong"),
        ("signed", {"ppk_hash": OTHER_KEY}, "primary key"),
        ("plain", {"rsa_required": True, "ppk_hash": OTHER_KEY}, "primary key"),
        ("plain", {"secure_boot_only": True}, "secure-boot fuse"),
        ("signed", {"secure_boot_only": True}, "secure-boot fuse"),
        ("battery", {"secure_boot_only": True}, "secure-boot fuse"),
    ],
)
def test_an_image_for_another_chip_ends_in_lockdown(shop, kind, settings, reason):
    assert_locked_down(shop.boot(shop.make(kind), **settings), reason)


@pytest.mark.parametrize(
    ("kind", "place", "offset", "reason"),
    [
        ("plain", "header", 0x34, "checksum at offset 0x48"),
        ("plain", "header", 0xA0, "register write at offset 0xA0"),
        ("signed", "header", 0, "the boot header and the FSBL"),
        ("signed", "header", 0x89F, "the boot header and the FSBL"),
        ("signed", "fsbl", 0, "the boot header and the FSBL"),
        ("signed", "fsbl's end", -1, "the boot header and the FSBL"),
        ("signed", "certificate", 0, "the boot header and the FSBL"),
        ("signed", "certificate", 0x40, "primary key"),
        ("signed", "certificate", 0x280, "secondary key"),
        ("signed", "certificate", 0x4C0, "secondary key"),
        ("signed", "certificate", 0x6BF, "the boot header and the FSBL"),
        ("efuse", "fsbl", 0x18, "yields 0 bytes"),  # the synchronisation word
        ("efuse", "fsbl", 0x74, "HMAC is wrong"),  # the IV
        ("efuse", "fsbl", CIPHERTEXT + 100, "HMAC is wrong"),
        ("efuse", "fsbl's end", -300, "HMAC is wrong"),  # the hash's padding
        ("efuse", "fsbl's end", -65, "HMAC is wrong"),
        ("signed efuse", "fsbl", CIPHERTEXT + 100, "the boot header and the FSBL"),
    ],
)
def test_tampering_with_the_first_stage_ends_in_lockdown(shop, kind, place, offset, reason):
    assert_locked_down(shop.boot(shop.make(kind).flipped(place, offset)), reason)


@pytest.mark.parametrize("kind", ["battery", "signed efuse"])
def test_tampering_with_an_encrypted_payload_ends_in_lockdown(shop, kind):
    machine = shop.boot(shop.make(kind).flipped("payload", CIPHERTEXT + 100))
    assert_locked_down(machine, "HMAC is wrong", console="fsbl\n")


@pytest.mark.parametrize(
    ("place", "offset", "complaint"),
    [("table", 0x4C, "damaged partition header"), ("payload", 0x18, "the transfer failed")],
)
def test_the_fsbl_can_notice_other_damage(shop, place, offset, complaint):
    machine = shop.boot(shop.make("efuse").flipped(place, offset))
    assert (machine.console, machine.exit_status) == (f"fsbl\nfsbl: {complaint}\n", 1)


@pytest.mark.parametrize("kind", ["plain", "signed efuse"])
def test_the_loader_refuses_a_truncated_file(shop, kind):
    image = shop.make(kind)
    cuts = [("header", 0x40), ("table", 0), ("fsbl", 8), ("payload", 0), ("payload's end", -4)]
    for place, offset in [*cuts, ("end", -1)]:
        with pytest.raises(InputError, match=r"BOOT\.BIN: .*: truncated; it ends at byte"):
            shop.boot(image.cut(place, offset))


@pytest.mark.parametrize(
    ("kind", "place", "offset", "reason", "console"),
    [
        ("plain", "header", 0x40, "checksum", ""),
        ("signed", "fsbl", 8, "primary key", ""),
        ("signed", "certificate", 0x600, "the boot header and the FSBL", ""),
        ("efuse", "fsbl", CIPHERTEXT + 100, "HMAC is wrong", ""),
        ("efuse", "payload", CIPHERTEXT + 100, "HMAC is wrong", "fsbl\n"),
    ],
)
def test_a_flash_programmed_in_part_ends_in_lockdown(shop, kind, place, offset, reason, console):
    assert_locked_down(shop.flash(shop.make(kind).cut(place, offset)), reason, console)
