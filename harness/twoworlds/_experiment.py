"""What an experiment is, and how its values are set beside the published ones."""

import functools
import importlib
import math
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import pandas as pd
from matplotlib.figure import Figure

from twoworlds._document import PACKAGE
from twoworlds._errors import InputError, suggest
from twoworlds._lab import Lab

SOFTWARE_FACTOR = 1.5


@dataclass(frozen=True)
class Outcome:
    values: dict[str, float]  # by id, without the experiment's name
    samples: pd.DataFrame
    units: dict[str, str] = field(default_factory=dict)  # of values that were never published
    note: str = ""  # what a reader must know of this run, such as what it left out


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    method: str
    run: Callable[[Lab], Outcome]
    # Gets the rows, indexed by id without the experiment's name, and the samples.
    draw: Callable[[pd.DataFrame, pd.DataFrame], Figure]
    informed: tuple[str, ...] = ()  # `predict` rows that have shaped the model
    board: str = "musca-a"

    def compare(self, outcome: Outcome) -> pd.DataFrame:
        rows = pd.DataFrame(
            {
                "id": [f"{self.name}/{key}" for key in outcome.values],
                "simulated": list(outcome.values.values()),
            }
        )
        rows = rows.merge(published(), how="left", on="id")
        rows["unit"] = rows["unit"].fillna(
            pd.Series([outcome.units.get(key) for key in outcome.values])
        )
        rows["kind"] = rows["kind"].fillna("shown")
        rows.loc[[key in self.informed for key in outcome.values], "role"] = "informed"
        rows["error"] = rows["simulated"] - rows["published"]
        rows["verdict"] = [_verdict(row) for row in rows.to_dict("records")]  # type: ignore[arg-type]
        return rows[
            [
                "id",
                "simulated",
                "published",
                "unit",
                "kind",
                "role",
                "tolerance",
                "error",
                "verdict",
                "source",
            ]
        ]


def _verdict(row: Mapping[str, float | str]) -> str:
    if row["kind"] == "hardware":
        met = abs(float(row["error"])) <= float(row["tolerance"]) + 1e-9
    elif row["kind"] == "software":
        ratio = float(row["simulated"]) / float(row["published"])
        met = ratio > 0 and abs(math.log(ratio)) <= math.log(SOFTWARE_FACTOR)
    else:
        return "not scored"
    return "met" if met else "missed"


@functools.cache
def published() -> pd.DataFrame:
    return pd.read_csv(PACKAGE / "experiments" / "published.csv").rename(
        columns={"value": "published"}
    )


def select(prefixes: Iterable[str], board: str | None = None) -> list[Experiment]:
    """The experiments whose names start with any of `prefixes`, or all; on one board, if given."""
    names = [module.name for module in pkgutil.iter_modules([str(PACKAGE / "experiments")])]
    modules = [importlib.import_module(f"twoworlds.experiments.{n}") for n in names if n[0] != "_"]
    experiments: list[Experiment] = [module.EXPERIMENT for module in modules]
    experiments = [e for e in experiments if board in (None, e.board)]
    wanted = tuple(prefixes)
    for prefix in wanted:
        if not any(e.name.startswith(prefix) for e in experiments):
            raise InputError(
                f"no experiment {f'on the {board} ' if board else ''}starts with {prefix!r}; "
                + suggest(prefix, (e.name for e in experiments))
            )
    return [e for e in experiments if not wanted or e.name.startswith(wanted)]
