"""What Linux's measuring programs print."""

import re

_LINE = re.compile(r"samples (\w+) (?:cycles|ticks@(\d+))((?: \d+)+)\r*\n")


def linux_samples(console: str, hertz: int) -> dict[str, list[float]]:
    """Round trips, in the cycles of a core of so many `hertz`.

    `cat /proc/world_switch` gives "world_switch". The bare-metal guest "exits" gives "guest_smc",
    "guest_hvc" and "guest_to_secure", which it counts in ticks of the system counter.
    """
    samples: dict[str, list[float]] = {}
    for name, ticks_hertz, values in _LINE.findall(console):
        scale = hertz / int(ticks_hertz or hertz)
        samples.setdefault(name, []).extend(int(value) * scale for value in values.split())
    return samples
