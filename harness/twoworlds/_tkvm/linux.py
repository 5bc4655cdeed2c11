"""The `linux` key of the Normal world: Linux with KVM, and its VMs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from pydantic import Field, StringConstraints

from twoworlds._document import Document, Problems, Table, is_file, read_file
from twoworlds._errors import InputError, suggest
from twoworlds._limits import LARGEST_IMAGE
from twoworlds._linux import juno, tkvm
from twoworlds._linux.initramfs import initramfs
from twoworlds._linux.juno import Boot
from twoworlds._linux.tools import ARM64
from twoworlds._system_file import stock_programs
from twoworlds._toolchain import store
from twoworlds._units import Size, format_size

MAX_VMS = 6  # the Secure world's clients, less the kernel and the host's programs
BARE_METAL = stock_programs(juno.SOURCES / "bare_metal", "*.c")
PROGRAMS = stock_programs(juno.SOURCES / "programs", "*.c")
_MIB = 1 << 20
_KERNEL_NEEDS = 12 * _MIB  # besides its image and its files

# It is also the VM's identity in the TEE, which has 16 bytes.
VmName = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,15}$")]


class Contents(Table):
    """What the host and a Linux guest both have."""

    script: str = ""
    programs: list[str] = []  # stock ones by name, and C files
    files: list[str] = []
    # Printable, without quotes and backslashes.
    command_line: Annotated[str, Field(pattern=r"^[ !#-\[\]-~]*$", max_length=900)] = ""


class Vm(Contents):
    size: Annotated[Size, Field(gt=0, le=1 << 30, multiple_of=_MIB)] = 32 * _MIB
    bare_metal: str | None = None  # instead of Linux: a stock program, a C file or a raw image


class Linux(Contents):
    cpus: Annotated[int, Field(ge=1, le=juno.CPUS)] = 1
    selinux: bool = False
    vms: Annotated[dict[VmName, Vm], Field(max_length=MAX_VMS)] = {}


def check_linux(place: str, linux: Linux, folder: Path) -> Problems:
    """`place` is the table's, such as "partitions.normal.linux". `folder` is the system file's."""
    yield from _check_contents(place, linux, folder)
    for name, vm in linux.vms.items():
        at = f"{place}.vms.{name}"
        if vm.bare_metal is None:
            yield from _check_contents(at, vm, folder)
            continue
        for key in sorted(vm.model_fields_set & set(Contents.model_fields)):
            yield f"{at}.{key}", "this is for a Linux guest, and the VM has `bare_metal`"
        yield from _check_source(
            f"{at}.bare_metal", vm.bare_metal, BARE_METAL, folder, ".c", ".bin"
        )


def _check_contents(place: str, contents: Contents, folder: Path) -> Problems:
    for source in contents.programs:
        yield from _check_source(f"{place}.programs", source, PROGRAMS, folder, ".c")
    for file in contents.files:
        if not is_file(folder / file):
            yield f"{place}.files", f"there is no file {file}"
    taken = ["busybox", "enforce", "launch", "vm"]
    for key, names in (
        ("programs", taken + [Path(source).stem for source in contents.programs]),
        ("files", [Path(file).name for file in contents.files]),
    ):
        for name in sorted({name for name in names if names.count(name) > 1}):
            yield f"{place}.{key}", f"the name {name} is taken"


def _check_source(
    place: str, source: str, stock: dict[str, Path], folder: Path, *suffixes: str
) -> Problems:
    if source in stock:
        return
    if not Path(source).suffix:
        yield place, f"unknown program; {suggest(source, stock)}"
    elif not is_file(folder / source):
        yield place, f"there is no file {source}"
    elif Path(source).suffix not in suffixes:
        yield place, f"the name of {source} must end in {' or '.join(suffixes)}"


def vm_images(document: Document, place: str, linux: Linux) -> dict[str, Path]:
    """By the VM's name, the very bytes that the launcher has the TEE measure under that name."""
    ARM64.require_tools()
    return {
        name: _vm_image(document, f"{place}.vms.{name}", name, vm) for name, vm in linux.vms.items()
    }


def build_linux(document: Document, place: str, linux: Linux, memory: range, attests: bool) -> Boot:
    """If it `attests`, the launcher starts only what the TEE's attestation service knows."""
    files = {f"vms/{name}": image for name, image in vm_images(document, place, linux).items()}
    if linux.vms:
        files |= {"bin/launch": tkvm.launcher(attests), "bin/vm": _vm_command(linux)}
    if linux.selinux:
        files |= tkvm.selinux_files(list(linux.vms))
    archive = _root(document, place, linux, linux.script, files)
    words = "rdinit=/bin/enforce" if linux.selinux else "selinux=0"
    boot = juno.host(archive, memory, f"{words} {linux.command_line}", linux.cpus, list(linux.vms))
    if (needed := _memory_for(boot)) > len(memory):
        cause = f"it needs {format_size(needed)} of memory, and has {format_size(len(memory))}"
        raise document.error(place, cause)
    return boot


def _vm_image(document: Document, place: str, name: str, vm: Vm) -> Path:
    if vm.bare_metal is None:
        # The host's terminal echoes already. A VM that has a script ends with it.
        script = f"hostname {name}\nstty -echo\n"
        script += f"(\n{vm.script}\n:\n)\npoweroff -f\n" if vm.script else ""
        archive = _root(document, place, vm, script, {})
        boot = juno.guest(archive, vm.size, f"selinux=0 panic=-1 {vm.command_line}")
        image, needed = store(name, boot.flat()), _memory_for(boot)
    else:
        source = BARE_METAL.get(vm.bare_metal, document.path.parent / vm.bare_metal)
        with _blamed(document, f"{place}.bare_metal"):
            image = tkvm.bare_metal(source) if source.suffix == ".c" else _copy(source)
        if not (needed := image.stat().st_size):
            raise document.error(f"{place}.bare_metal", f"{vm.bare_metal} is empty")
    if needed > vm.size:
        raise document.error(f"{place}.size", f"the VM needs at least {format_size(needed)}")
    return image


def _root(
    document: Document, place: str, contents: Contents, script: str, ours: dict[str, Path]
) -> Path:
    folder = document.path.parent
    with _blamed(document, f"{place}.programs"):
        programs = [tkvm.linux_program(PROGRAMS.get(p, folder / p)) for p in contents.programs]
    with _blamed(document, f"{place}.files"):
        theirs = {f"files/{Path(file).name}": _copy(folder / file) for file in contents.files}
    return initramfs(ARM64, script, programs, ours | theirs)


def _vm_command(linux: Linux) -> Path:
    """`vm NAME [IMAGE]`, which runs the launcher in the VM's own context."""
    lines = ["#!/bin/sh", "case $1 in"]
    for number, (name, vm) in enumerate(linux.vms.items()):
        lines.append(f"{name}) mebibytes={vm.size // _MIB} level={tkvm.level(number)} ;;")
    lines += [f"*) echo 'usage: vm {'|'.join(linux.vms)} [IMAGE]' >&2; exit 2 ;;", "esac"]
    if linux.selinux:
        lines.append("echo -n system_u:system_r:vm_t:$level > /proc/self/attr/exec")
    lines.append('exec /bin/launch /dev/tee-$1 "${2:-/vms/$1}" $mebibytes\n')
    return store("vm", "\n".join(lines).encode())


def _memory_for(boot: Boot) -> int:
    """The archive is still there while it is unpacked."""
    unpacked = boot.initramfs.file.stat().st_size
    needed = boot.device_tree.end - boot.kernel.address + 2 * unpacked + _KERNEL_NEEDS
    return -(-needed // _MIB) * _MIB


def _copy(file: Path) -> Path:
    return store("file", read_file(file, LARGEST_IMAGE))


@contextmanager
def _blamed(document: Document, place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise document.error(place, str(error)) from None
