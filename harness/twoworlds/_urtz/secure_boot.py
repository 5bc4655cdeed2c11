"""From a system image to a signed and encrypted BOOT.BIN, and the chip that boots it."""

import hashlib
import shutil
import struct
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from twoworlds._board import Board
from twoworlds._document import Document
from twoworlds._firmware import (
    FIRMWARE,
    STRICT,
    Builder,
    Firmware,
    braces,
    header,
    includes,
    sources_in,
)
from twoworlds._images import read_image
from twoworlds._output import naming, write_together
from twoworlds._toolchain import store
from twoworlds._urtz.firmware import DRIVERS, SECURE_TARGET
from twoworlds._urtz.keys import FILES, Keys
from twoworlds._urtz.layout import Design
from twoworlds._urtz.system_file import Boot

_FLASH_BYTES = 16 << 20
_FUSED_BOARD = "fused-board.toml"
_KEY_STORES = {"efuse": "efuse", "battery": "bbram"}  # in bootgen's words
_PROTECTED = "authentication=rsa, encryption=aes"
_OWN_KEYS = "This board file holds your AES key. Keep it secret."
_THROW_AWAY_KEYS = "Its keys are throw-away ones, FOR SIMULATION ONLY. Never put them in a chip."


@dataclass(frozen=True, kw_only=True)
class SecureFirmware(Firmware):
    board: Board = field(repr=False)
    fsbl: tuple[Path, Path]  # its ELF file and linker script

    def save(self, folder: str | Path) -> None:
        files = {path.name: path.read_bytes() for path in self.fsbl}
        text = f"# {self.warning}\n{self.board._document.edited_text()}"
        files[_FUSED_BOARD] = text.encode()
        write_together(Path(folder), files | self._files(), secret=_FUSED_BOARD)


def secure(
    system: Firmware, document: Document, design: Design, boot: Boot, board: Board
) -> SecureFirmware:
    bootgen = shutil.which("bootgen")
    if bootgen is None:
        raise document.error(
            "boot", "making a BOOT.BIN needs bootgen; on Debian: apt-get install xilinx-bootgen"
        )
    keys = Keys.read(document, boot.keys)
    fsbl, script = _build_fsbl(document, design, keys)

    # Everything gets a name of ours, so bootgen never parses a user's path or key file.
    with tempfile.TemporaryDirectory() as scratch, naming(Path(scratch)):
        folder = Path(scratch)
        keys.write(folder)
        _write_bif(folder, fsbl, system.flash)
        options = ["-arch", "zynq", "-encrypt", _KEY_STORES[boot.key_store], "-o", "BOOT.BIN"]
        result = subprocess.run(
            [Path(bootgen).absolute(), "-image", "boot.bif", *options],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        if result.returncode or not (folder / "BOOT.BIN").exists():
            said = result.stdout.decode(errors="replace").strip()
            raise document.error("boot", f"bootgen made no image:\n{said}")
        content = (folder / "BOOT.BIN").read_bytes()
    if len(content) > _FLASH_BYTES:
        excess = len(content) - _FLASH_BYTES
        raise document.error("partitions", f"their binaries are {excess} bytes too big for flash")
    return SecureFirmware(
        store("BOOT.BIN", content),
        system.elf_files,
        system.linker_scripts,
        system.relocations,
        board=_fused(board, boot, keys),
        fsbl=(fsbl, script),
        warning=_OWN_KEYS if boot.keys else _THROW_AWAY_KEYS,
    )


def _build_fsbl(document: Document, design: Design, keys: Keys) -> tuple[Path, Path]:
    board = design.board
    kernel, images = (design.layout["hypervisor", part] for part in ("kernel", "images"))
    numbers = {
        **{name.upper(): value for name, value in board.clocks if name != "crystal"},
        "UART_HZ": board.clocks.hertz()["uart"],
        "CONSOLE_BASE": board.devices[board.console].base,
        "DDRC_BASE": board.devices["ddrc"].base,
        "FLASH_BYTES": _FLASH_BYTES,
        "KERNEL_BASE": kernel.address,
        "KERNEL_BYTES": kernel.size,
        "IMAGES_BASE": images.address,
        "IMAGES_BYTES": images.size,
        "STAGING_BASE": images.address + images.size,  # the tasks' memory, which is still free
    }
    macros = {name: f"{value:#x}U" for name, value in numbers.items()}
    macros["PRIMARY_KEY_HASH"] = braces(keys.primary_hash())
    # Not the system's flags: the root of trust is always built the same way.
    flags = (*SECURE_TARGET, "-O2", "-g", "-ffunction-sections", "-mno-unaligned-access", *STRICT)
    sources = [*sources_in(FIRMWARE / "boot" / "zynq"), DRIVERS / "caches.c"]
    builder, memory = Builder(document, design.file), design.layout["fsbl", "memory"]
    objects = builder.compile("boot", sources, flags + includes(header(macros), DRIVERS))
    builder.link(
        "fsbl", objects, SECURE_TARGET, "fsbl.ld", address=memory.address, size=memory.size
    )
    return builder.elf_files["fsbl"], builder.scripts["fsbl"]


def _write_bif(folder: Path, fsbl: Path, system_image: Path) -> None:
    """With the partitions that it names, each labelled as boot/zynq/image.c expects."""
    shutil.copyfile(fsbl, folder / "fsbl.elf")
    lines = [
        f"[pskfile] {FILES.primary}",
        f"[sskfile] {FILES.secondary}",
        f"[aeskeyfile] {FILES.aes}",
        f"[bootloader, {_PROTECTED}] fsbl.elf",
    ]
    image = read_image(system_image)
    whole = hashlib.sha256(b"".join(content for _, content in image.segments)).digest()
    for name, (address, content) in zip(("hypervisor", "binaries"), image.segments, strict=True):
        words = (len(content) + 3) // 4
        (folder / f"{name}.bin").write_bytes(content.ljust(4 * words, b"\0"))
        (folder / f"{name}.txt").write_text(struct.pack("<32s2I16x", whole, address, words).hex())
        place = f"load={address:#x}, startup={image.entry:#x}"
        lines.append(f"[{_PROTECTED}, {place}, udf_data={name}.txt] {name}.bin")
    (folder / "boot.bif").write_text("\n".join(["stages: {", *lines, "}"]))


def _fused(board: Board, boot: Boot, keys: Keys) -> Board:
    """What the board's file or a setting has already decided stays, as in a used chip."""
    fuses = {
        "boot.rsa_required": True,
        "boot.secure_boot_only": boot.key_store == "efuse",
        "boot.ppk_hash": keys.primary_hash().hex(),
        f"boot.{boot.key_store}_key": keys.aes["0"],
    }
    present, chosen = board.parameters(), board._document.settings
    return board.with_settings(
        {name: value for name, value in fuses.items() if not present[name] and name not in chosen}
    )
