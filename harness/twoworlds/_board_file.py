"""What the files of all boards have in common."""

import re
from collections.abc import Collection, Mapping
from itertools import combinations
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from twoworlds._document import Name, Problems, Table
from twoworlds._errors import InputError, suggest
from twoworlds._images import Image
from twoworlds._units import Size


def _power_of_two(value: int) -> int:
    if value & (value - 1):
        raise ValueError(f"{value} is not a power of two")
    return value


def hexadecimal(digits: int) -> AfterValidator:
    """For a key in fuses."""

    def check(key: str) -> str:
        if not re.fullmatch(f"([0-9a-fA-F]{{{digits}}})?", key):
            raise ValueError(f"it must be {digits} hexadecimal digits, or empty for all zeros")
        return key

    return AfterValidator(check)


NAME_RULE = "a name has up to 32 small letters, digits and _, and starts with a letter"
PowerOfTwo = AfterValidator(_power_of_two)
Address = Annotated[Size, Field(lt=1 << 32)]
Cycles = Annotated[int, Field(ge=0, le=10_000)]
Span = tuple[str, int, int]  # a dotted place, a base and a size


class Port(Table):
    handover_cycles: Cycles = 0


class Device(Table):
    base: Address
    size: Size
    bus: Name
    irqs: list[Annotated[int, Field(ge=0, lt=96)]] = []


class BoardFile(Table):
    board: str
    console: Literal["uart0", "uart1"]
    fitted: dict[str, Annotated[list[int], Field(min_length=2, max_length=2)]] = {}
    assumed: dict[str, str] = {}
    sourced: dict[str, str] = {}

    def problems(self) -> Problems:
        """What is wrong between keys that are each right alone."""
        raise NotImplementedError

    def parameters(self) -> dict[str, Any]:
        """The tables, with what they leave to defaults."""
        return self.model_dump(exclude={"fitted", "assumed", "sourced"})

    def for_platform(self) -> dict[str, Any]:
        return self.parameters()

    def entry(self, images: list[Image]) -> int | None:
        """Where these images start, unless the board is to boot as it does by itself."""
        for image in images:
            if image.boots:
                raise InputError(f"{image.name}: a BOOT.BIN is for a zynq7000, not a {self.board}")
        return None

    def listens(self, uart: dict[str, int]) -> bool:
        """Whether a character would make a UART with these registers interrupt."""
        raise NotImplementedError


def pl011_listens(uart: dict[str, int]) -> bool:
    receive_or_timeout, full = 0x50, 0x40
    return bool(uart["IMSC"] & receive_or_timeout) and not uart["FR"] & full


def with_default_ports(values: dict[str, Any], default: Port) -> dict[str, Any]:
    """Naming a port is enough to create it."""
    for user in [*values["memories"].values(), *values["buses"].values()]:
        values["ports"].setdefault(user["port"], default.model_dump())
    return values


def check_devices(
    devices: Mapping[str, Device], buses: Collection[str], modelled: Mapping[str, int]
) -> Problems:
    """`modelled` has the devices that the board needs, with the interrupt lines of each."""
    for name, lines in modelled.items():
        if name not in devices:
            yield f"devices.{name}", "the board needs this device"
        elif len(devices[name].irqs) < lines:
            yield f"devices.{name}.irqs", f"this device has {lines} interrupt lines"
    drivers: dict[int, str] = {}
    for name, device in devices.items():
        if device.bus not in buses:
            yield f"devices.{name}.bus", f"unknown bus; {suggest(device.bus, buses)}"
        for irq in device.irqs:
            if irq in drivers:
                yield f"devices.{name}.irqs", f"line {irq} is already driven by {drivers[irq]}"
            drivers[irq] = name


def check_overlaps(spans: list[Span]) -> Problems:
    for (other, first, size), (place, base, length) in combinations(spans, 2):
        if base < first + size and first < base + length:
            yield place, f"it overlaps {other.removesuffix('.base')} at {max(base, first):#010x}"
