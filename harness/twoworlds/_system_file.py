"""What the system files of all hypervisors have in common."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from twoworlds._document import PACKAGE, Name, Problems, Table, is_file, is_folder
from twoworlds._errors import suggest
from twoworlds._layout import place_of
from twoworlds._marks import Mark, Window
from twoworlds._units import PICOSECONDS, Time

GUESTS = PACKAGE / "firmware" / "guests"
_COMPILED = (".c", ".cc", ".cpp", ".s", ".S")
PRECOMPILED = (".o", ".obj", ".a")
IMMOVABLE = (
    "a prebuilt image. Its addresses are fixed, so it cannot be moved or made part of a system; "
    "that takes sources, objects or static libraries. `run --board BOARD IMAGE --profile` "
    "runs and profiles it as it is"
)

Programs = Mapping[str, Path]
Macro = Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")]
Function = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_.]*$")]  # GCC's clones have dots


class Interrupt(NamedTuple):
    number: int
    handler: str | None = None  # the usual one
    shared: bool = False  # by guests that take turns


class Program(Table):
    """What a partition runs."""

    program: str | None = None
    sources: list[str] = []
    include_folders: list[str] = []
    defines: dict[Macro, int] = {}
    tick: Time = PICOSECONDS // 1000
    marks: dict[Name, Mark] = {}

    def stock_sources(self, programs: Programs) -> list[Path]:
        if self.program is None:
            return []
        main = programs[self.program]
        return [main, *main.parent.glob("common.c")]


class Build(Table):
    board: str
    optimize: Literal["O0", "O1", "O2", "O3", "Os", "Og"] = "Os"
    cflags: list[Annotated[str, Field(pattern=r"^-([DUWfmgO]|std=)[^\x00]*$")]] = []
    measure: Window = Window()


def stock_programs(folder: Path, *patterns: str) -> dict[str, Path]:
    paths = (path for pattern in patterns for path in folder.glob(pattern) if path.stem != "common")
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in paths}


def check_files(partitions: Mapping[str, Program], folder: Path) -> Problems:
    for name, partition in partitions.items():
        place = place_of(name)
        for source in partition.sources:
            if not is_file(folder / source):
                yield f"{place}.sources", f"there is no file {source}"
            elif is_image(source):
                yield f"{place}.sources", f"{source} is {IMMOVABLE}"
            elif Path(source).suffix not in (*_COMPILED, *PRECOMPILED):
                kinds = ", ".join((*_COMPILED, *PRECOMPILED))
                yield f"{place}.sources", f"the name of {source} must end in one of {kinds}"
        for included in partition.include_folders:
            if not is_folder(folder / included):
                yield f"{place}.include_folders", f"there is no folder {included}"


def is_image(name: str | Path) -> bool:
    return Path(name).suffix.lower() in (".elf", ".hex", ".axf", ".bin") or "@0x" in Path(name).name


def cycles(time: int, hertz: int) -> int:
    return time * hertz // PICOSECONDS


def check_programs(partitions: Mapping[str, Program], programs: Programs) -> Problems:
    for name, partition in partitions.items():
        place = f"partitions.{name}"
        if name in ("hypervisor", "loader"):
            yield place, "this name is taken by the firmware's own image"
        if partition.program is None and not partition.sources:
            yield place, "it needs a `program`, or `sources` of your own"
        if partition.program is not None and partition.program not in programs:
            yield (
                f"{place}.program",
                f"unknown program; {suggest(partition.program, programs)}",
            )
