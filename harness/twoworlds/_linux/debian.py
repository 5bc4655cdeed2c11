"""Debian's sources and foreign binaries, fetched by an apt that needs no root.

apt uses the host's mirrors, with a state of its own, and checks each file against Debian's signed
index. Versions are pinned, but Debian drops a build some time after replacing it. We then take the
current one and say so. What has been downloaded stays in use until its pin changes.
"""

import re
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from twoworlds._linux.tools import BuildError, cached, run

_HOST_APT = Path("/etc/apt")


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    architecture: str  # or "all", or "source"

    def fetch(self) -> list[Path]:
        return sorted(cached(self.name, [self], self._download).iterdir())

    def identity(self) -> list[str]:
        """The names of its files, which hold the version that was really fetched."""
        return [file.name for file in self.fetch()]

    def unpack(self, destination: Path) -> Path:
        """Returns the top of the tree: of the source, if the package is or holds one."""
        files = {file.suffix: file for file in self.fetch()}
        if self.architecture == "source":
            run("dpkg-source", "--no-copy", "--extract", files[".dsc"], destination)
            return destination
        run("dpkg-deb", "--extract", files[".deb"], destination)
        archive = destination / "usr/src" / f"{self.name}.tar.xz"
        if not archive.exists():
            return destination
        run("tar", "--extract", "--file", archive, cwd=destination)
        return destination / self.name

    def _download(self, destination: Path) -> None:
        source, foreign = self.architecture == "source", self.architecture not in ("source", "all")
        wanted = f"{self.name}:{self.architecture}" if foreign else self.name
        with tempfile.TemporaryDirectory() as state:
            options = _private_apt(Path(state), self.architecture if foreign else None)
            run("apt-get", *options, "update")
            offers = run("apt-cache", *options, "madison", wanted).decode()
            if self.version in offers.split():
                wanted += f"={self.version}"
            else:
                print(
                    f"Debian has dropped {wanted} {self.version}; taking the current version",
                    file=sys.stderr,
                )
            action = ("source", "--download-only") if source else ("download",)
            # A suite may list a source that its packages were built with, and not have the files.
            offer = rf" {re.escape(self.version)} \| \S+ (\S+)/\S+ Sources"
            others = re.findall(offer, offers)[1:] if source else []
            *first, last = wanted, *(f"{self.name}/{suite}" for suite in others)
            for choice in first:
                with suppress(BuildError):
                    run("apt-get", *options, *action, choice, cwd=destination)
                    return
            run("apt-get", *options, *action, last, cwd=destination)


LINUX = Package("linux-source-6.1", "6.1.176-1", "all")
U_BOOT = Package("u-boot", "2023.01+dfsg-2+deb12u3", "source")


def busybox(architecture: str) -> Package:
    return Package("busybox-static", "1:1.35.0-4+deb12u1+b1", architecture)


def _private_apt(state: Path, architecture: str | None) -> list[str]:
    """Options for an apt that also knows the sources of whatever the host's apt knows."""
    for folder in ("lists/partial", "cache", "sources"):
        (state / folder).mkdir(parents=True)
    for file in [*_HOST_APT.glob("sources.list"), *_HOST_APT.glob("sources.list.d/*")]:
        if file.suffix in (".list", ".sources"):
            text = re.sub(r"(?m)^Types:.*", "Types: deb deb-src", file.read_text())
            text = re.sub(r"(?m)^deb\s(.*)", r"deb \1\ndeb-src \1", text)
            (state / "sources" / file.name).write_text(text)
    settings = {
        "Dir::State::Lists": state / "lists",
        "Dir::Cache": state / "cache",
        "Dir::Etc::SourceList": "/dev/null",
        "Dir::Etc::SourceParts": state / "sources",
    }
    if architecture:
        settings["APT::Architectures"] = architecture
    return [f"--option={name}={value}" for name, value in settings.items()]
