"""What an exploration found, and the folder that holds it."""

import base64
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import jinja2
import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from twoworlds._diagram import bus_diagram
from twoworlds._document import PACKAGE
from twoworlds._errors import InputError
from twoworlds._explore.best import files_of
from twoworlds._explore.pareto import pareto_plot
from twoworlds._explore.search import Coverage
from twoworlds._explore.sensitivity import verdict
from twoworlds._explore.trial import BUDGETS, RESOLUTION, Trial
from twoworlds._output import write_results
from twoworlds._sweep import as_csv
from twoworlds._system import System
from twoworlds._units import format_size, format_time

Company = Literal["alone", "real", "worst"]

_STALLS_SHOWN = 8


@dataclass(frozen=True)
class Exploration:
    """Get one from `explore`. docs/explore.md explains the columns."""

    layouts: pd.DataFrame = field(repr=False)  # one row for each that was simulated, best first
    illegal: pd.DataFrame = field(repr=False)  # those that were proposed, and why they cannot be
    sensitivity: pd.DataFrame = field(repr=False)  # one row for each changed board
    coverage: Coverage
    _trials: list[Trial] = field(repr=False)

    @property
    def meets_budgets(self) -> bool:
        """Whether the best layout does, beside the real neighbour."""
        return self._trials[0].budgets != BUDGETS[-1]

    @property
    def hot_functions(self) -> dict[str, list[str]]:
        return self._trials[0].space.hot

    def system(self, rank: int = 1) -> System:
        return self._trial(rank).real.system

    def stalls(self, rank: int = 1, company: Company = "worst") -> pd.DataFrame:
        """Of the partition that is studied: port, function, cause, culprit, cycles and share."""
        trial = self._trial(rank)
        return trial.stalls(
            {"alone": trial.alone, "real": trial.real, "worst": trial.worst}[company]
        )

    def diagram(self, rank: int = 1) -> Figure:
        """A port's gauge is the share of all cycles that was lost there, in the worst company."""
        shares = self.stalls(rank).groupby("port")["share"].sum()
        ports = self.system(rank).board._file.parameters()["ports"]
        return bus_diagram(self.system(rank), {p: shares[p] for p in ports if p in shares})

    def pareto_plot(self) -> Figure:
        return pareto_plot(self.layouts, self._trials[0].goal.unit)

    def summary(self) -> str:
        best, free = self.layouts.iloc[0], self.layouts[self.layouts["interference_free"]]
        if free.empty:
            calm = "No layout that was simulated is free of interference."
        else:
            fastest = free[
                free["throughput_worst"] >= free["throughput_worst"].max() * (1 - RESOLUTION)
            ]
            calm = f"The fastest that is free of interference is layout {fastest['rank'].min()}."
        budgets = {
            BUDGETS[0]: "",
            BUDGETS[
                1
            ]: f"No layout meets the budgets beside the worst neighbour: {best['problem']}.",
            BUDGETS[2]: f"No layout meets the budgets. In the best, {best['problem']}.",
        }[best["budgets"]]
        lines = (str(self.coverage), budgets, calm, verdict(self.sensitivity))
        return "\n".join(filter(None, lines))

    def save(self, folder: str | Path) -> None:
        """The three tables as CSV, report.html, best.toml with its linker scripts, a manifest."""
        tables = {"layouts": self.layouts, "illegal": self.illegal, "sensitivity": self.sensitivity}
        files = {f"{name}.csv": as_csv(table) for name, table in tables.items()}
        files |= files_of(self.system(), Path(folder)) | {"report.html": self._report().encode()}
        write_results(Path(folder), "explore", files)

    def _trial(self, rank: int) -> Trial:
        if not 1 <= rank <= len(self._trials):
            raise InputError(f"rank: there are layouts 1 to {len(self._trials)}, not {rank}")
        return self._trials[rank - 1]

    def _report(self) -> str:
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(PACKAGE / "templates"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
        )
        environment.filters |= {
            "figure": lambda value: f"{value:,.0f}" if value >= 1e4 else f"{value:,.1f}",
            "percent": lambda value: "" if value != value else f"{value:.2f}",
            "time": lambda value: "" if value != value else format_time(float(f"{value:.3g}")),
            "size": format_size,
        }
        rows = self.layouts.to_dict("records")
        for row, trial in zip(rows, self._trials, strict=True):
            row["picture"] = _as_url(self.diagram(row["rank"]))
            row["thrashed"] = [name for name, run in trial.attacks.items() if run is trial.worst]
            row["stalls"] = {
                company: self.stalls(row["rank"], company).head(_STALLS_SHOWN).to_dict("records")
                for company in ("real", "worst")
            }
        return environment.get_template("explore.html").render(
            space=self._trials[0].space,
            goal=self._trials[0].goal,
            summary=self.summary().splitlines(),
            coverage=self.coverage,
            rows=rows,
            pareto=_as_url(self.pareto_plot()),
            illegal=self.illegal.to_dict("records"),
            changes=self.sensitivity.to_dict("records"),
            contenders=[name for name in self.sensitivity.columns if name.startswith("rank_")],
        )


def _as_url(figure: Figure) -> str:
    picture = io.BytesIO()
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "twoworlds"}):
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
