"""From trials to the table of layouts, best first."""

import numpy as np
import pandas as pd

from twoworlds._explore.trial import BUDGETS, RESOLUTION, Trial


def rank(trials: list[Trial]) -> tuple[list[Trial], pd.DataFrame]:
    """By budgets, then by throughput beside the worst neighbour and beside the real one. Ties go
    to no interference, less jitter, less fast memory, and fewer stalls on all cores."""
    table = pd.DataFrame([_row(trial) for trial in trials])
    keys = {
        "budgets": table["budgets"].map(BUDGETS.index),
        "worst": _tiers(table["throughput_worst"]),
        "real": _tiers(table["throughput_real"]),
        "disturbed": ~table["interference_free"],
        "jitter": table["jitter"],
        "memory": table["fast_memory"],
        "stalls": [trial.real.evaluation.table("stalls")["cycles"].sum() for trial in trials],
    }
    order = pd.DataFrame(keys).sort_values(list(keys), kind="stable").index
    table.insert(table.columns.tolist().index("budgets"), "pareto", _undominated(table))
    table = table.loc[order].reset_index(drop=True)
    table.insert(0, "rank", range(1, len(table) + 1))
    return [trials[index] for index in order], table


def _row(trial: Trial) -> dict[str, object]:
    throughput = trial.goal.throughput
    overruns = trial.real.evaluation.overruns or [
        overrun for run in trial.attacks.values() for overrun in run.evaluation.overruns
    ]
    marks = trial.real.system._marks
    metrics = trial.real.evaluation.metrics
    return {
        **trial.space.spelt_out(trial.pick),
        "throughput_alone": throughput(trial.alone),
        "throughput_real": throughput(trial.real),
        "throughput_worst": throughput(trial.worst),
        "loss_real": trial.loss(trial.real),
        "loss_worst": trial.loss(trial.worst),
        "jitter": trial.jitter,
        "fast_memory": trial.fast_memory,
        "interference_free": trial.interference_free,
        "budgets": trial.budgets,
        "problem": "; ".join(map(str, overruns)),
        "as_in_file": trial.pick == trial.space.own,
        **{name: value for name, value in metrics.items() if name.split(".")[0] in marks},
    }


def _tiers(throughputs: "pd.Series[float]") -> "pd.Series[float]":
    """Each becomes the highest that it cannot be told from, negated."""
    leaders, leader = {}, np.inf
    for value in sorted(throughputs, reverse=True):
        leader = value if value < leader * (1 - RESOLUTION) else leader
        leaders[value] = -leader
    return throughputs.map(leaders)


def _undominated(table: pd.DataFrame) -> list[bool]:
    costs = table[["loss_worst", "jitter", "fast_memory"]].fillna(0).clip(lower=0)
    points = costs.assign(slowness=_tiers(table["throughput_worst"])).to_numpy()
    return [not ((points <= p).all(axis=1) & (points < p).any(axis=1)).any() for p in points]
