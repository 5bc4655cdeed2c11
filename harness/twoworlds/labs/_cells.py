"""Firmware from text, through the cache. Line numbers in errors are those of the text."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from string import Template

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from twoworlds._document import PACKAGE, Settings
from twoworlds._errors import InputError, suggest
from twoworlds._firmware import FIRMWARE, Flags, includes
from twoworlds._machine import Machine
from twoworlds._output import write_whole
from twoworlds._system import System, build, load_system
from twoworlds._toolchain import ToolError, cache_folder, compile_source, link, store

_RUNTIME = PACKAGE / "labs" / "runtime"
_FLAGS = (
    *("-O1", "-g", "-fno-inline-functions-called-once", "-mlong-calls", "-mfloat-abi=soft"),
    *("-Werror=implicit-function-declaration", "-Werror=return-type"),
    *includes(_RUNTIME, FIRMWARE / "drivers"),
)


class BuildError(InputError):
    """What is wrong with a cell's firmware."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of the Python stack."""
        return str(self).splitlines()


@dataclass(frozen=True)
class _Target:
    flags: Flags
    secure_flags: Flags
    secure: dict[str, int]
    non_secure: dict[str, int]


_TARGETS = {
    "musca-a": _Target(
        ("-mcpu=cortex-m33", "-mthumb"),
        ("-mcmse",),
        {"code": 0x1020_0000, "gateways": 0x1020_8000, "data": 0x3000_0000},
        {"code": 0x2000_8000, "gateways": 0x2000_B000, "data": 0x2000_B000},
    ),
    "zynq7000": _Target(
        ("-mcpu=cortex-a9", "-marm"),
        (),
        {"code": 0x0010_0000, "gateways": 0x0011_0000, "data": 0x0011_0000},
        {"code": 0x0400_0000, "gateways": 0x0401_0000, "data": 0x0401_0000},
    ),
}


def bare_metal(board: str, secure: str, non_secure: str, *, assembly: str = "") -> Machine:
    """A board at power-on with a C program for each world, and no hypervisor.

    They define `secure_main` and `non_secure_main`, and can use all that is in "lab.h".
    `assembly` joins the Secure program. The Non-secure one can name its global symbols.
    """
    if board not in _TARGETS:
        raise InputError(f"unknown board {board!r}; {suggest(board, _TARGETS)}")
    target = _TARGETS[board]
    with _plain_errors():
        flags = (*target.flags, *target.secure_flags, "-DSECURE=1")
        texts = {"secure.c": secure, "assembly.S": assembly}
        first = _image("secure", board, texts, flags, target.secure)
        texts = {"non_secure.c": non_secure, "secure_symbols.S": _exports(first)}
        flags = (*target.flags, "-DSECURE=0")
        second = _image("non-secure", board, texts, flags, target.non_secure)
    return Machine(board, [first, second])


def system(text: str, settings: Settings | None = None, **sources: str) -> System:
    """Builds the system file in `text`. A source given as `name=` is its "name.c"."""
    digest = hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()
    file = store("system.toml", f"{text}\n# sources: {digest}\n".encode())
    for name, source in sources.items():
        write_whole(file.with_name(f"{name}.c"), source.encode())
    with _plain_errors():
        loaded = load_system(file, settings)
        build(loaded)
    return loaded


def _image(
    name: str, board: str, texts: dict[str, str], flags: Flags, places: dict[str, int]
) -> Path:
    sources = [_RUNTIME / "console.c", *sorted(_RUNTIME.glob(f"{board}*.[cS]"))]
    sources += [store(file, f"{text}\n".encode()) for file, text in texts.items()]
    options = (*flags, *_FLAGS, "-include", "lab.h")
    objects = [compile_source(source, options) for source in sources]
    script = Template((_RUNTIME / "image.ld").read_text()).substitute(places)
    return link(name, objects, store("image.ld", script.encode()), (*flags, "-mfloat-abi=soft"))


def _exports(image: Path) -> str:
    """As weak symbols. Addresses are no secret: only the hardware keeps the other world out."""
    with image.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".symtab")
        assert isinstance(table, SymbolTableSection)
        return "".join(
            f".weak {symbol.name}; .set {symbol.name}, {symbol['st_value']:#x}; "
            f".type {symbol.name}, {symbol['st_info']['type']}\n"
            for symbol in table.iter_symbols()
            if symbol["st_info"]["bind"] == "STB_GLOBAL"
            and symbol["st_info"]["type"] in ("STT_FUNC", "STT_OBJECT")
            and not symbol.name.startswith("__acle_se_")
        )


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (ToolError, InputError) as error:
        folders = rf"{re.escape(str(cache_folder()))}/[0-9a-f]{{32}}/"
        raise BuildError(re.sub(folders, "", str(error))) from None
