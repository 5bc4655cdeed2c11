"""The stock systems, as the cases that need no QEMU run them."""

from twoworlds._system import System, load_system

_BOTH_BUSY = {"partitions.ns_vm.program": "thread-metric/basic"}
_LAYOUTS = {
    "common": {},
    "one-bank": {f"partitions.{name}.data.memory": "isram1" for name in ("s_vm", "ns_vm")},
}
# Of the programs that the experiments run, this has the most data.
_SORTING = {
    "partitions.guest.os": "freertos",
    "partitions.guest.program": "automotive/qsort",
    "partitions.guest.defines": {"LARGE": 1, "WINDOW_MS": 1},
    "partitions.guest.marks": {},
}


def two_busy_cores(layout: str = "common") -> System:
    return load_system("tzm-amp", _BOTH_BUSY | _LAYOUTS[layout])


def sorting_guest() -> System:
    return load_system("urtz-one-guest", _SORTING)
