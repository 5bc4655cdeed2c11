"""The tables of a board file that describe two Cortex-A9 cores and their caches."""

from typing import Annotated, Literal

from pydantic import Field

from twoworlds._board_file import Address, PowerOfTwo
from twoworlds._document import Problems, Table
from twoworlds._units import PICOSECONDS, Size, Time

Cycles = Annotated[int, Field(ge=0, le=1000)]
Latency = Annotated[int, Field(ge=1, le=1000)]
Entries = Annotated[int, Field(ge=1, le=1 << 16), PowerOfTwo]


class A9(Table):
    midr: Address
    peripheral_base: Annotated[Address, Field(multiple_of=0x2000)]
    quantum: Annotated[Time, Field(le=PICOSECONDS // 1000)]


class Pipeline(Table):
    issue_queue: Annotated[int, Field(ge=1, le=16)]
    window: Annotated[int, Field(ge=1, le=256)]
    load: Latency
    multiply: Latency
    float_add: Latency
    float_multiply: Latency
    float_divide: Latency
    double_divide: Latency
    neon: Latency
    mispredict: Cycles
    exception: Cycles
    system_register: Cycles
    barrier: Cycles
    unaligned: Cycles


class Predictor(Table):
    targets: Entries
    counters: Entries
    returns: Entries


class Tlb(Table):
    micro: Annotated[int, Field(ge=1, le=64)]
    main: Entries
    ways: Entries
    micro_miss: Cycles
    walk: Cycles

    def problems(self) -> Problems:
        if self.ways > self.main:
            yield "tlb.ways", "the main TLB has fewer entries than that"


class L1Cache(Table):
    size: Annotated[Size, PowerOfTwo]
    ways: Annotated[int, Field(ge=1, le=8), PowerOfTwo]


class L1Caches(Table):
    instruction: L1Cache
    data: L1Cache

    def problems(self) -> Problems:
        for name, cache in (("instruction", self.instruction), ("data", self.data)):
            if not 256 <= cache.size // cache.ways <= 1 << 20:
                yield f"l1.{name}", "each way must hold from 256 bytes to 1 MiB"


class L1(L1Caches):
    misses: Annotated[int, Field(ge=1, le=8)]
    store_buffer: Annotated[int, Field(ge=1, le=16)]
    snoop: Cycles
    maintenance: Cycles


class L2(Table):
    size: Annotated[Size, PowerOfTwo]
    ways: Literal[8, 16]
    hit: Cycles
    miss: Cycles
    line: Cycles
    maintenance: Cycles
    write_back: Cycles

    def problems(self) -> Problems:
        if not 16 << 10 <= self.size // self.ways <= 512 << 10:
            yield "l2", "each way must hold from 16 KiB to 512 KiB"
