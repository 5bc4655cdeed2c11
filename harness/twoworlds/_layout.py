"""Where the parts of a system are in memory."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Region:
    owner: str
    part: str
    secure: bool
    memory: str
    offset: int
    size: int
    address: int

    @property
    def end(self) -> int:
        return self.offset + self.size

    @property
    def place(self) -> str:
        return f"{place_of(self.owner)}.{self.part}"


Layout = dict[tuple[str, str], Region]  # by owner and part


def place_of(owner: str) -> str:
    """In the system file."""
    if owner.startswith("tee-"):  # no partition's name has a hyphen
        return f"tee.applications.{owner.removeprefix('tee-')}"
    return owner if owner in ("hypervisor", "loader") else f"partitions.{owner}"
