"""The set-ups that the experiments of Pinto et al. share."""

import statistics

import pandas as pd

from twoworlds._document import Settings
from twoworlds._lab import Lab, Measurement, Point
from twoworlds._system import System

SAMPLE_MS = 30_000
WINDOW_MS = 200

# The seven scored tests, with the paper's abbreviations.
TESTS = {
    "cooperative": "CS",
    "interrupt_preemption": "IPP",
    "interrupt": "IP",
    "memory": "MA",
    "message": "MP",
    "preemptive": "PS",
    "synchronization": "SP",
}

# Table I: the stock system, the VM that is measured, and its idle twin.
CONFIGURATIONS = {
    "native": ("tzm-native", "s_vm", None),
    "s_vm": ("tzm-single", "s_vm", "ns_vm"),
    "ns_vm": ("tzm-single", "ns_vm", "s_vm"),
    "amp_s_vm": ("tzm-amp", "s_vm", "ns_vm"),
    "amp_ns_vm": ("tzm-amp", "ns_vm", "s_vm"),
}
LABELS = {
    "native": "Native",
    "s_vm": "S-VM",
    "ns_vm": "NS-VM",
    "amp_s_vm": "AMP S-VM",
    "amp_ns_vm": "AMP NS-VM",
}


def _layout(secure_code: str, guest_code: str, guest_data: str) -> Settings:
    return {
        "hypervisor.code.memory": secure_code,
        "partitions.s_vm.code.memory": secure_code,
        "partitions.s_vm.code.size": "24KiB",
        "partitions.ns_vm.code.memory": guest_code,
        "partitions.ns_vm.data": {"memory": guest_data, "size": "8KiB"},
        "caches.cpu1": False,
    }


# Table II, with CPU1's cache off. The S-VM's data is always in iSRAM0.
LAYOUTS = {
    "pessimistic": _layout("qspi", "qspi", "isram0"),
    "random": _layout("esram", "qspi", "isram3"),
    "common": _layout("esram", "esram", "isram3"),
    "optimistic": _layout("isram1", "esram", "isram3"),
}


def configure(
    lab: Lab,
    configuration: str,
    program: str,
    defines: Settings,
    settings: Settings,
    devices: tuple[str, ...] = (),
) -> System:
    stock, measured, twin = CONFIGURATIONS[configuration]
    roles: dict[str, object] = {
        f"partitions.{measured}.program": program,
        f"partitions.{measured}.devices": ["uart1", *devices],
        f"partitions.{measured}.defines": dict(defines),
    }
    if twin:
        roles |= {f"partitions.{twin}.program": "idle", f"partitions.{twin}.devices": []}
    return lab.system(stock, {**roles, **settings})


def window_ms(lab: Lab) -> int:
    return WINDOW_MS // 10 if lab.quick else WINDOW_MS


def thread_metric(
    lab: Lab,
    configuration: str,
    test: str,
    settings: Settings | None = None,
    window: int | None = None,
) -> Point:
    defines = {"WINDOW_MS": window or window_ms(lab)}
    return Point(
        configure(lab, configuration, f"thread-metric/{test}", defines, settings or {}), "score"
    )


def score(measurement: Measurement, window: int) -> float:
    """Scaled to the paper's 30 s. A VM that never got to report did nothing."""
    counts = measurement.lines("score")
    return counts[0][0] * SAMPLE_MS / window if counts else 0


def relative_scores(lab: Lab, points: dict[tuple[str, str], Point]) -> pd.DataFrame:
    """Measures points keyed by series and test, and sets each against the native score."""
    native = {("native", test): thread_metric(lab, "native", test) for _, test in points}
    scores = {key: score(m, window_ms(lab)) for key, m in lab.measure(native | points).items()}
    return pd.DataFrame(
        [
            (series, test, value, 100 * value / scores["native", test])
            for (series, test), value in scores.items()
        ],
        columns=["series", "test", "score", "percent"],
    )


def mean_percent(samples: pd.DataFrame, series: str) -> float:
    """The geometric mean over the tests."""
    return statistics.geometric_mean(samples.loc[samples["series"] == series, "percent"])
