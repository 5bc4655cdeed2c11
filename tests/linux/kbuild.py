"""Cross-builds of Linux and U-Boot, which share a build system, cached by all that goes in."""

import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from build_cache import BUILD, BuildError, digest, made_once, run
from debian_packages import Package

# Without these an image would record who built it, where and when.
_ANONYMOUS = (
    "SOURCE_DATE_EPOCH=0",
    "KBUILD_BUILD_TIMESTAMP=1970-01-01",
    "KBUILD_BUILD_USER=twoworlds",
    "KBUILD_BUILD_HOST=twoworlds",
)


@dataclass(frozen=True)
class Kbuild:
    name: str
    source: Package
    architecture: str
    tool_prefix: str
    defconfig: str | None  # a path in the tree; with none, all is off that no fragment turns on
    fragments: tuple[Path, ...]
    targets: tuple[str, ...]
    products: tuple[str, ...]  # paths in the tree

    def build(self) -> Path:
        """Returns a folder that holds the products."""
        key = digest(
            [
                run(f"{self.tool_prefix}gcc", "--version"),
                Path(__file__),
                *self.source.fetch(),
                *self.fragments,
                (self.architecture, self.defconfig, self.targets, self.products),
            ]
        )
        return made_once(BUILD / "linux" / f"{self.name}-{key}", self._build)

    def _build(self, destination: Path) -> None:
        print(f"building {self.name} (a few minutes)", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
            tree = self.source.unpack(Path(scratch) / "source")
            self._configure(tree)
            self._make(tree, f"--jobs={len(os.sched_getaffinity(0))}", *self.targets)
            for product in self.products:
                shutil.copy(tree / product, destination)

    def _configure(self, tree: Path) -> None:
        wanted = [line for file in self.fragments for line in file.read_text().splitlines()]
        base = (tree / self.defconfig).read_text() if self.defconfig else ""
        (tree / "wanted").write_text("\n".join([base, *wanted, ""]))
        self._make(tree, "KCONFIG_ALLCONFIG=wanted", "alldefconfig" if base else "allnoconfig")
        # Kconfig silently drops a setting whose dependencies are not met.
        granted = (tree / ".config").read_text().splitlines()
        if lost := [line for line in wanted if line.startswith("CONFIG_") and line not in granted]:
            raise BuildError(f"{self.name}: Kconfig did not accept {', '.join(lost)}")

    def _make(self, tree: Path, *arguments: str) -> None:
        target = (f"ARCH={self.architecture}", f"CROSS_COMPILE={self.tool_prefix}")
        run("make", "--silent", *target, *_ANONYMOUS, *arguments, cwd=tree)
