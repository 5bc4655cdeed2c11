"""What a board file may say of the host at the far end of an Ethernet cable."""

from ipaddress import IPv4Address
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from twoworlds._document import Table
from twoworlds._units import Time, parse_time

_LONGEST_LATENCY = "100ms"


def _address(value: object) -> int:
    try:
        return int(IPv4Address(str(value).strip()))
    except ValueError:
        raise ValueError(f"{value!r} is not an IPv4 address such as '192.0.2.1'") from None


def _latency(time: int) -> int:
    if time > parse_time(_LONGEST_LATENCY):
        raise ValueError(f"it can be at most {_LONGEST_LATENCY}")
    return time


class Peer(Table):
    present: bool
    megabits: Literal[10, 100, 1000]
    latency: Annotated[Time, AfterValidator(_latency)]
    address: Annotated[int, BeforeValidator(_address)]
    seed: Annotated[int, Field(ge=0, lt=1 << 32)]
