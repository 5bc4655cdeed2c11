"""The `tee` and `boot` tables of a system file, and the TEE's share of the RTOS's image."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from twoworlds._document import Name, Problems, Table, is_file, read_file
from twoworlds._firmware import (
    FIRMWARE,
    STRICT,
    Builder,
    Flags,
    Macros,
    braces,
    flatten,
    header,
    includes,
    sources_in,
)
from twoworlds._images import read_image
from twoworlds._limits import LARGEST_IMAGE
from twoworlds._linux.debian import Package
from twoworlds._linux.tools import cached
from twoworlds._system_file import Macro, Program, check_files, stock_programs
from twoworlds._toolchain import AARCH64, compiler_version, store
from twoworlds._units import PICOSECONDS, Time

_TKVM = FIRMWARE / "tkvm"
_APPLICATIONS, _CLIENT = _TKVM / "applications", _TKVM / "client"
_API = includes(_APPLICATIONS / "include", _TKVM / "tee")
# For a bare-metal program in the Normal world.
CLIENT_PROGRAMS = stock_programs(_CLIENT / "programs", "*.c")
CLIENT_SOURCES = (_CLIENT / "tee_client.c", _CLIENT / "bare_metal.c")
CLIENT_HEADERS = includes(_CLIENT, _APPLICATIONS / "include")

_STOCK = {
    "attestation": UUID("7b1f64c2-3a5e-4d09-9c41-5e0da728b361"),
    "keys": UUID("2d8c90e7-61b4-4f3a-85d2-17c94ef06a3b"),
}
_MAX_APPLICATIONS = 13  # with the stock ones, each has a block of flash, and one is spare
_USER_BASE, _SPACING = 1 << 32, 2 << 20
_UUID = "^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$"

_BEARSSL = Package("bearssl", "0.6+dfsg.1-3", "source")
_BEARSSL_SOURCES = (
    *("codec/ccopy", "codec/dec32be", "codec/enc32be", "hash/sha2small", "mac/hmac"),
    *("rand/hmac_drbg", "ec/ec_keygen", "ec/ec_pubkey", "ec/ec_p256_m31", "ec/ec_secp*"),
    *("ec/ecdsa_i31_bits", "ec/ecdsa_i31_sign_raw", "int/i32_div32", "int/i31_add"),
    *("int/i31_bitlen", "int/i31_dec[om]*", "int/i31_encode", "int/i31_?mont", "int/i31_iszero"),
    *("int/i31_modpow", "int/i31_montmul", "int/i31_muladd", "int/i31_ninv31"),
    *("int/i31_rshift", "int/i31_sub"),
)

Stage = Literal["bl2", "bl31", "rtos", "normal", "loader", "kernel", "initramfs", "device-tree"]
_OF_FIRMWARE = ("bl2", "bl31", "rtos")
# The names of their references, which no VM's can be.
_BOOT_REFERENCES = {
    "normal": "the Normal world's program",
    "loader": "the loader",
    "kernel": "the kernel",
    "initramfs": "the initramfs",
    "device-tree": "the device tree",
}


class Application(Table):
    uuid: Annotated[str, Field(pattern=_UUID)]
    sources: Annotated[list[str], Field(min_length=1)]
    include_folders: list[str] = []
    defines: dict[Macro, int] = {}

    def as_program(self) -> Program:
        return Program(**self.model_dump(exclude={"uuid"}))


class Tee(Table):
    time_limit: Time = 5 * PICOSECONDS  # for one command
    references: Annotated[dict[Name, str], Field(max_length=256)] = {}
    applications: Annotated[dict[Name, Application], Field(max_length=_MAX_APPLICATIONS)] = {}

    def problems(self, folder: Path, vms: Sequence[str]) -> Problems:
        if not PICOSECONDS // 20 <= self.time_limit <= 3600 * PICOSECONDS:
            yield "tee.time_limit", "it must be from 50ms to 3600s"
        for name, file in self.references.items():
            if name in vms:
                yield f"tee.references.{name}", "a VM has this name, and so a reference already"
            elif not is_file(folder / file):
                yield f"tee.references.{name}", f"there is no file {file}"
        owners = {uuid: name for name, uuid in _STOCK.items()}
        for name, application in self.applications.items():
            place = f"tee.applications.{name}"
            if name in _STOCK:
                yield place, "a stock application has this name"
            if (owner := owners.setdefault(UUID(application.uuid), name)) != name:
                yield f"{place}.uuid", f"{owner} has this UUID already"
            yield from check_files({f"tee-{name}": application.as_program()}, folder)


class Checks(Table):
    root: Literal["fuses", "tee"] = "fuses"
    key: str | None = None
    tamper: Stage | None = None

    def problems(self, folder: Path, has_linux: bool) -> Problems:
        if self.key is not None and self.root == "tee":
            yield "boot.key", "nothing is signed unless `root` is 'fuses'"
        elif self.key is not None and not is_file(folder / self.key):
            yield "boot.key", f"there is no file {self.key}"
        stages = [*_OF_FIRMWARE] if self.root == "fuses" else []
        stages += [stage for stage in _BOOT_REFERENCES if (stage != "normal") == has_linux]
        if self.tamper is not None and self.tamper not in stages:
            yield "boot.tamper", f"the stages that this boot checks are {', '.join(stages)}"

    def tampered(self, stage: str, file: Path) -> Path:
        """The file, or a copy in which one bit has changed."""
        if stage != self.tamper:
            return file
        content = bytearray(file.read_bytes())
        content[len(content) // 2] ^= 1
        return store(file.name, bytes(content))


@dataclass(frozen=True)
class Checked:
    """A stage of the Normal world, and where it lies when the TEE starts."""

    stage: str
    address: int
    file: Path


@dataclass(frozen=True)
class TeeBuilder:
    builder: Builder
    tee: Tee
    linking: Flags

    def objects(
        self, rtos_flags: Flags, tick: int, vms: Mapping[str, Path], checked: Sequence[Checked]
    ) -> list[Path]:
        """What to link into the RTOS."""
        references = {_BOOT_REFERENCES[part.stage]: part.file for part in checked} | {**vms}
        for name, file in self.tee.references.items():
            references[name] = self.builder.document.path.parent / file
        parts = (
            braces([f'"{_BOOT_REFERENCES[p.stage]}"', p.address, p.file.stat().st_size])
            for p in checked
        )
        macros: Macros = {
            "BOOT_PARTS": braces([*parts, "{0}"]),
            "TEE_TIME_LIMIT_TICKS": -(-self.tee.time_limit // tick),
        }
        sources = [*sources_in(_TKVM / "tee"), _TKVM / "boot/normal_world.c"]
        flags = rtos_flags + STRICT + _API + includes(header(macros), _TKVM / "boot")
        objects = self.builder.compile("tee", sources, flags)
        return objects + self.builder.compile("tee", [self._table(references)], ())

    def _table(self, references: Mapping[str, Path]) -> Path:
        """The applications' images, and instance.h's `applications`."""
        rows = (
            braces([f'"{name}"', braces(hashlib.sha256(read_file(file, LARGEST_IMAGE)).digest())])
            for name, file in references.items()
        )
        macros = header({"REFERENCES": braces([*rows, '{"", {0}}'])})
        bearssl, flags = _bearssl(), self.builder.flags + _API
        ours = flags + STRICT + includes(bearssl / "inc", macros)
        runtime = [*sources_in(_APPLICATIONS / "runtime"), FIRMWARE / "drivers/juno/libc/string.c"]
        common = [*self.builder.compile("tee", runtime, ours), bearssl / "bearssl.o"]
        uuids = _STOCK | {name: UUID(one.uuid) for name, one in self.tee.applications.items()}
        images, table = "", ""
        for n, (name, uuid) in enumerate(uuids.items()):
            image, address = f"tee-{name}", _USER_BASE + n * _SPACING
            if name in _STOCK:
                sources = [_APPLICATIONS / f"{name}.c", _APPLICATIONS / "signing.c"]
                objects = self.builder.compile("tee", sources, ours)
            else:
                program = self.tee.applications[name].as_program()
                own = flags + includes(header(program.defines))
                objects = self.builder.compile_program(image, program, [], own)
            script = "tee-application.ld"
            self.builder.link(image, common + objects, self.linking, script, address=address)
            flat = flatten(self.builder.elf_files[image], address)
            images += f'.balign 4096\n"{image}": .incbin "{flat}"\n.Lname{n}: .asciz "{name}"\n'
            table += f'.quad .Lname{n}\n.byte {str(list(uuid.bytes))[1:-1]}\n.quad "{image}"\n'
        start = ".balign 8\n.global applications\napplications:"
        return store(
            "applications.s", f".section .rodata\n{images}{start}\n{table}.zero 32\n".encode()
        )


def application_relocations(elf_files: Mapping[str, Path]) -> dict[str, int]:
    """Their code lies in the RTOS's image, at labels with their names."""
    return {
        label.name: label.address - read_image(elf_files[label.name]).spans[0][0]
        for label in read_image(elf_files["rtos"]).symbols()
        if label.name.startswith("tee-")
    }


def _bearssl() -> Path:
    """A folder with its headers, and one object of the parts that the Internal API uses."""
    # Its <limits.h> is then the compiler's alone.
    flags: Flags = ("-mcpu=cortex-a53", "-O2", "-ffreestanding", "-fno-pie", "-D_LIBC_LIMITS_H_")
    flags += ("-fno-stack-protector", "-ffunction-sections", "-fdata-sections", "-nostdlib", "-r")

    def make(folder: Path) -> None:
        tree = _BEARSSL.unpack(folder / "source")
        sources = [f for name in _BEARSSL_SOURCES for f in sorted(tree.glob(f"src/{name}.c"))]
        headers = includes(tree / "inc", tree / "src", FIRMWARE / "drivers/juno/libc")
        AARCH64(*flags, *headers, *sources, output=folder / "bearssl.o")
        (tree / "inc").rename(folder / "inc")
        shutil.rmtree(tree)

    inputs = [compiler_version(AARCH64), _BEARSSL.identity(), _BEARSSL_SOURCES, flags]
    return cached("bearssl-object", inputs, make)
