"""Trusted Firmware-A's Juno port from Debian's source, unpatched, with our dispatcher."""

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from twoworlds._linux.debian import Package
from twoworlds._linux.tools import ARM64, BuildError, cached, run
from twoworlds._tkvm.system_file import TKVM
from twoworlds._toolchain import AARCH64, compiler_version

SOURCE = Package("arm-trusted-firmware", "2.8.0+dfsg-1", "source")
STAGES = ("bl1", "bl2", "bl31")

_DISPATCHER = (*sorted((TKVM / "monitor").iterdir()), TKVM / "include/tkvm_calls.h")
_OPTIONS = {
    "PLAT": "juno",
    "SPD": "tkvmd",
    "CROSS_COMPILE": f"{ARM64.triplet}-",
    "CSS_LOAD_SCP_IMAGES": "0",
    "CTX_INCLUDE_AARCH32_REGS": "0",
    "CTX_INCLUDE_FPREGS": "1",
    "LOG_LEVEL": "10",  # errors only: each line takes milliseconds
    # Services that neither world uses.
    "ENABLE_PMF": "0",
    "ENABLE_PSCI_STAT": "0",
    "TRNG_SUPPORT": "0",
    # Without these an image would record when and where it was built.
    "BUILD_MESSAGE_TIMESTAMP": '""',
    "BUILD_STRING": "twoworlds",
    "LDFLAGS": "--no-warn-rwx-segments",
}
# By fiptool's names for them.
_PARTS = {
    "tb-fw": "bl2.bin",
    "soc-fw": "bl31.bin",
    "fw-config": "fdts/juno_fw_config.dtb",
    "tb-fw-config": "fdts/juno_tb_fw_config.dtb",
    "hw-config": "fdts/juno.dtb",
}
_TOOLS = {"make": "build-essential", "dpkg-source": "dpkg-dev", "dtc": "device-tree-compiler"}


@dataclass(frozen=True)
class Built:
    folder: Path

    @property
    def bl1(self) -> Path:
        return self.folder / "bl1.bin"

    @property
    def elf_files(self) -> dict[str, Path]:
        return {stage: self.folder / f"{stage}.elf" for stage in STAGES}

    @property
    def parts(self) -> dict[str, Path]:
        """Its own share of a package."""
        return {name: self.folder / Path(file).name for name, file in _PARTS.items()}

    def package(self, parts: Mapping[str, Path]) -> bytes:
        """A FIP, which BL1 and BL2 load from. The keys are fiptool's options."""
        options = [word for name, file in parts.items() for word in (f"--{name}", file)]
        with tempfile.NamedTemporaryFile() as package:
            run(self.folder / "fiptool", "create", "--align=64", *options, package.name)
            return Path(package.name).read_bytes()


@dataclass(frozen=True)
class TrustedFirmware:
    options: Mapping[str, str] = field(default_factory=dict)  # of its Makefile, over ours
    overlay: Mapping[str, Path] = field(default_factory=dict)  # new files, by path in the tree
    libraries: Mapping[str, Package] = field(default_factory=dict)  # likewise
    tools: tuple[str, ...] = ("fiptool",)  # for the host, by their folders in tools/

    def build(self) -> Built:
        inputs = [
            compiler_version(AARCH64),
            [package.identity() for package in (SOURCE, *self.libraries.values())],
            ({**_OPTIONS, **self.options}, list(self.overlay), list(self.libraries), self.tools),
            *_DISPATCHER,
            *self.overlay.values(),
        ]
        return Built(cached("trusted-firmware", inputs, self._build))

    def _build(self, destination: Path) -> None:
        if missing := {tool: package for tool, package in _TOOLS.items() if not shutil.which(tool)}:
            raise BuildError(
                f"building Trusted Firmware-A needs {', '.join(missing)}; on Debian: "
                f"apt-get install {' '.join(missing.values())}"
            )
        print("building Trusted Firmware-A (under a minute)", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
            tree = SOURCE.unpack(Path(scratch) / "source")
            for place, package in self.libraries.items():
                package.unpack(tree / place)
            ours = {f"services/spd/tkvmd/{file.name}": file for file in _DISPATCHER}
            for place, file in {**ours, **self.overlay}.items():
                (tree / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, tree / place)
            options = [f"{name}={value}" for name, value in {**_OPTIONS, **self.options}.items()]
            make = ("make", "--silent", f"--jobs={len(os.sched_getaffinity(0))}")
            run(*make, *options, "BUILD_PLAT=out", *STAGES, "dtbs", cwd=tree)
            for product in ("bl1.bin", *_PARTS.values(), *(f"{s}/{s}.elf" for s in STAGES)):
                shutil.copy(tree / "out" / product, destination)
            for tool in self.tools:
                run(*make, "PLAT=juno", cwd=tree / "tools" / tool)
                shutil.copy(tree / "tools" / tool / tool, destination)
