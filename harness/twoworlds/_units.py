"""Quantities as people write them: 32KiB, 0x8000, 50 MHz, 1ms."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated

from pydantic import BeforeValidator

PICOSECONDS = 10**12

_BYTES = {"": 1, "b": 1, "bytes": 1} | {
    prefix + suffix: 1024**power
    for power, prefix in enumerate("kmg", 1)
    for suffix in ("", "b", "ib")
}
_HERTZ = {"": 1, "hz": 1, "khz": 10**3, "mhz": 10**6, "ghz": 10**9}
_MILLIHERTZ = {unit or "/s": 1000 * hertz for unit, hertz in _HERTZ.items()}
_TIMES = {"s": 10**12, "ms": 10**9, "us": 10**6, "\N{GREEK SMALL LETTER MU}s": 10**6, "ns": 10**3}
_DECIMAL = r"(?:\d[\d_]{0,24}(?:\.\d{1,24})?|\.\d{1,24})(?:e[-+]?\d{1,2})?"
_QUANTITY = re.compile(rf"(0x[0-9a-f][0-9a-f_]{{0,23}}|{_DECIMAL})\s*(\D*)")


def _parse(value: object, units: Mapping[str, int], example: str) -> int:
    match = _QUANTITY.fullmatch(str(value).strip().casefold())
    if match is None or match[2] not in units:
        raise ValueError(f"{value!r} is not {example}")
    digits = match[1].replace("_", "")
    amount = (int(digits, 16) if digits.startswith("0x") else Fraction(digits)) * units[match[2]]
    if amount.denominator != 1:
        raise ValueError(f"{value!r} is too fine a fraction")
    return int(amount)


def parse_size(value: object) -> int:
    return _parse(value, _BYTES, "a size such as 32KiB or 0x8000")


def parse_frequency(value: object) -> int:
    return _parse(value, _HERTZ, "a frequency such as 50MHz")


def parse_time(value: object) -> int:
    """In picoseconds."""
    return _parse(value, _TIMES, "a time with its unit, such as 100ms")


def parse_rate(value: object) -> float:
    """Per second."""
    return _parse(value, _MILLIHERTZ, "a rate with its unit, such as 10kHz or 500/s") / 1000


def _format(value: float, units: Mapping[str, float]) -> str:
    name = next((name for name, unit in units.items() if value >= unit), [*units][-1])
    return f"{value / units[name]:.6g} {name}"


def format_time(seconds: float) -> str:
    return _format(seconds, {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9})


def format_rate(rate: float) -> str:
    return _format(rate, {"MHz": 1e6, "kHz": 1e3, "Hz": 1})


def format_size(size: int) -> str:
    for unit, name in ((1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")):
        if size and size % unit == 0:
            return f"{size // unit} {name}"
    return f"{size} bytes"


Size = Annotated[int, BeforeValidator(parse_size)]
Frequency = Annotated[int, BeforeValidator(parse_frequency)]
Rate = Annotated[float, BeforeValidator(parse_rate)]
Time = Annotated[int, BeforeValidator(parse_time)]
