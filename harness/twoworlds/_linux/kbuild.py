"""Cross-builds of Linux and U-Boot, which share a build system, cached by all that goes in."""

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from twoworlds._linux.debian import Package
from twoworlds._linux.tools import BuildError, Target, cached, run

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
    target: Target
    defconfig: str | None  # a path in the tree; with none, all is off that no fragment turns on
    fragments: tuple[Path, ...]
    goals: tuple[str, ...]
    products: tuple[str, ...]  # paths in the tree
    patches: tuple[Path, ...] = ()
    overlay: Mapping[str, Path] = field(default_factory=dict)  # new files, by path in the tree

    def build(self) -> Path:
        """Returns a folder that holds the products."""
        inputs = [
            self.target.compiler_version(),
            self.source.identity(),
            (_ANONYMOUS, self.defconfig, self.goals, self.products, list(self.overlay)),
            *self.fragments,
            *self.patches,
            *self.overlay.values(),
        ]
        return cached(self.name, inputs, self._build)

    def _build(self, destination: Path) -> None:
        print(f"building {self.name} (a few minutes)", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
            tree = self.source.unpack(Path(scratch) / "source")
            self._modify(tree)
            self._configure(tree)
            self._make(tree, f"--jobs={len(os.sched_getaffinity(0))}", *self.goals)
            for product in self.products:
                shutil.copy(tree / product, destination)

    def _modify(self, tree: Path) -> None:
        for patch in self.patches:
            run("patch", "--strip=1", "--batch", "--input", patch, cwd=tree)
        for place, file in self.overlay.items():
            (tree / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, tree / place)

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
        variables = [f"ARCH={self.target.kbuild}", f"CROSS_COMPILE={self.target.triplet}-"]
        if shutil.which("ccache"):
            variables.append(f"CC=ccache {self.target.gcc}")
        run("make", "--silent", *variables, *_ANONYMOUS, *arguments, cwd=tree)
