"""BootROM, FSBL, hypervisor, guests: with a good image, and with every kind of bad one."""

import struct
import subprocess
from dataclasses import dataclass, replace

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding

import twoworlds
from twoworlds import Board, Machine, load_system
from twoworlds._images import read_image
from twoworlds._urtz.keys import FILES, Keys

FLASH, STAGING = 0xFC00_0000, 0x0200_0000
HEADERS, PARTITION_HEADERS, HEADERS_END = 0x8C0, 0xC80, 0x1700
CERTIFICATE, SIGNATURE = 0x6C0, 0x100  # their sizes
PARTITIONS = ["fsbl", "hypervisor", "binaries"]
FIELDS = ["stored", "plain", "total", "address", "entry", "offset", "attributes"]
GREETING = "hello from first\n"


@dataclass(frozen=True)
class Image:
    content: bytes
    board: Board
    keys: Keys

    @staticmethod
    def place(partition: str, field: str) -> int:
        return PARTITION_HEADERS + 64 * PARTITIONS.index(partition) + 4 * FIELDS.index(field)

    def field(self, partition: str, field: str) -> int:
        return struct.unpack_from("<I", self.content, self.place(partition, field))[0]

    def span(self, part: str) -> range:
        """With its certificate."""
        if part in PARTITIONS:
            start = 4 * self.field(part, "offset")
            return range(start, start + 4 * self.field(part, "total"))
        return {"boot header": range(0x8A0), "headers": range(HEADERS, HEADERS_END)}[part]

    def part(self, part: str) -> bytes:
        return self.content[self.span(part).start : self.span(part).stop]

    def patched(self, at: int, new: bytes) -> "Image":
        return replace(self, content=self.content[:at] + new + self.content[at + len(new) :])

    def flipped(self, part: str, offset: int) -> "Image":
        at = self.span(part)[offset]
        return self.patched(at, bytes([self.content[at] ^ 1]))

    def signed_again(self, part: str) -> "Image":
        covered = self.part(part)[:-SIGNATURE]
        signature = self.keys.secondary.sign(covered, padding.PKCS1v15(), hashes.SHA256())
        return self.patched(self.span(part)[-SIGNATURE], signature[::-1])

    def with_fields(self, partition: str, **values: int) -> "Image":
        """As if the keys' owner had made it so."""
        image = self
        for field, value in values.items():
            image = image.patched(self.place(partition, field), struct.pack("<I", value))
        return image.signed_again("headers")

    def with_part_of(self, other: "Image", part: str) -> "Image":
        assert other.span(part) == self.span(part)
        assert other.part(part) != self.part(part)
        return self.patched(self.span(part).start, other.part(part))

    def flashed(self, **fuses: object) -> Machine:
        machine = Machine(self.board.with_settings({f"boot.{k}": v for k, v in fuses.items()}))
        machine.write(FLASH, self.content)
        return machine


def make(folder, keys, settings=None) -> Image:
    keys.write(folder)
    files = {role: str(folder / name) for role, name in FILES}
    system = load_system("urtz-secure-boot", {"boot.keys": files} | (settings or {}))
    firmware = twoworlds.build(system)
    firmware.save(folder)
    return Image(firmware.flash.read_bytes(), firmware.board, keys)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("secure-boot")


@pytest.fixture(scope="module")
def good(folder):
    return make(folder, Keys.generate())


@pytest.fixture(scope="module")
def forged(tmp_path_factory, good):
    """By someone who has the AES key, so that only the signatures give it away."""
    return make(tmp_path_factory.mktemp("forged"), replace(Keys.generate(), aes=good.keys.aes))


def hypervisor_has_run(machine):
    """It starts by copying its code to DDR, which a lockdown does not clear."""
    return any(machine.read(0x10_0000, 4096))


def assert_boots(machine):
    assert machine.run("1s", until=GREETING) == "output", machine.console
    assert (machine.console, machine.events) == (GREETING, [])
    assert hypervisor_has_run(machine)


def assert_locks_down(machine, complaint="", reason="FORCE_RST"):
    assert machine.run("1s") == "lockdown"
    assert machine.console == (complaint and f"fsbl: {complaint}\n")
    (event,) = machine.events
    assert reason in event.reason
    assert not hypervisor_has_run(machine)
    assert not any(machine.read(0, 192 << 10))


def test_the_stock_system_boots_and_both_guests_run():
    machine = Machine.from_system("urtz-secure-boot")
    assert machine.run("1s", until="first ticks 20\n") == "output"
    assert machine.uart_output("uart0").startswith("hello from second\n")
    assert machine.registers("devcfg")["CTRL"] >> 7 & 1, "the boot was not a secure one"
    assert machine.variable("ticks", "first") != bytes(4)
    assert machine.events == []


def test_tasks_run_after_a_boot_with_the_battery_key_and_other_clocks():
    settings = {"boot.key_store": "battery", "clocks.arm_multiplier": 24, "clocks.uart_divisor": 20}
    machines = [
        Machine.from_system(load_system("urtz-shared-uart", settings | extra))
        for extra in ({}, {"boot": None})
    ]
    clocks = []
    for machine in machines:
        assert machine.run("1s", until="hello from second\n") == "output"
        slcr = machine.registers("slcr")
        clocks.append(
            [slcr[f"{pll}_PLL_CTRL"] for pll in ("ARM", "DDR", "IO")]
            + [slcr[f"{unit}_CLK_CTRL"] >> 8 for unit in ("ARM", "DDR", "UART", "LQSPI", "PCAP")]
        )
    assert [machine.registers("devcfg")["CTRL"] >> 7 & 1 for machine in machines] == [1, 0]
    assert clocks[0] == clocks[1]
    assert machines[0].registers("ddrc") == machines[1].registers("ddrc")


def test_the_keys_make_no_difference_to_the_cycles(good, forged):
    machines = [good.flashed(), forged.flashed()]
    for machine in machines:
        assert_boots(machine)
    assert machines[0].statistics().cycles.equals(machines[1].statistics().cycles)


def test_the_image_holds_no_plaintext_and_no_secret(folder, good):
    pieces = [bytes.fromhex(good.keys.aes[name]) for name in ("0", "HMAC")]
    for elf in ("fsbl.elf", "hypervisor.elf"):
        for _, content in read_image(folder / elf).segments:
            pieces += [content[at : at + 16] for at in range(0, len(content), 16)]
    telling = [piece for piece in pieces if len(set(piece)) > 6]
    assert len(telling) > 1000
    assert [piece for piece in telling if piece in good.content] == []


def test_each_part_is_read_from_flash_only_once(good):
    machine, left = good.flashed(), ["headers", "hypervisor", "binaries"]
    while left and machine.run("50us") == "time" and machine.time < 0.2:
        copies = machine.read(0, 64 << 10) + machine.read(STAGING, 64 << 10)
        if (
            good.part(left[0])[:-CERTIFICATE] in copies
            and good.part(left[0])[-SIGNATURE:] in copies
        ):
            span = good.span(left.pop(0))
            machine.write(FLASH + span.start, b"\xff" * len(span))
    assert left == []
    assert_boots(machine)


def test_a_later_image_stands_in_for_one_with_a_damaged_fsbl(good):
    damaged = good.flipped("fsbl", 0).flipped("hypervisor", 0).content.ljust(0x2_0000, b"\xff")
    assert_boots(replace(good, content=damaged + good.content).flashed())


@pytest.mark.parametrize(
    ("part", "offset"), [("boot header", 0x4C), ("boot header", 0x9C), ("fsbl", 500), ("fsbl", -1)]
)
def test_the_rom_notices_tampering_with_the_first_stage(good, part, offset):
    assert_locks_down(good.flipped(part, offset).flashed(), reason="BootROM error")


SECONDARY = "the secondary key is not signed by the primary"
PRIMARY, WRONG = "the primary key is missing or wrong", "the signature is wrong"
DAMAGE = [
    (0, WRONG),
    (0x40C, WRONG),  # the hypervisor's address, or else ciphertext
    (-CERTIFICATE - 1, WRONG),
    (-CERTIFICATE + 8, WRONG),  # the label
    (-CERTIFICATE + 0x40, PRIMARY),
    (-CERTIFICATE + 0x280, SECONDARY),
    (-CERTIFICATE + 0x4C0, SECONDARY),
    (-1, WRONG),
]


@pytest.mark.parametrize(
    ("part", "offset", "complaint"),
    [
        pytest.param(part, offset, complaint, marks=[] if quick else [pytest.mark.full])
        for part in ("headers", "hypervisor", "binaries")
        for offset, complaint in DAMAGE
        for quick in [part == "headers" or offset == 0x40C]
    ],
)
def test_the_fsbl_notices_tampering_with_the_rest(good, part, offset, complaint):
    assert_locks_down(good.flipped(part, offset).flashed(), f"{part}: {complaint}")


@pytest.mark.parametrize(("fuse", "reason"), [("ppk_hash", "primary key"), ("efuse_key", "HMAC")])
def test_another_chip_refuses_the_image(good, fuse, reason):
    assert_locks_down(good.flashed(**{fuse: "5a" * 32}), reason=reason)


@pytest.mark.parametrize("part", ["headers", "hypervisor", "binaries"])
def test_a_part_signed_with_other_keys_is_refused(good, forged, part):
    assert_locks_down(good.with_part_of(forged, part).flashed(), f"{part}: {PRIMARY}")


def test_a_signed_partition_with_wrong_ciphertext_is_refused(good):
    image = good.flipped("hypervisor", 500).signed_again("hypervisor")
    assert_locks_down(image.flashed(), reason="HMAC is wrong")


def test_parts_of_two_authentic_systems_do_not_mix(tmp_path, good):
    other = make(tmp_path, good.keys, {"partitions.second.budget": "11ms"})
    image = good.with_part_of(other, "hypervisor")
    assert_locks_down(image.flashed(), "binaries: it belongs to another system image")


def test_one_partition_cannot_take_the_place_of_the_other(good):
    fields = {name: good.field("binaries", name) for name in ("stored", "plain", "total", "offset")}
    image = good.with_fields("hypervisor", **fields)
    assert_locks_down(image.flashed(), "hypervisor: it was signed for another place")


@pytest.mark.parametrize(
    ("protection", "complaint"),
    [
        (["[encryption=aes]"], "hypervisor: it is not signed"),
        (["[authentication=rsa]"], "hypervisor: it is not encrypted"),
        ([""], "hypervisor: it is not signed"),
        ([], "headers: there must be 3 partitions"),
    ],
)
def test_bootgen_cannot_be_told_to_leave_protection_out(folder, good, protection, complaint):
    (folder / "weak.bif").write_text(
        "stages: {\n[pskfile] primary.pem\n[sskfile] secondary.pem\n[aeskeyfile] aes.nky\n"
        "[bootloader, authentication=rsa, encryption=aes] fsbl.elf\n"
        + "".join(f"{attributes} hypervisor.elf\n" for attributes in protection)
        + "}"
    )
    command = ["bootgen", "-image", "weak.bif", "-encrypt", "efuse", "-w", "-o", "weak.bin"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    image = replace(good, content=(folder / "weak.bin").read_bytes())
    assert_locks_down(image.flashed(), complaint)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"address": 0}, "it lies outside its memory"),
        ({"plain": 0x8001, "stored": 0x9000, "total": 0xA000}, "it lies outside its memory"),
        ({"plain": 0x4000_0001, "stored": 0x4000_0002}, "it lies outside its memory"),
        ({"plain": 1}, "it was signed for another place"),
        ({"stored": 0xFFFF_FFFF}, "it overlaps its certificate"),
        ({"total": 0}, "it overlaps its certificate"),
        ({"total": 0x4000_1000}, "it ends outside the flash"),
        ({"offset": 0x4000_0000}, "it ends outside the flash"),
        ({"offset": 0x3F_FFFF}, "it ends outside the flash"),
        ({"attributes": 0x8020}, "it has unknown attributes"),
        ({"entry": 0x40_0000}, "its entry is not its first word"),
    ],
)
def test_even_a_signed_header_is_held_to_bounds(good, fields, complaint):
    image = good.with_fields("hypervisor", **fields)
    assert_locks_down(image.flashed(), f"hypervisor: {complaint}")


@pytest.mark.parametrize(
    ("part", "offset", "complaint", "reason"),
    [
        ("headers", 0x400, "", "BootROM error"),
        ("fsbl", -4, "", "BootROM error"),
        ("hypervisor", 0, f"hypervisor: {PRIMARY}", "FORCE_RST"),
        ("binaries", -4, f"binaries: {WRONG}", "FORCE_RST"),
    ],
)
def test_a_flash_programmed_in_part_ends_in_lockdown(good, part, offset, complaint, reason):
    image = replace(good, content=good.content[: good.span(part)[offset]])
    assert_locks_down(image.flashed(), complaint, reason)
