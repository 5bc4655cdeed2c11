"""The tables of a board file that describe four Cortex-A53 cores and their caches."""

from typing import Annotated

from pydantic import Field

from twoworlds._board_a9 import Cycles, L1Caches, Latency
from twoworlds._board_file import Address, PowerOfTwo
from twoworlds._document import Problems, Table
from twoworlds._units import PICOSECONDS, Size, Time

Entries = Annotated[int, Field(ge=1, le=1 << 16)]


class A53(Table):
    midr: Address
    quantum: Annotated[Time, Field(le=PICOSECONDS // 1000)]


class Pipeline(Table):
    load: Latency
    shifted: Latency
    multiply: Latency
    divide: Latency
    float_add: Latency
    float_multiply: Latency
    float_divide: Latency
    double_divide: Latency
    neon: Latency
    taken_branch: Cycles
    mispredict: Cycles
    exception: Cycles
    system_read: Cycles
    system_write: Cycles
    barrier: Cycles
    unaligned: Cycles


class Predictor(Table):
    targets: Entries
    counters: Entries
    returns: Entries


class Tlb(Table):
    micro: Annotated[int, Field(ge=1, le=32)]
    main: Annotated[Entries, PowerOfTwo]
    ways: Annotated[int, Field(ge=1, le=16), PowerOfTwo]
    walk_cache: Annotated[int, Field(ge=1, le=1024)]
    micro_miss: Cycles
    walk: Cycles

    def problems(self) -> Problems:
        if self.main < self.ways:
            yield "tlb.ways", "the main TLB has fewer entries than that"


class L1(L1Caches):
    store_buffer: Annotated[int, Field(ge=1, le=16)]
    prefetch: Annotated[int, Field(ge=0, le=8)]
    snoop: Cycles
    maintenance: Cycles


class L2(Table):
    size: Annotated[Size, Field(ge=128 << 10, le=8 << 20), PowerOfTwo]
    ways: Annotated[int, Field(ge=1, le=16), PowerOfTwo]
    hit: Cycles
    miss: Cycles
    maintenance: Cycles
